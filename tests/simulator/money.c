// What the cashier is told of money, and is allowed to do with it, checked against the ledger.
#include "world.h"

#include <inttypes.h>
#include <string.h>

#define NOT_KNOWN (-1)

bool money_stands(const attempt *a) {
    return a->effects && (a->sale->kind != TILLONCE_PAYMENT || account_net(&a->book) > 0);
}

bool money_is_clear(const attempt *a) {
    return strcmp(a->took.currency, a->sale->currency) == 0 &&
           (a->took.style == AMOUNT_PLAIN || a->took.style == AMOUNT_LEFT_OUT);
}

static bool is_being_reversed(const attempt *payment) {
    const attempt *reversal = payment->undo ? payment->undo->latest : NULL;
    return reversal && !payment->kept;
}

static void check_goods_may_go(world *w, const attempt *a, tillonce_reason reason) {
    const sale *s = a->sale;
    world_require(w, s, !is_being_reversed(a), MONEY "paid, though it is being reversed");
    if (reason != TILLONCE_REASON_RESOLVED) {
        world_require(w, s, a->took.amount >= s->amount, MONEY "paid, though less was approved");
        world_require(w, s, money_is_clear(a), MONEY "paid, on an answer that does not show it");
    }
}

static void check_attention(world *w, const attempt *a, const tillonce_intent *intent) {
    const sale *s = a->sale;
    bool withdrawn = intent->reason == TILLONCE_REASON_CANCELLED ||
                     intent->reason == TILLONCE_REASON_PARENT_FAILED ||
                     intent->reason == TILLONCE_REASON_REVERSED;
    bool lost = intent->state == TILLONCE_FAILED && !withdrawn && !intent->acknowledged &&
                (s->forwarded || (sale_follows_up(s) && !s->reverses));
    world_require(w, s, intent->needs_attention == (lost || intent->state == TILLONCE_REVIEW),
                  MONEY "it is wrong about needing a person");
}

void money_shown(world *w, const attempt *a, const tillonce_intent *intent) {
    const sale *s = a->sale;
    const attempt *payment = a->payment ? a->payment : a;
    bool succeeded = intent->state == TILLONCE_SUCCEEDED;
    check_attention(w, a, intent);
    world_require(w, s, intent->payment == (a->payment ? a->payment->id : 0),
                  MONEY "it is counted with the wrong payment");
    world_require(w, s, strcmp(intent->currency, s->currency) == 0, MONEY "its currency changed");
    if (succeeded && !s->reverses) {
        check_goods_may_go(w, a, intent->reason);
        if (s->amount && intent->effective_amount != a->took.amount) {
            world_fail(w, s, MONEY "the cashier is told %" PRId64 ", and the ledger has %" PRId64,
                       intent->effective_amount, a->took.amount);
        }
    }
    if (payment->book_lost) {
        return;
    }
    bool given_back = s->reverses ? succeeded && !payment->kept : intent->state == TILLONCE_FAILED;
    if (given_back && (s->reverses || s->kind == TILLONCE_PAYMENT)) {
        world_require(w, s, !money_stands(payment), MONEY "undone, though the customer still pays");
    }
}

// What is left to void or refund, should all that the till has not seen end go through.
static int64_t left_to_undo(const world *w, const attempt *payment) {
    if (payment->verdict != TILLONCE_SUCCEEDED || payment->book_lost || payment->undo) {
        return NOT_KNOWN;
    }
    int64_t left = account_net(&payment->book);
    bool all_is_claimed = false;
    for (const attempt *a = payment; a < w->attempts + w->attempt_count; a++) {
        if (a->payment != payment || a->gone || is_settled(a)) {
            continue;
        }
        bool may_take_hold =
            a->sale->kind == TILLONCE_VOID && payment->sale->holds && payment->book.captured > 0;
        if (a->sale->kind == TILLONCE_CAPTURE || may_take_hold) {
            return NOT_KNOWN;
        }
        left += (a->effects ? a->took.amount : 0) - a->sale->amount;
        all_is_claimed |= a->sale->amount == 0;
    }
    return all_is_claimed || left < 0 ? 0 : left;
}

// Whether it is the only thing to follow a payment that is, or may yet be, large enough.
static bool surely_fits(const world *w, const sale *s, const attempt *payment) {
    for (const attempt *a = payment; a < w->attempts + w->attempt_count; a++) {
        if (a->payment == payment) {
            return false;
        }
    }
    return s->amount <= payment->sale->amount &&
           (!payment->effects || s->amount <= payment->took.amount);
}

static void check_cap(world *w, const sale *s, const attempt *payment, bool refused) {
    int64_t left = left_to_undo(w, payment);
    bool voids_hold = s->kind == TILLONCE_VOID && payment->book.held > 0 && payment->book.captured;
    if (left == NOT_KNOWN || voids_hold) {
        world_require(w, s, !refused || !surely_fits(w, s, payment),
                      MONEY "refused as too much, though it fits");
        return;
    }
    if (refused != (left == 0 || s->amount > left)) {
        world_fail(w, s, MONEY "a %s of %" PRId64 " is %s, with %" PRId64 " left",
                   tillonce_kind_name(s->kind), s->amount, refused ? "refused" : "accepted", left);
    }
    w->tally->cases[CASE_EXCESS_REFUSED] += refused;
    w->tally->cases[CASE_OPEN_COUNTED] +=
        refused && money_stands(payment) && s->amount <= account_net(&payment->book);
}

void money_submitted(world *w, const sale *s, tillonce_error error) {
    const attempt *payment = till_payment_of(s);
    bool mistaken = payment && strcmp(s->currency, payment->sale->currency) != 0;
    world_require(w, s, mistaken == (error == TILLONCE_ERR_OTHER_CURRENCY),
                  MONEY "a submit is wrong about its payment's currency");
    w->tally->cases[CASE_CURRENCY_REFUSED] += mistaken;
    bool refused = error == TILLONCE_ERR_EXCEEDS_BALANCE;
    if (!payment || s->kind == TILLONCE_CAPTURE) {
        world_require(w, s, !refused, MONEY "refused as too much, though nothing caps it");
    } else if (!mistaken) {
        check_cap(w, s, payment, refused);
    }
}

void money_fulfilled(world *w, const attempt *a, tillonce_error error) {
    const sale *s = a->sale;
    // A capture pays for goods only while its payment does.
    const attempt *paying = s->kind == TILLONCE_CAPTURE && a->payment ? a->payment : a;
    bool succeeded = a->verdict == TILLONCE_SUCCEEDED;
    int64_t left = paying->sale->kind == TILLONCE_PAYMENT ? left_to_undo(w, paying) : 1;
    if (error == TILLONCE_OK) {
        world_require(w, s, succeeded, MONEY "the goods go for what has not succeeded");
        world_require(w, s, left != 0, MONEY "the goods go for a payment that is given back");
        world_require(w, s, !is_being_reversed(paying), MONEY "the goods go during a reversal");
    } else if (error == TILLONCE_ERR_NOT_SUCCEEDED) {
        world_require(w, s, !succeeded || paying->verdict != TILLONCE_SUCCEEDED || left <= 0,
                      MONEY "the goods of a paid sale are refused");
        w->tally->cases[CASE_GOODS_REFUSED] += left == 0 || a->reason == TILLONCE_REASON_REVERSING;
    }
}
