// The cashier's taps: first ones, repeats, mistakes and new attempts.
#include "world.h"

#include <inttypes.h>

// A fault can lead to another tap, so only the first few of a sale bring faults on.
#define UNLUCKY_TAPS 5

static void tap(world *w, event *e);

void till_tap(world *w, uint64_t delay, sale *s, attempt *replaced) {
    event *e = agenda_add(w, delay, SCOPE_DEVICE, tap);
    e->sale = s;
    e->attempt = replaced;
}

const char *till_payment_id(const sale *s) {
    if (s->named) {
        return s->named->shown_id;
    }
    return s->parent ? "{parent}" : "elsewhere";
}

attempt *till_payment_of(const sale *s) {
    if (s->reverses || s->named) {
        return s->reverses ? s->reverses : s->named;
    }
    attempt *parent = s->follows ? s->parent->latest : NULL;
    return parent && parent->payment ? parent->payment : parent;
}

static void commit(world *w, event *e) {
    if (till_survived(w, e->attempt, "commit", tillonce_core_commit(w->device.core))) {
        till_accept(w, e->attempt);
        device_turn(w);
    }
}

// The store remembers only so many finished references.
bool till_is_remembered(const world *w, const attempt *a) {
    uint32_t newer = (uint32_t)(w->attempts + w->attempt_count - a);
    return !a->ack_asked || newer <= tillonce_core_counters(w->device.core)->refs_remembered;
}

static bool can_tap(world *w, const sale *s, const attempt *replaced) {
    // Of a key that the store has lost, or is about to, only the server's guard can know.
    bool is_guarded = guard_covers(w) && s->kind == TILLONCE_PAYMENT;
    if (!is_guarded && (s->rewound || (replaced && w->device.has_backup))) {
        return false;
    }
    if ((s->latest && s->latest->misjudged) ||
        (replaced && (replaced->gone || !till_is_remembered(w, replaced)))) {
        return false;
    }
    return !s->latest || till_is_remembered(w, s->latest);
}

// The server's order decides what a capture and another operation on the same payment come to, so
// the application does not run them at once.
static bool would_race(const world *w, const sale *s, const attempt *payment) {
    for (const attempt *other = payment; other < w->attempts + w->attempt_count; other++) {
        bool open = other->payment == payment && !other->gone && !is_settled(other);
        bool waited_for = !s->named && other == s->parent->latest;
        if (open && !waited_for && other->sale != s &&
            (s->kind == TILLONCE_CAPTURE || other->sale->kind == TILLONCE_CAPTURE)) {
            return true;
        }
    }
    return false;
}

static void try_later(world *w, const event *e) {
    if (!random_one_in(w, 4)) {
        till_tap(w, random_span(w, MINUTE), e->sale, e->attempt);
    }
}

static bool can_follow_up(world *w, const event *e) {
    sale *s = e->sale;
    attempt *paid = s->follows->latest;
    if (s->taps == 0 && s->by_provider_id && paid && paid->verdict == TILLONCE_SUCCEEDED &&
        paid->shown_id[0]) {
        s->named = paid;
    }
    const attempt *payment = till_payment_of(s);
    if (!payment) {
        return true;
    }
    bool id_is_lost = s->named && (!is_settled(payment) || !payment->shown_id[0]); // to a restore
    // A move leaves behind what is acknowledged, and its balance with it.
    bool may_be_left = payment < w->attempts + w->device.attempts_before_move;
    if (payment->gone || !till_is_remembered(w, payment) || id_is_lost || may_be_left) {
        return false;
    }
    if (would_race(w, s, payment)) {
        try_later(w, e);
        return false;
    }
    return true;
}

static tillonce_error submit(world *w, const sale *s, const char *replaces, bool lazy,
                             tillonce_intent *intent) {
    order_text text;
    tillonce_operation operation = sale_operation(w, s, till_payment_id(s), &text);
    operation.replaces = replaces;
    operation.parent_ref = s->parent && !s->named ? s->parent->ref : NULL;
    tillonce_time now = device_time(w);
    if (s->forwarded) {
        tillonce_forward_limits limits = {
            .count = 4, .age_ms = s->send_within_ms, .amount = 9000, .total = 20000};
        return tillonce_core_forward(w->device.core, &now, &operation, &limits, intent);
    }
    return tillonce_core_submit(w->device.core, &now, &operation,
                                lazy ? TILLONCE_LAZY : TILLONCE_SYNC, intent);
}

// The same reference with another amount must be refused.
static void tap_by_mistake(world *w, const sale *s) {
    sale other = *s;
    tillonce_intent intent;
    other.amount++;
    tillonce_error error = submit(w, &other, NULL, false, &intent);
    if (!device_died(w, error) && error != TILLONCE_ERR_CONFLICT &&
        error != TILLONCE_ERR_ACKNOWLEDGED) {
        world_fail(w, s,
                   "broken promise 2 (no second tap): another request under the reference "
                   "gives: %s",
                   tillonce_strerror(error));
    }
}

static void refused(world *w, event *e, tillonce_error error) {
    sale *s = e->sale;
    bool lacks_room = error == TILLONCE_ERR_FULL ||
                      (error >= TILLONCE_ERR_FORWARD_COUNT && error <= TILLONCE_ERR_FORWARD_TOTAL);
    bool over_balance =
        error == TILLONCE_ERR_EXCEEDS_BALANCE || error == TILLONCE_ERR_OTHER_CURRENCY;
    bool expected = lacks_room || over_balance ||
                    (error == TILLONCE_ERR_ENTROPY && !w->device.fresh_entropy) ||
                    (error == TILLONCE_ERR_NO_PARENT && s->parent) ||
                    (error == TILLONCE_ERR_OTHER_ENDPOINT && s->parent && w->device.moved);
    if (error == TILLONCE_ERR_CONFLICT && s->latest && s->latest->selected != s->selected) {
        return;
    }
    if (over_balance) {
        money_submitted(w, s, error);
    }
    if (!expected || (s->latest && s->latest != e->attempt)) {
        world_fail(w, s, "broken promise 2 (no second tap): a tap gives: %s",
                   tillonce_strerror(error));
    }
    if (!over_balance) {
        try_later(w, e);
    }
}

static void joined(world *w, const sale *s, const attempt *a, tillonce_error error,
                   const tillonce_intent *intent) {
    TRACE(w, a, "a second tap joins it: %s", tillonce_strerror(error));
    bool honest = error == TILLONCE_OK ? intent->duplicate && !a->acknowledged
                                       : error == TILLONCE_ERR_NOT_FAILED || a->ack_asked;
    if (a->sale != s || a->gone || !honest) {
        world_fail(w, s, "broken promise 2 (no second tap): a tap misreports the intent it joins");
    }
    promise_shown(w, a, intent);
}

static void go_busy(world *w, event *e) {
    (void)e;
    w->server.busy_until = w->now + w->days_lost_ms;
}

// A stored sale is there for a server that is down, or a token that nobody renews.
static void tempt_outage(world *w, const sale *s) {
    if (!s->forwarded || s->send_within_ms < DAY || w->days_lost_ms != 0 ||
        !world_fault(w, FAULT_LONG_OUTAGE)) {
        return;
    }
    w->days_lost_ms = 1 + random_below(w, 2 * (uint64_t)w->device.config.settings.give_up_ms);
    TRACE(w, NULL, "an outage begins, of %" PRIu64 " ms", w->days_lost_ms);
    if (random_one_in(w, 2)) {
        // It may begin between the query and the send.
        agenda_add(w, random_below(w, 4 * w->network.latency_ms), SCOPE_WORLD, go_busy);
    } else {
        accounts_expire_token(w, NULL);
        w->server.no_token_until = w->now + w->days_lost_ms;
    }
}

static void tap(world *w, event *e) {
    sale *s = e->sale;
    if (!can_tap(w, s, e->attempt) || (s->follows && !can_follow_up(w, e))) {
        return;
    }
    if (s->latest && !e->attempt && random_one_in(w, 4)) {
        tap_by_mistake(w, s);
        return;
    }
    if (s->taps++ < UNLUCKY_TAPS) {
        if (world_fault(w, FAULT_DOUBLE_TAP)) {
            till_tap(w, random_span(w, 10 * MINUTE), s, e->attempt);
        }
        device_tempt_fate(w);
        guard_tempt_second_till(w, s);
        tempt_outage(w, s);
    }

    const char *replaces = e->attempt ? e->attempt->key : NULL;
    bool lazy = !s->forwarded && random_one_in(w, 8);
    tillonce_intent intent;
    w->device.fresh_entropy = false;
    s->selected = accounts_is_selected(w);
    // A new sale may take the room of one that is only watched.
    for (attempt *old = w->attempts; old < w->attempts + w->attempt_count; old++) {
        old->owed_lookup = old->owed_contradiction = false;
    }
    tillonce_error error = submit(w, s, replaces, lazy, &intent);
    if (device_died(w, error)) {
        s->interrupted_at = w->device.fresh_entropy ? w->now : s->interrupted_at;
        till_tap(w, 0, s, e->attempt);
        return;
    }
    if (error != TILLONCE_OK && error != TILLONCE_ERR_ACKNOWLEDGED &&
        error != TILLONCE_ERR_NOT_FAILED) {
        refused(w, e, error);
        return;
    }
    attempt *a = till_find_key(w, intent.key);
    if (a) {
        joined(w, s, a, error, &intent);
    } else {
        promise_new_key(w, s, &intent, replaces);
        money_submitted(w, s, error);
        a = till_add_attempt(w, s, &intent, w->now);
        cases_count_submit(w, a);
        TRACE(w, a, "till submits a %s of %" PRId64 " %s%s%s%s, to send within %" PRIu32 " ms",
              tillonce_kind_name(s->kind), s->amount, s->currency, lazy ? ", lazily" : "",
              s->forwarded ? ", to forward" : "", a->parent ? ", with a parent" : "",
              s->send_within_ms);
    }
    if (lazy) {
        agenda_add(w, random_span(w, 50), SCOPE_RUN, commit)->attempt = a;
    } else if (error == TILLONCE_OK) {
        till_accept(w, a);
    }
    device_turn(w);
}
