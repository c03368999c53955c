// Decimal arithmetic as on paper, one digit at a time. It shares no code with the library.
#ifndef TILLONCE_TESTS_FUZZ_EXACT_H
#define TILLONCE_TESTS_FUZZ_EXACT_H

#include <stdbool.h>
#include <stdint.h>

// Places on each side of the point. A number with digits beyond them is no amount in any unit.
#define EXACT_PLACES 100

typedef struct exact {
    uint8_t digit[2 * EXACT_PLACES]; // digit[EXACT_PLACES] is the ones, and the next the tens
    bool beyond;
} exact;

// False unless the text is digits, then perhaps a point and digits, then perhaps an exponent.
bool exact_read(exact *number, const char *text);
void exact_add(exact *sum, const exact *more);
bool exact_is_zero(const exact *number);
// The number × 10^shift. False unless that is whole and at most INT64_MAX.
bool exact_whole(const exact *number, int shift, int64_t *whole);
// The power of ten of its last digit that is not 0; EXACT_PLACES if there is none.
int exact_last_place(const exact *number);

#endif
