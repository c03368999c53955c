#include "families.h"

const char *judge_reversed_payment(const sale *payment, const sale *reversal,
                                   const tillonce_intent *intent) {
    bool has_paid = sale_is_charged(payment) && !sale_is_charged(reversal);
    if (intent->state == TILLONCE_SUCCEEDED && !(has_paid && payment->let_stand)) {
        return "false verdict: succeeded, though its reversal is stored";
    }
    if (intent->state == TILLONCE_FAILED && has_paid && !payment->paid_back) {
        return "false verdict: failed, though the customer has paid";
    }
    bool was_settled = payment->shown == TILLONCE_SUCCEEDED || payment->shown == TILLONCE_FAILED;
    return was_settled && intent->state != payment->shown
               ? "lost verdict: one that was shown has changed"
               : NULL;
}

const char *judge_reversal(const sale *reversal, const sale *payment,
                           const tillonce_intent *intent) {
    if (intent->state == TILLONCE_SUCCEEDED && !sale_is_charged(reversal) && !payment->paid_back) {
        return "false verdict: a reversal succeeded, and no money went back";
    }
    return intent->state == TILLONCE_FAILED && sale_is_charged(reversal)
               ? "false verdict: a reversal failed, and the money went back"
               : NULL;
}

static bool balance_is(const tillonce_balance *balance, int64_t price, tillonce_kind booked) {
    int64_t tip = booked == TILLONCE_CAPTURE ? SALE_TIP : 0;
    int64_t voided = booked == TILLONCE_VOID ? price : 0;
    int64_t refunded = booked == TILLONCE_REFUND ? SALE_REFUND : 0;
    return balance->authorized == price && balance->captured == price + tip &&
           balance->tip == tip && balance->voided == voided && balance->refunded == refunded &&
           balance->held == 0 && balance->net == price + tip - voided - refunded;
}

// The store may be behind the server, but not ahead of it, nor behind what it has shown.
const char *judge_balance(const sale *payment, const sale *follow_up,
                          const tillonce_intent *intent) {
    const tillonce_balance *balance = &intent->balance;
    if (payment->kind != TILLONCE_PAYMENT || intent->acknowledged) {
        return NULL;
    }
    if (balance->authorized == 0) {
        return intent->state == TILLONCE_SUCCEEDED ? "a payment has no balance" : NULL;
    }
    int64_t price = sale_amount(payment);
    bool may_be_booked = follow_up && (sale_is_charged(follow_up) || payment->paid_back);
    bool must_be_booked = follow_up && follow_up->shown == TILLONCE_SUCCEEDED;
    bool is_true = (may_be_booked && balance_is(balance, price, follow_up->kind)) ||
                   (!must_be_booked && balance_is(balance, price, TILLONCE_PAYMENT));
    return is_true && sale_is_charged(payment) ? NULL : "false balance";
}
