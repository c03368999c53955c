#include "card_number.h"

#define LENGTH(digits) (1U << ((digits)-TLO_CARD_DIGITS_MIN))
#define LENGTHS(least, most) (2 * LENGTH(most) - LENGTH(least))

typedef struct card_brand {
    uint16_t first; // of the numbers' first four digits
    uint16_t last;
    uint8_t lengths;
    uint8_t rare_lengths;
} card_brand;

// Shops' own gift cards lie in the gaps, mostly at 60 and 63.
static const card_brand card_brands[] = {
    {2200, 2205, LENGTHS(16, 19), 0},                       // Mir, BORICA
    {2221, 2720, LENGTH(16), 0},                            // Mastercard
    {3000, 3059, LENGTH(14) | LENGTH(16), LENGTH(19)},      // Diners Club
    {3095, 3095, LENGTH(14) | LENGTH(16), LENGTH(19)},      // Diners Club
    {3400, 3499, LENGTH(15), 0},                            // American Express
    {3528, 3589, LENGTH(16), LENGTHS(17, 19)},              // JCB; an IMEI has 15 digits
    {3600, 3699, LENGTH(14) | LENGTH(16), LENGTH(19)},      // Diners Club
    {3700, 3799, LENGTH(15), 0},                            // American Express
    {3800, 3999, LENGTH(14) | LENGTH(16), LENGTH(19)},      // Diners Club
    {4000, 4999, LENGTH(16) | LENGTH(19), LENGTH(13)},      // Visa; an EAN has 13 digits
    {5018, 5020, LENGTH(16), LENGTHS(12, 19)},              // Maestro, Dankort
    {5038, 5038, LENGTH(16), LENGTHS(12, 19)},              // Maestro
    {5060, 5099, LENGTH(16) | LENGTHS(18, 19), 0},          // Verve, Elo, RuPay
    {5100, 5599, LENGTH(16), 0},                            // Mastercard
    {5600, 5899, LENGTH(16), LENGTHS(12, 19)},              // Maestro, mada
    {6011, 6011, LENGTH(16), LENGTHS(17, 19)},              // Discover
    {6061, 6085, LENGTH(16), 0},                            // RuPay, Hipercard
    {6200, 6299, LENGTHS(16, 19), 0},                       // UnionPay
    {6304, 6304, LENGTH(16), LENGTHS(12, 19)},              // Maestro
    {6362, 6363, LENGTH(16), 0},                            // Elo
    {6440, 6599, LENGTH(16), LENGTHS(17, 19)},              // Discover, RuPay, Elo
    {6700, 6799, LENGTH(16) | LENGTH(19), LENGTHS(12, 19)}, // Maestro, Bancontact
    {8100, 8171, LENGTH(16), LENGTHS(17, 19)},              // UnionPay
    {9682, 9682, LENGTH(16), 0},                            // mada
    {9704, 9704, LENGTH(16) | LENGTH(19), 0},               // Napas
    {9792, 9792, LENGTH(16), 0},                            // Troy
};

static bool card_passes_luhn(const uint8_t *digits, uint32_t count) {
    unsigned sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        unsigned value = (count - i) % 2 == 0 ? 2U * digits[i] : digits[i];
        sum += value > 9 ? value - 9 : value;
    }
    return sum % 10 == 0;
}

// A carton's GTIN has 14 digits and a pallet's SSCC 18, with a check digit of another kind.
static bool card_is_also_barcode(const uint8_t *digits, uint32_t count) {
    unsigned sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        sum += (count - i) % 2 == 0 ? 3U * digits[i] : digits[i];
    }
    return (count == 14 || count == 18) && sum % 10 == 0;
}

tlo_card_likeness tlo_card_likeness_of(const uint8_t *digits, uint32_t count) {
    if (count < TLO_CARD_DIGITS_MIN || !card_passes_luhn(digits, count)) {
        return TLO_UNLIKE_A_CARD;
    }
    unsigned prefix = digits[0] * 1000U + digits[1] * 100U + digits[2] * 10U + digits[3];
    for (size_t i = 0; i < sizeof card_brands / sizeof *card_brands; i++) {
        const card_brand *brand = &card_brands[i];
        if (prefix < brand->first || prefix > brand->last) {
            continue;
        }
        if ((brand->lengths & LENGTH(count)) != 0) {
            return card_is_also_barcode(digits, count) ? TLO_MAYBE_A_CARD : TLO_LIKE_A_CARD;
        }
        return (brand->rare_lengths & LENGTH(count)) != 0 ? TLO_MAYBE_A_CARD : TLO_UNLIKE_A_CARD;
    }
    return TLO_UNLIKE_A_CARD;
}
