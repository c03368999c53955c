// Amounts for people to read.
#ifndef TILLONCE_CLIENT_MONEY_TEXT_H
#define TILLONCE_CLIENT_MONEY_TEXT_H

#include <tillonce/types.h>

typedef struct tl_money_text {
    char text[40];
} tl_money_text;

// "12.50". With an empty currency the decimals are not known, so it stays "1250".
tl_money_text tl_money_figure(int64_t minor_units, const char *currency);
// "12.50 SAR", or "1250 minor units".
tl_money_text tl_money_words(int64_t minor_units, const char *currency);

#endif
