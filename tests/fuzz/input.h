// A fuzzer's input as a series of choices. Past its end every choice is 0.
#ifndef TILLONCE_TESTS_FUZZ_INPUT_H
#define TILLONCE_TESTS_FUZZ_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define INPUT_TEXT_MAX 255

typedef struct input {
    const uint8_t *data;
    size_t size;
} input;

uint32_t input_byte(input *in);
// Small numbers take one byte, and any can be reached.
uint32_t input_number(input *in);
// Any bytes, NUL-terminated. Returns their count.
size_t input_text(input *in, char text[INPUT_TEXT_MAX + 1]);

#define INVARIANT(holds) ((holds) ? (void)0 : invariant_broken(#holds, __FILE__, __LINE__))
_Noreturn void invariant_broken(const char *what, const char *file, int line);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
