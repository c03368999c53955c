#include "input.h"

#include <stdio.h>
#include <stdlib.h>

uint32_t input_byte(input *in) {
    if (in->size == 0) {
        return 0;
    }
    in->size--;
    return *in->data++;
}

uint32_t input_number(input *in) {
    uint32_t first = input_byte(in);
    if (first < 0xC0) {
        return first;
    }
    uint32_t number = 0;
    for (uint32_t i = 0; i <= first % 4; i++) {
        number |= input_byte(in) << 8 * i;
    }
    return first < 0xF0 ? number : ~number;
}

size_t input_text(input *in, char text[INPUT_TEXT_MAX + 1]) {
    size_t size = 0;
    for (size_t wanted = input_byte(in); size < wanted && in->size != 0; size++) {
        text[size] = (char)input_byte(in);
    }
    text[size] = '\0';
    return size;
}

void invariant_broken(const char *what, const char *file, int line) {
    fprintf(stderr, "%s:%d: broken invariant: %s\n", file, line, what);
    abort();
}
