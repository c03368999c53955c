// The truth about a payment and its follow-up. Each returns the promise that was broken, or NULL.
#ifndef TILLONCE_TESTS_POWERCUT_FAMILIES_H
#define TILLONCE_TESTS_POWERCUT_FAMILIES_H

#include "ledger.h"

const char *judge_reversed_payment(const sale *payment, const sale *reversal,
                                   const tillonce_intent *intent);
const char *judge_reversal(const sale *reversal, const sale *payment,
                           const tillonce_intent *intent);
// `follow_up` may be NULL.
const char *judge_balance(const sale *payment, const sale *follow_up,
                          const tillonce_intent *intent);

#endif
