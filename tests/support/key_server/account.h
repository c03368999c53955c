// The money of one payment, as the provider books it when each operation takes effect. All is in
// minor units, and all zero is a payment that moved nothing.
#ifndef KEY_SERVER_ACCOUNT_H
#define KEY_SERVER_ACCOUNT_H

#include "operation.h"

typedef struct account {
    // Where the customer's money is now.
    int64_t held;
    int64_t charged;
    // What has moved so far.
    int64_t authorized;
    int64_t captured;
    int64_t tip;
    int64_t voided;
    int64_t refunded;
} account;

void account_open(account *book, const takings *took);
// What is over the hold is a tip.
void account_capture(account *book, int64_t amount, bool keeps_hold);
// Takes from the hold while there is one, and then from the charge.
void account_void(account *book, int64_t amount);
void account_refund(account *book, int64_t amount);
// What the customer pays. A hold stands for that until something is captured.
int64_t account_net(const account *book);

#endif
