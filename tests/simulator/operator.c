// The person who settles a review. They read the server's ledger, once it has stopped moving. A
// resolution names no amount, so money that the till cannot know of they first give back by hand.
#include "world.h"

#include <string.h>

static bool is_moving(const world *w, const attempt *a) {
    for (const attempt *other = a; other < w->attempts + w->attempt_count; other++) {
        if ((other == a || other->payment == a) && other->unfinished) {
            return true;
        }
    }
    return false;
}

static bool has_been_followed(const world *w, const attempt *payment) {
    for (const attempt *a = payment; a < w->attempts + w->attempt_count; a++) {
        if (a->payment == payment && a->effects) {
            return true;
        }
    }
    return false;
}

// Whether "it succeeded" would tell the till the truth about the money.
static bool may_stand(const attempt *payment) {
    const sale *s = payment->sale;
    return strcmp(payment->took.currency, s->currency) == 0 &&
           (payment->took.amount == s->amount || payment->told == payment->took.amount);
}

static tillonce_state judge_payment(world *w, attempt *payment) {
    if (payment->book.authorized == 0) {
        return TILLONCE_FAILED;
    }
    // Only a restored copy can have a payment in review whose follow-ups have run.
    bool followed = has_been_followed(w, payment);
    if (may_stand(payment) && (followed || !random_one_in(w, 4))) {
        return TILLONCE_SUCCEEDED;
    }
    payment->book_lost |= followed;
    TRACE(w, payment, "operator strikes the payment off");
    payment->book = (account){0};
    payment->changes_by_hand++;
    return TILLONCE_FAILED;
}

static void finish_reversal(world *w, attempt *payment) {
    account *book = &payment->book;
    int64_t rest = account_net(book);
    TRACE(w, payment, "operator gives back the rest");
    *(payment->undo->kind == TILLONCE_VOID ? &book->voided : &book->refunded) += rest;
    book->charged = book->held = 0;
    payment->changes_by_hand++;
}

// Says what becomes of the payment.
static tillonce_state judge_reversal(world *w, attempt *payment) {
    const attempt *reversal = payment->undo->latest;
    if (account_net(&payment->book) == 0) {
        return TILLONCE_FAILED;
    }
    if (may_stand(payment) && (!reversal->effects || reversal->told == reversal->took.amount) &&
        random_one_in(w, 2)) {
        return TILLONCE_SUCCEEDED;
    }
    finish_reversal(w, payment);
    return TILLONCE_FAILED;
}

static void decide(world *w, attempt *a) {
    if (a->reason == TILLONCE_REASON_REVERSAL_FAILED) {
        attempt *payment = a->payment ? a->payment : a;
        payment->resolving = judge_reversal(w, payment);
        payment->kept = payment->resolving == TILLONCE_SUCCEEDED;
        payment->undo->latest->resolving = payment->kept ? TILLONCE_FAILED : TILLONCE_SUCCEEDED;
    } else if (a->sale->kind == TILLONCE_PAYMENT) {
        a->resolving = judge_payment(w, a);
        a->resolved_itself = true;
    } else {
        a->resolving = a->effects ? TILLONCE_SUCCEEDED : TILLONCE_FAILED;
    }
}

void operator_resolve(world *w, event *e) {
    attempt *a = e->attempt;
    if (a->verdict != TILLONCE_REVIEW || a->ack_asked) {
        return;
    }
    if (is_moving(w, a->sale->reverses ? a->payment : a)) {
        agenda_add(w, 10 * MINUTE, SCOPE_RUN, operator_resolve)->attempt = a;
        return;
    }
    decide(w, a);
    TRACE(w, a, "operator resolves it as %s", tillonce_state_name(a->resolving));
    tillonce_time now = device_time(w);
    tillonce_error error =
        tillonce_core_resolve(w->device.core, &now, a->id, a->resolving, "from the ledger");
    if (error == TILLONCE_ERR_TOO_SOON) {
        TRACE(w, a, "it is too soon for that");
        a->resolving = TILLONCE_QUEUED;
        agenda_add(w, random_span(w, MINUTE), SCOPE_RUN, operator_resolve)->attempt = a;
    } else if (till_survived(w, a, "resolve", error)) {
        device_turn(w);
    }
}
