// Takes the place of ports/posix/entropy.c.
#include <stdlib.h>
#include <tillonce/posix.h>

// Bionic seeds this from the kernel, and aborts if it cannot.
static bool entropy_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    arc4random_buf(bytes, 16);
    return true;
}

const tillonce_entropy tillonce_system_entropy = {.fill = entropy_fill};
