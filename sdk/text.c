#include "text.h"

#include <string.h>

// A state holds the bytes still due, and the range that the next one must lie in.
#define EXPECT(due, low, high) ((due) | (low) << 8U | (high) << 16U)

uint32_t tlo_utf8_step(uint32_t state, uint8_t byte) {
    uint32_t due = state & 0xFFU;
    if (due != 0) {
        if (byte < (uint8_t)(state >> 8U) || byte > state >> 16U) {
            return TLO_UTF8_INVALID;
        }
        return due == 1 ? 0 : EXPECT(due - 1, 0x80U, 0xBFU);
    }
    if (byte < 0x80) {
        return 0;
    }
    if (byte < 0xC2 || byte > 0xF4) {
        return TLO_UTF8_INVALID;
    }
    // The narrower ranges rule out overlong forms, surrogates and values past U+10FFFF.
    uint32_t low = byte == 0xE0 ? 0xA0 : byte == 0xF0 ? 0x90 : 0x80;
    uint32_t high = byte == 0xED ? 0x9F : byte == 0xF4 ? 0x8F : 0xBF;
    return EXPECT(1U + (byte >= 0xE0) + (byte >= 0xF0), low, high);
}

bool tlo_is_text(const char *text, size_t max) {
    size_t size = tlo_length(text);
    uint32_t state = 0;
    for (size_t i = 0; i < size && state != TLO_UTF8_INVALID; i++) {
        state = tlo_utf8_step(state, (uint8_t)text[i]);
    }
    return state == 0 && size <= max;
}

static unsigned fold(char letter) {
    unsigned byte = (uint8_t)letter;
    return byte - 'A' < 26 ? byte | 0x20U : byte;
}

bool tlo_one_of(const char *list, const char *word) {
    while (list != NULL) {
        const char *rest = word;
        while (*rest != '\0' && *list != '|' && fold(*list) == fold(*rest)) {
            list++;
            rest++;
        }
        if (*rest == '\0' && (*list == '\0' || *list == '|')) {
            return true;
        }
        list = strchr(list, '|');
        list = list != NULL ? list + 1 : NULL;
    }
    return false;
}

const char *tlo_read_digits(const char *text, int64_t *value) {
    int64_t sum = 0;
    for (; tlo_is_digit((uint8_t)*text) && sum >> 59 == 0; text++) {
        sum = sum * 10 + (*text - '0');
    }
    *value = sum;
    return text;
}

size_t tlo_length(const char *text) {
    return text != NULL ? strlen(text) : 0;
}

void tlo_format_key(const uint8_t key[16], char text[TILLONCE_KEY_LENGTH + 1]) {
    static const char hex[] = "0123456789abcdef";
    for (unsigned i = 0; i < 16; i++) {
        if (i % 2 == 0 && i >= 4 && i <= 10) {
            *text++ = '-';
        }
        *text++ = hex[key[i] >> 4U];
        *text++ = hex[key[i] & 0xFU];
    }
    *text = '\0';
}
