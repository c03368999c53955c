#include "text.h"

#include <string.h>

size_t tlo_length(const char *text) {
    return text != NULL ? strlen(text) : 0;
}

static bool list_starts_with(const char *list, const char *word) {
    for (; *list != '\0' && *list != '|'; list++, word++) {
        if (tlo_to_lower((uint8_t)*list) != tlo_to_lower((uint8_t)*word)) {
            return false;
        }
    }
    return *word == '\0';
}

bool tlo_one_of(const char *list, const char *word) {
    while (list != NULL && !list_starts_with(list, word)) {
        const char *bar = strchr(list, '|');
        list = bar != NULL ? bar + 1 : NULL;
    }
    return list != NULL;
}

bool tlo_is_path_text(const char *text) {
    for (; *text != '\0'; text++) {
        if ((uint8_t)*text <= ' ' || (uint8_t)*text > '~' || *text == '#') {
            return false;
        }
    }
    return true;
}

int tlo_hex_value(unsigned byte) {
    if (tlo_is_digit(byte)) {
        return (int)(byte - '0');
    }
    unsigned letter = tlo_to_lower(byte);
    return letter >= 'a' && letter <= 'f' ? (int)(letter - 'a' + 10) : -1;
}
