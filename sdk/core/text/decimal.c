#include "decimal.h"

#include "text.h"

// Far past any number that fits, and far from overflowing.
#define DECIMAL_EXPONENT_LIMIT 10000
// So few that they cannot offset an exponent which was cut off at its limit.
#define DECIMAL_ZEROS_LIMIT 1000

static bool times_power_of_ten(int64_t *value, int32_t power) {
    for (; power > 0 && *value != 0; power--) {
        if (*value > INT64_MAX / 10) {
            return false;
        }
        *value *= 10;
    }
    return true;
}

// Zeros go to the exponent until another digit follows them, so 12.50 is whole in tenths.
static bool append_digit(tlo_decimal *number, int64_t digit) {
    number->exponent++;
    if (digit == 0) {
        return number->exponent < DECIMAL_ZEROS_LIMIT;
    }
    if (!times_power_of_ten(&number->digits, number->exponent) ||
        number->digits > INT64_MAX - digit) {
        return false;
    }
    number->digits += digit;
    number->exponent = 0;
    return true;
}

// Returns how many there were, or 0 if there are none or too many.
static int32_t append_digits(tlo_decimal *number, const char **text) {
    int32_t count = 0;
    for (; tlo_is_digit((uint8_t) * *text); ++*text, count++) {
        if (!append_digit(number, **text - '0')) {
            return 0;
        }
    }
    return count;
}

static bool read_exponent(const char *text, int32_t *exponent) {
    bool negative = *text == '-';
    if (negative || *text == '+') {
        text++;
    }
    if (*text == '\0') {
        return false;
    }
    for (; tlo_is_digit((uint8_t)*text); text++) {
        if (*exponent < DECIMAL_EXPONENT_LIMIT) {
            *exponent = *exponent * 10 + (*text - '0');
        }
    }
    *exponent = negative ? -*exponent : *exponent;
    return *text == '\0';
}

bool tlo_decimal_read(tlo_decimal *number, const char *text) {
    *number = (tlo_decimal){0};
    if (append_digits(number, &text) == 0) {
        return false;
    }
    if (*text == '.') {
        text++;
        int32_t decimals = append_digits(number, &text);
        if (decimals == 0) {
            return false;
        }
        number->exponent -= decimals;
    }
    if (*text != 'e' && *text != 'E') {
        return *text == '\0';
    }
    int32_t written = 0;
    bool readable = read_exponent(text + 1, &written);
    number->exponent += written;
    return readable;
}

bool tlo_decimal_add(tlo_decimal *sum, tlo_decimal more) {
    if (more.digits == 0) {
        return true;
    }
    if (sum->digits == 0) {
        *sum = more;
        return true;
    }
    int32_t exponent = sum->exponent < more.exponent ? sum->exponent : more.exponent;
    if (!times_power_of_ten(&sum->digits, sum->exponent - exponent) ||
        !times_power_of_ten(&more.digits, more.exponent - exponent) ||
        sum->digits > INT64_MAX - more.digits) {
        return false;
    }
    *sum = (tlo_decimal){sum->digits + more.digits, exponent};
    // 0.5 and 0.5 are whole together.
    for (; sum->digits % 10 == 0; sum->digits /= 10) {
        sum->exponent++;
    }
    return true;
}

bool tlo_decimal_to_whole(tlo_decimal number, int32_t shift, int64_t *whole) {
    *whole = number.digits;
    int32_t power = number.exponent + shift;
    return number.digits == 0 || (power >= 0 && times_power_of_ten(whole, power));
}
