// The payments' balances in a list of intents, added up per currency.
#ifndef TILLONCE_CLIENT_SUMS_H
#define TILLONCE_CLIENT_SUMS_H

#include <tillonce/tillonce.h>

typedef struct tl_sums {
    const tillonce_intent *intents; // all that the store remembers, oldest first
    size_t count;
    const tillonce_filter *filter; // NULL takes all
    tillonce_total *rows;          // room for `count`
    // The rest starts as 0.
    size_t row_count;
    size_t unpriced;
    bool overflowed;
} tl_sums;

// Fills the rows, in the order of their currencies.
void tl_sums_add(tl_sums *books);

#endif
