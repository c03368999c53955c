// The operations that move money: a payment, and the captures, voids and refunds that follow it.
#ifndef SERVER_PAYMENTS_H
#define SERVER_PAYMENTS_H

#include "effect.h"

// Whether a payment's request asks only to authorise.
bool payment_is_hold(const json_t *request);

// What is wrong with a job's request, or NULL.
const char *payment_check(const struct job *job);
const char *follow_up_check(const struct job *job);

// False when the database failed.
bool payment_apply(const struct effect *effect);
bool capture_apply(const struct effect *effect);
bool void_apply(const struct effect *effect);
bool refund_apply(const struct effect *effect);

#endif
