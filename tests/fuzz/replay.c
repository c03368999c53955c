// Gives a fuzzer's target one saved input, with no need for libFuzzer.
#include <stdio.h>

#include "input.h"

int main(int count, char **arguments) {
    static uint8_t data[64 * 1024];
    INVARIANT(count == 2);
    FILE *file = fopen(arguments[1], "rb");
    INVARIANT(file != NULL);
    size_t size = fread(data, 1, sizeof data, file);
    INVARIANT(feof(file));
    INVARIANT(fclose(file) == 0);
    return LLVMFuzzerTestOneInput(data, size);
}
