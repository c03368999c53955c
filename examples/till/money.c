#include "money.h"

#include <inttypes.h>
#include <stdio.h>
#include <tillonce/types.h>

void money_print(int64_t amount, const char *currency) {
    int decimals = (int)tillonce_currency_exponent(currency);
    int64_t unit = 1;
    for (int i = 0; i < decimals; i++) {
        unit *= 10;
    }
    printf("%s%" PRId64, amount < 0 ? "-" : "", imaxabs(amount / unit));
    if (decimals > 0) {
        printf(".%0*" PRId64, decimals, imaxabs(amount % unit));
    }
    printf(" %s", currency);
}
