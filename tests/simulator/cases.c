// Counts the kinds of trade that the worlds come to, to show that the checks have met each.
#include "world.h"

#include <string.h>

static void count(world *w, money_case which, bool occurred) {
    w->tally->cases[which] += occurred;
}

void cases_count_submit(world *w, const attempt *a) {
    if (a->payment) {
        count(w, CASE_BEFORE_ACKNOWLEDGEMENT, !a->payment->ack_asked);
        count(w, CASE_AFTER_ACKNOWLEDGEMENT, a->payment->acknowledged);
    }
}

static void count_paid(world *w, const attempt *a) {
    const sale *s = a->sale;
    count(w, CASE_PAID_IN_JPY, strcmp(s->currency, "JPY") == 0);
    count(w, CASE_PAID_IN_SAR, strcmp(s->currency, "SAR") == 0);
    count(w, CASE_PAID_IN_KWD, strcmp(s->currency, "KWD") == 0);
    count(w, CASE_STORED_SALE_WAITED,
          s->forwarded && w->now - a->submitted_at > 2 * HOUR &&
              a->reason != TILLONCE_REASON_RESOLVED);
    count(w, CASE_TIP, a->took.tip > 0);
    count(w, CASE_NO_AMOUNT, a->took.style == AMOUNT_LEFT_OUT);
    count(w, CASE_PARTIAL_KEPT, a->took.amount < s->amount);
    count(w, CASE_HOLD, s->holds);
    count(w, CASE_REVERSAL_DROPPED, a->kept);
}

static void count_followed_up(world *w, const attempt *a) {
    const sale *s = a->sale;
    int64_t over = a->took.amount - a->payment->took.amount;
    count(w, CASE_CAPTURE_WHOLE, s->kind == TILLONCE_CAPTURE && over == 0);
    count(w, CASE_CAPTURE_PARTIAL, s->kind == TILLONCE_CAPTURE && over < 0);
    count(w, CASE_CAPTURE_WITH_TIP, s->kind == TILLONCE_CAPTURE && over > 0);
    count(w, CASE_VOID, s->kind == TILLONCE_VOID);
    count(w, CASE_REFUND_WHOLE, s->kind == TILLONCE_REFUND && over >= 0);
    count(w, CASE_REFUND_PARTIAL, s->kind == TILLONCE_REFUND && over < 0);
    count(w, CASE_ALL_THAT_IS_LEFT, s->amount == 0);
    count(w, CASE_BY_PARENT, a->parent == a->payment);
    count(w, CASE_THROUGH_CAPTURE, a->parent && a->parent != a->payment);
    count(w, CASE_BY_PROVIDER_ID, s->named);
    count(w, CASE_OUTLASTED_OUTAGE, a->first_sent_at - a->submitted_at > 10 * MINUTE);
}

static void count_reversal(world *w, const attempt *a) {
    bool failed = a->reason == TILLONCE_REASON_REVERSAL_FAILED;
    bool by_hand = a->reason == TILLONCE_REASON_RESOLVED && a->payment->changes_by_hand > 0;
    count(w, CASE_REVERSED, a->reason == TILLONCE_REASON_COMPLETED);
    count(w, CASE_REVERSED_LATE,
          a->reason == TILLONCE_REASON_COMPLETED && a->payment->acknowledged);
    count(w, CASE_REVERSAL_REFUSED, failed && (a->results & TILLONCE_BIT(RESULT_DECLINED)));
    count(w, CASE_REVERSAL_SHORT, failed && a->effects && money_stands(a->payment));
    count(w, CASE_REVERSAL_UNSENT, failed && a->sends == 0);
    count(w, CASE_REVERSED_BY_HAND, by_hand);
}

void cases_count_verdict(world *w, const attempt *a) {
    const sale *s = a->sale;
    if (s->reverses) {
        count_reversal(w, a);
    } else if (a->verdict != TILLONCE_SUCCEEDED) {
        count(w, CASE_STRUCK_OFF, a->effects && a->book.authorized == 0 && a->changes_by_hand);
    } else if (s->kind == TILLONCE_PAYMENT) {
        count_paid(w, a);
    } else if (a->payment) {
        count_followed_up(w, a);
    } else {
        count(w, CASE_OF_ANOTHER_TILL, sale_follows_up(s));
    }
}
