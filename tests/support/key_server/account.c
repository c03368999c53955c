#include "account.h"

void account_open(account *book, const takings *took) {
    *book = (account){.authorized = took->amount, .tip = took->tip};
    if (took->held) {
        book->held = took->amount;
    } else {
        book->charged = book->captured = took->amount;
    }
}

void account_capture(account *book, int64_t amount, bool keeps_hold) {
    int64_t from_hold = amount < book->held ? amount : book->held;
    book->tip += amount - from_hold;
    book->captured += amount;
    book->charged += amount;
    book->held = keeps_hold ? book->held - from_hold : 0;
}

void account_void(account *book, int64_t amount) {
    if (book->held > 0) {
        book->held -= amount;
    } else {
        book->charged -= amount;
    }
    book->voided += amount;
}

void account_refund(account *book, int64_t amount) {
    book->charged -= amount;
    book->refunded += amount;
}

int64_t account_net(const account *book) {
    return book->captured > 0 ? book->charged : book->held;
}
