// Whether digits are a payment card's number, by its brand's prefix, its length and its check
// digit.
#ifndef TILLONCE_CARD_NUMBER_H
#define TILLONCE_CARD_NUMBER_H

#include "../basics.h"

#define TLO_CARD_DIGITS_MIN 12U
#define TLO_CARD_DIGITS_MAX 19

typedef enum tlo_card_likeness {
    TLO_UNLIKE_A_CARD,
    // Few cards have such a number, and many barcodes or other numbers do.
    TLO_MAYBE_A_CARD,
    TLO_LIKE_A_CARD,
} tlo_card_likeness;

// `digits` are values from 0 to 9, at most TLO_CARD_DIGITS_MAX of them.
tlo_card_likeness tlo_card_likeness_of(const uint8_t *digits, uint32_t count);

#endif
