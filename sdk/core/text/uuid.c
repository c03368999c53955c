#include "uuid.h"

#include "text.h"

static bool uuid_has_dash_before(size_t byte_index) {
    return byte_index == 4 || byte_index == 6 || byte_index == 8 || byte_index == 10;
}

void tlo_format_key(const uint8_t key[TLO_KEY_BYTES], char text[TILLONCE_KEY_LENGTH + 1]) {
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < TLO_KEY_BYTES; i++) {
        if (uuid_has_dash_before(i)) {
            *text++ = '-';
        }
        *text++ = digits[key[i] / 16];
        *text++ = digits[key[i] % 16];
    }
    *text = '\0';
}

static int uuid_digit_value(char digit) {
    return tlo_is_upper((uint8_t)digit) ? -1 : tlo_hex_value((uint8_t)digit);
}

bool tlo_parse_key(const char *text, uint8_t key[TLO_KEY_BYTES]) {
    if (tlo_length(text) != TILLONCE_KEY_LENGTH) {
        return false;
    }
    for (size_t i = 0; i < TLO_KEY_BYTES; i++) {
        if (uuid_has_dash_before(i) && *text++ != '-') {
            return false;
        }
        int high = uuid_digit_value(*text++);
        int low = uuid_digit_value(*text++);
        if (high < 0 || low < 0) {
            return false;
        }
        key[i] = (uint8_t)(high * 16 + low);
    }
    bool is_version_4 = (key[6] & 0xF0U) == 0x40U;
    bool is_standard_variant = (key[8] & 0xC0U) == 0x80U;
    return is_version_4 && is_standard_variant;
}
