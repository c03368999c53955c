#include "figure.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

figure figure_of(int64_t amount, const char *currency, notation how) {
    figure made;
    const char *quote = how == AS_TEXT ? "\"" : "";
    if (how == IN_MINOR_UNITS || strcmp(currency, "JPY") == 0) {
        snprintf(made.text, sizeof made.text, "%s%" PRId64 "%s", quote, amount, quote);
    } else if (strcmp(currency, "KWD") == 0) {
        snprintf(made.text, sizeof made.text, "%s%" PRId64 ".%03d%s", quote, amount / 1000,
                 (int)(amount % 1000), quote);
    } else {
        snprintf(made.text, sizeof made.text, "%s%" PRId64 ".%02d%s", quote, amount / 100,
                 (int)(amount % 100), quote);
    }
    return made;
}

figure figure_taken(const takings *took, notation how) {
    static const figure unreadable[] = {
        [AMOUNT_WITH_COMMA] = {"\"12.500,00\""},
        [AMOUNT_NEGATIVE] = {"-125000"},
        [AMOUNT_OVERFLOWING] = {"18446744073709676616"},
        [AMOUNT_TOO_FINE] = {"125000.0005"},
    };
    return took->style == AMOUNT_PLAIN ? figure_of(took->amount, took->currency, how)
                                       : unreadable[took->style];
}

bool is_stated(const takings *took) {
    return took->currency && took->style != AMOUNT_LEFT_OUT;
}
