#ifndef TILLONCE_TESTS_FUZZ_JOURNAL_IMAGE_H
#define TILLONCE_TESTS_FUZZ_JOURNAL_IMAGE_H

#include "input.h"

typedef struct journal_image {
    // A checkpoint may lie about where records end. Neither a power cut nor damage can make one,
    // and such a log has no single meaning: the core need only keep to its memory and ports, and
    // end.
    bool lies;
    uint32_t endpoint_bytes; // no counter of the core's shows these
} journal_image;

// Fills the terminal's storage with the log that the input describes. Each record starts out
// plausible; the input may then change any number or text of it, and the checksum is made to fit.
// It may also write raw bytes anywhere.
journal_image journal_image_write(input *in);

#endif
