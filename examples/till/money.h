#ifndef TILL_MONEY_H
#define TILL_MONEY_H

#include <stdint.h>

// Prints minor units with as many decimals as the currency has: 3.20 EUR, 320 JPY, 0.320 KWD.
void money_print(int64_t amount, const char *currency);

#endif
