// One customer's sale, from the basket to the receipt: all that this till asks of the library.
#ifndef TILL_SALE_H
#define TILL_SALE_H

#include <tillonce/tillonce.h>

struct sale {
    tillonce_client *client;
    unsigned number;
    unsigned currency;      // which of the till's
    int total;              // in its minor units
    tillonce_intent intent; // the latest attempt; its id is 0 until Pay is tapped
};

void sale_begin(struct sale *sale);
void sale_change_currency(struct sale *sale);
void sale_add(struct sale *sale, const char *item, int price);
void sale_pay(struct sale *sale);
void sale_cancel(struct sale *sale);
// The customer has left: cancels the payment, and gives back whatever it takes all the same.
void sale_abandon(struct sale *sale);
// Finishes a settled sale, and begins the next.
void sale_next(struct sale *sale);

// The client's on_change; its context is the sale.
void sale_show_change(void *context, const tillonce_intent *intent);

#endif
