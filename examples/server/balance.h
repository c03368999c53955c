// What is left of one payment, and how a capture, void or refund changes that.
#ifndef SERVER_BALANCE_H
#define SERVER_BALANCE_H

#include "operations.h"

enum {
    CURRENCY_LENGTH = 3
};

struct balance {
    char payment[PAYMENT_ID_MAX + 1];   // empty when there is no such payment
    char currency[CURRENCY_LENGTH + 1]; // empty when the payment named none
    bool is_hold;                       // it was only authorised, and has not been captured
    int64_t held;
    int64_t refundable; // charged, and not given back
};

struct movement {
    const char *refusal; // NULL when it is allowed
    int64_t amount;
    int64_t tip;      // the part of the amount that exceeds the hold
    int64_t released; // how much of the hold is let go
};

// Reads a balance by the id of its payment or of that one's capture, and locks it until the
// transaction ends. These three return false when the database failed.
bool balance_lock(struct connection *connection, const char *account, const char *id,
                  struct balance *balance);
bool balance_save(struct connection *connection, const char *account,
                  const struct balance *balance);
bool hold_save(struct connection *connection, const char *account, const char *payment,
               int64_t held);

// Each changes the balance unless it refuses. With `asked` 0, it is for all that is left.
struct movement balance_capture(struct balance *balance, int64_t asked);
struct movement balance_void(struct balance *balance, int64_t asked);
struct movement balance_refund(struct balance *balance, int64_t asked);

#endif
