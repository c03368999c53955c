#include "text.h"

#include <string.h>

bool tlo_is_text(const char *text, size_t max) {
    uint32_t state = 0;
    for (size_t i = 0; text != NULL && text[i] != '\0'; i++) {
        if (i == max) {
            return false;
        }
        state = tlo_utf8_step(state, (uint8_t)text[i]);
    }
    return state == 0;
}

static bool is_same_in_any_case(unsigned one, unsigned other) {
    return one == other || ((one ^ other) == 'a' - 'A' && tlo_is_letter(one));
}

bool tlo_one_of(const char *list, const char *word) {
    if (list == NULL) {
        return false;
    }
    size_t matched = 0;
    for (;;) {
        unsigned letter = (uint8_t)*list == '|' ? 0 : (uint8_t)*list;
        if (is_same_in_any_case(letter, (uint8_t)word[matched++])) {
            if (letter == '\0') {
                return true;
            }
        } else {
            matched = 0;
            list = strchr(list, '|');
            if (list == NULL) {
                return false;
            }
        }
        list++;
    }
}

size_t tlo_length(const char *text) {
    return text != NULL ? strlen(text) : 0;
}

void tlo_format_key(const uint8_t key[16], char text[TILLONCE_KEY_LENGTH + 1]) {
    const uint32_t after_dash = 1U << 8U | 1U << 12U | 1U << 16U | 1U << 20U;
    text[TILLONCE_KEY_LENGTH] = '\0';
    for (unsigned i = 0; i < 32; i++) {
        // The digit takes the place of this dash, unless it belongs after one.
        text[i] = '-';
        text += after_dash >> i & 1U;
        unsigned digit = key[i / 2];
        digit = i % 2 == 0 ? digit / 16 : digit % 16;
        if (digit >= 10) {
            digit += 'a' - 10 - '0';
        }
        text[i] = (char)('0' + digit);
    }
}
