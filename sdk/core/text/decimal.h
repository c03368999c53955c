// Exact decimal numbers that are not negative, without floats.
#ifndef TILLONCE_DECIMAL_H
#define TILLONCE_DECIMAL_H

#include <stdbool.h>
#include <stdint.h>

// digits × 10^exponent
typedef struct tlo_decimal {
    int64_t digits;
    int32_t exponent;
} tlo_decimal;

// Reads such as "1250", "12.50" and "1.25e3". False for anything else, a sign or a blank too, and
// for more significant digits than 63 bits hold.
bool tlo_decimal_read(tlo_decimal *number, const char *text);
// False if the sum overflows.
bool tlo_decimal_add(tlo_decimal *sum, tlo_decimal more);
// The number × 10^shift. False unless that is whole and fits.
bool tlo_decimal_to_whole(tlo_decimal number, int32_t shift, int64_t *whole);

#endif
