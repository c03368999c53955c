// A public struct's `reserved` room must be zero, or a later version could give it no meaning.
// All of this is inline, so that firmware has no file to add.
#ifndef TILLONCE_REPORT_RESERVED_H
#define TILLONCE_REPORT_RESERVED_H

#include <stdbool.h>
#include <stddef.h>

static inline bool tl_is_zero(const void *data, size_t size) {
    const unsigned char *bytes = data;
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != 0) {
            return false;
        }
    }
    return true;
}

#define TL_RESERVED_IS_ZERO(object) tl_is_zero((object)->reserved, sizeof((object)->reserved))

#endif
