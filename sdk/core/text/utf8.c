// The well-formed byte sequences of RFC 3629, section 4.
#include "utf8.h"

static tlo_utf8_state utf8_expect(uint8_t byte, uint8_t low, uint8_t high, tlo_utf8_state next) {
    return byte >= low && byte <= high ? next : TLO_UTF8_INVALID;
}

static tlo_utf8_state utf8_begin(uint8_t byte) {
    if (byte <= 0x7F) {
        return TLO_UTF8_COMPLETE;
    }
    if (byte <= 0xDF) {
        return utf8_expect(byte, 0xC2, 0xDF, TLO_UTF8_ONE_DUE);
    }
    switch (byte) {
    case 0xE0:
        return TLO_UTF8_AFTER_E0;
    case 0xED:
        return TLO_UTF8_AFTER_ED;
    case 0xF0:
        return TLO_UTF8_AFTER_F0;
    case 0xF4:
        return TLO_UTF8_AFTER_F4;
    default:
        return byte <= 0xEF ? TLO_UTF8_TWO_DUE : utf8_expect(byte, 0xF1, 0xF3, TLO_UTF8_THREE_DUE);
    }
}

tlo_utf8_state tlo_utf8_step(tlo_utf8_state state, uint8_t byte) {
    switch (state) {
    case TLO_UTF8_COMPLETE:
        return utf8_begin(byte);
    case TLO_UTF8_ONE_DUE:
        return utf8_expect(byte, 0x80, 0xBF, TLO_UTF8_COMPLETE);
    case TLO_UTF8_TWO_DUE:
        return utf8_expect(byte, 0x80, 0xBF, TLO_UTF8_ONE_DUE);
    case TLO_UTF8_THREE_DUE:
        return utf8_expect(byte, 0x80, 0xBF, TLO_UTF8_TWO_DUE);
    case TLO_UTF8_AFTER_E0: // lower is overlong
        return utf8_expect(byte, 0xA0, 0xBF, TLO_UTF8_ONE_DUE);
    case TLO_UTF8_AFTER_ED: // higher is a surrogate
        return utf8_expect(byte, 0x80, 0x9F, TLO_UTF8_ONE_DUE);
    case TLO_UTF8_AFTER_F0: // lower is overlong
        return utf8_expect(byte, 0x90, 0xBF, TLO_UTF8_TWO_DUE);
    case TLO_UTF8_AFTER_F4: // higher is past U+10FFFF
        return utf8_expect(byte, 0x80, 0x8F, TLO_UTF8_TWO_DUE);
    default:
        return TLO_UTF8_INVALID;
    }
}

size_t tlo_utf8_decode(const char *text, uint32_t *code) {
    uint8_t first = (uint8_t)text[0];
    size_t length = 1 + (size_t)(first >= 0xC0) + (first >= 0xE0) + (first >= 0xF0);
    *code = first & (0xFFU >> length);
    for (size_t i = 1; i < length; i++) {
        *code = *code << 6U | ((uint8_t)text[i] & 0x3FU);
    }
    return length;
}

bool tlo_is_text(const char *text, size_t max) {
    tlo_utf8_state state = TLO_UTF8_COMPLETE;
    for (size_t i = 0; text != NULL && text[i] != '\0'; i++) {
        if (i == max) {
            return false;
        }
        state = tlo_utf8_step(state, (uint8_t)text[i]);
    }
    return state == TLO_UTF8_COMPLETE;
}
