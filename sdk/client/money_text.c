#include "money_text.h"

#include <inttypes.h>
#include <stdio.h>

tl_money_text tl_money_figure(int64_t minor_units, const char *currency) {
    int decimals = *currency ? (int)tillonce_currency_exponent(currency) : 0;
    int64_t major_unit = 1;
    for (int i = 0; i < decimals; i++) {
        major_unit *= 10;
    }
    tl_money_text figure;
    if (decimals == 0) {
        snprintf(figure.text, sizeof figure.text, "%" PRId64, minor_units);
    } else {
        snprintf(figure.text, sizeof figure.text, "%s%jd.%0*jd", minor_units < 0 ? "-" : "",
                 imaxabs(minor_units / major_unit), decimals, imaxabs(minor_units % major_unit));
    }
    return figure;
}

tl_money_text tl_money_words(int64_t minor_units, const char *currency) {
    tl_money_text words;
    snprintf(words.text, sizeof words.text, "%.24s %.11s",
             tl_money_figure(minor_units, currency).text, *currency ? currency : "minor units");
    return words;
}
