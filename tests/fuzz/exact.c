#include "exact.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LARGEST "9223372036854775807"
#define FAR_BEYOND 1000000

static bool read_power(const char *text, long *power) {
    *power = 0;
    if (*text == '\0') {
        return true;
    }
    if (*text != 'e' && *text != 'E') {
        return false;
    }
    const char *digits = text[1] == '+' || text[1] == '-' ? text + 2 : text + 1;
    *power = strtol(text + 1, NULL, 10);
    *power = *power > FAR_BEYOND || *power < -FAR_BEYOND ? FAR_BEYOND : *power;
    return *digits != '\0' && digits[strspn(digits, DIGITS)] == '\0';
}

bool exact_read(exact *number, const char *text) {
    memset(number, 0, sizeof *number);
    size_t whole = strspn(text, DIGITS);
    bool has_point = text[whole] == '.';
    size_t decimals = has_point ? strspn(text + whole + 1, DIGITS) : 0;
    const char *end = text + whole + (has_point ? decimals + 1 : 0);
    long power;
    if (whole == 0 || (has_point && decimals == 0) || !read_power(end, &power)) {
        return false;
    }
    long place = EXACT_PLACES + power + (long)whole;
    for (const char *at = text; at < end; at++) {
        if (*at == '.') {
            continue;
        }
        place--;
        if (place >= 0 && place < 2L * EXACT_PLACES) {
            number->digit[place] = (uint8_t)(*at - '0');
        } else if (*at != '0') {
            number->beyond = true;
        }
    }
    return true;
}

void exact_add(exact *sum, const exact *more) {
    int carry = 0;
    for (int place = 0; place < 2 * EXACT_PLACES; place++) {
        carry += sum->digit[place] + more->digit[place];
        sum->digit[place] = (uint8_t)(carry % 10);
        carry /= 10;
    }
    sum->beyond = sum->beyond || more->beyond || carry != 0;
}

int exact_last_place(const exact *number) {
    int place = 0;
    while (place < 2 * EXACT_PLACES && number->digit[place] == 0) {
        place++;
    }
    return place - EXACT_PLACES;
}

bool exact_is_zero(const exact *number) {
    return !number->beyond && exact_last_place(number) == EXACT_PLACES;
}

bool exact_whole(const exact *number, int shift, int64_t *whole) {
    char text[sizeof LARGEST] = "0000000000000000000";
    int size = (int)strlen(LARGEST);
    for (int place = 0; place < 2 * EXACT_PLACES; place++) {
        int power = place - EXACT_PLACES + shift;
        if (power >= 0 && power < size) {
            text[size - 1 - power] = DIGITS[number->digit[place]];
        } else if (number->digit[place] != 0) {
            return false;
        }
    }
    *whole = strtoll(text, NULL, 10);
    return !number->beyond && strcmp(text, LARGEST) <= 0;
}
