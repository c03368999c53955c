// The application and its cashier: taps, cancels, new attempts, and what is done about outcomes.
#include "world.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define ATTEMPTS_PER_SALE 3
// A fault can lead to another tap, so only the first few of a sale bring faults on.
#define UNLUCKY_TAPS 5
#define REMEMBERED_MS (72 * HOUR)

static void tap(world *w, event *e);

static void schedule_tap(world *w, uint64_t delay, sale *s, attempt *replaced) {
    event *e = agenda_add(w, delay, SCOPE_DEVICE, tap);
    e->sale = s;
    e->attempt = replaced;
}

// False if the power went during the call. No other error is expected.
static bool survived(world *w, const attempt *a, const char *call, tillonce_error error) {
    if (device_died(w, error)) {
        return false;
    }
    if (error != TILLONCE_OK) {
        world_fail(w, a->sale, "broken rule: %s fails: %s", call, tillonce_strerror(error));
    }
    return true;
}

void till_compose(const world *w, const sale *s, const char *parent, order_text *text) {
    w->dialect->compose(&(order){s->kind, s->amount, s->ref, parent, "EUR", false}, text);
}

attempt *till_attempt(world *w, uint32_t id) {
    for (uint32_t i = w->attempt_count; i-- > 0;) {
        if (w->attempts[i].id == id && !w->attempts[i].gone) {
            return &w->attempts[i];
        }
    }
    return NULL;
}

static attempt *find_key(world *w, const char *key) {
    for (uint32_t i = w->attempt_count; i-- > 0;) {
        if (memcmp(w->attempts[i].key, key, TILLONCE_KEY_LENGTH) == 0) {
            return &w->attempts[i];
        }
    }
    return NULL;
}

static void cancel(world *w, event *e) {
    attempt *a = e->attempt;
    if (a->gone || a->ack_asked) {
        return;
    }
    TRACE(w, a, "till cancels");
    a->cancel_asked = true;
    if (survived(w, a, "cancel", tillonce_core_cancel(w->device.core, a->id))) {
        a->cancelled = true;
        device_turn(w);
    }
}

static void hurry(world *w, event *e) {
    tillonce_core_check_now(w->device.core, e->attempt->id);
    device_turn(w);
}

static attempt *add_attempt(world *w, sale *s, const tillonce_intent *intent, uint64_t at) {
    if (w->attempt_count == ATTEMPTS_MAX) {
        world_fail(w, s, "broken promise 2 (no second tap): far more intents than sales");
    }
    attempt *a = &w->attempts[w->attempt_count++];
    *a = (attempt){.sale = s, .id = intent->id, .submitted_at = at, .previous = s->latest};
    a->parent = s->parent ? till_attempt(w, intent->parent) : NULL;
    memcpy(a->key, intent->key, sizeof a->key);
    s->latest = a;
    s->attempts++;
    s->interrupted_at = NEVER;
    if (world_fault(w, FAULT_CANCEL)) {
        agenda_add(w, random_span(w, 2 * MINUTE), SCOPE_DEVICE, cancel)->attempt = a;
    }
    if (random_one_in(w, 8)) {
        agenda_add(w, random_span(w, MINUTE), SCOPE_RUN, hurry)->attempt = a;
    }
    return a;
}

static void accept(world *w, attempt *a) {
    w->tally->keys += !a->accepted;
    w->tally->checkouts += !a->accepted && !a->previous;
    a->accepted = true;
}

static void commit(world *w, event *e) {
    if (survived(w, e->attempt, "commit", tillonce_core_commit(w->device.core))) {
        accept(w, e->attempt);
        device_turn(w);
    }
}

// The store remembers a finished reference for 72 hours, and only so many of them.
static bool is_remembered(world *w, const attempt *a) {
    uint32_t newer = (uint32_t)(w->attempts + w->attempt_count - a);
    return !a->ack_asked || (w->now - a->submitted_at < REMEMBERED_MS &&
                             newer <= tillonce_core_counters(w->device.core)->refs_remembered);
}

static bool can_tap(world *w, const sale *s, const attempt *replaced) {
    if (s->rewound || (replaced && (replaced->gone || !is_remembered(w, replaced)))) {
        return false;
    }
    return !s->latest || is_remembered(w, s->latest);
}

static tillonce_error submit(world *w, const sale *s, const char *replaces, bool lazy,
                             tillonce_intent *intent) {
    order_text text;
    till_compose(w, s, s->parent ? "{parent}" : "op", &text);
    bool own_deadline = s->send_within_ms != w->device.config.settings.send_within_ms;
    tillonce_operation operation = {
        .ref = s->ref,
        .kind = s->kind,
        .path = text.path,
        .body = text.body,
        .amount = s->amount,
        .currency = "EUR",
        .send_within_ms = own_deadline && !s->forwarded ? s->send_within_ms : 0,
        .replaces = replaces,
        .parent_ref = s->parent ? s->parent->ref : NULL,
    };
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
    bool expected = lacks_room || (error == TILLONCE_ERR_ENTROPY && !w->device.fresh_entropy) ||
                    (error == TILLONCE_ERR_NO_PARENT && s->parent);
    if (!expected || (s->latest && s->latest != e->attempt)) {
        world_fail(w, s, "broken promise 2 (no second tap): a tap gives: %s",
                   tillonce_strerror(error));
    }
    if (!random_one_in(w, 4)) {
        schedule_tap(w, random_span(w, MINUTE), s, e->attempt);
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

static void tap(world *w, event *e) {
    sale *s = e->sale;
    if (!can_tap(w, s, e->attempt)) {
        return;
    }
    if (s->latest && !e->attempt && random_one_in(w, 4)) {
        tap_by_mistake(w, s);
        return;
    }
    if (s->taps++ < UNLUCKY_TAPS) {
        if (world_fault(w, FAULT_DOUBLE_TAP)) {
            schedule_tap(w, random_span(w, 10 * MINUTE), s, e->attempt);
        }
        device_tempt_fate(w);
    }

    const char *replaces = e->attempt ? e->attempt->key : NULL;
    bool lazy = !s->forwarded && random_one_in(w, 8);
    tillonce_intent intent;
    w->device.fresh_entropy = false;
    tillonce_error error = submit(w, s, replaces, lazy, &intent);
    if (device_died(w, error)) {
        s->interrupted_at = w->device.fresh_entropy ? w->now : s->interrupted_at;
        schedule_tap(w, 0, s, e->attempt);
        return;
    }
    if (error != TILLONCE_OK && error != TILLONCE_ERR_ACKNOWLEDGED &&
        error != TILLONCE_ERR_NOT_FAILED) {
        refused(w, e, error);
        return;
    }
    attempt *a = find_key(w, intent.key);
    if (a) {
        joined(w, s, a, error, &intent);
    } else {
        promise_new_key(w, s, &intent, replaces);
        a = add_attempt(w, s, &intent, w->now);
        TRACE(w, a, "till submits a %s%s%s%s, to send within %" PRIu32 " ms",
              tillonce_kind_name(s->kind), lazy ? ", lazily" : "",
              s->forwarded ? ", to forward" : "", s->parent ? ", with a parent" : "",
              s->send_within_ms);
    }
    if (lazy) {
        agenda_add(w, random_span(w, 50), SCOPE_RUN, commit)->attempt = a;
    } else if (error == TILLONCE_OK) {
        accept(w, a);
    }
    device_turn(w);
}

static bool fulfil(world *w, attempt *a) {
    tillonce_error error = tillonce_core_begin_fulfilment(w->device.core, a->id);
    if (error == TILLONCE_OK && a->fulfilled) {
        world_fail(w, a->sale, "broken promise 4 (nothing lost): the goods go out twice");
    }
    if (!survived(w, a, "fulfilment", error == TILLONCE_ERR_ALREADY_BEGUN ? TILLONCE_OK : error)) {
        return false;
    }
    a->fulfilled = true;
    return true;
}

// Like every reaction to an outcome, this is forgotten in a restart. Only a new delivery brings it
// back.
static void acknowledge(world *w, event *e) {
    attempt *a = e->attempt;
    if (a->verdict == TILLONCE_SUCCEEDED && a->id % 4 == 0 && !fulfil(w, a)) {
        return;
    }
    bool lazy = random_one_in(w, 2);
    TRACE(w, a, "till acknowledges%s", lazy ? " lazily" : "");
    a->ack_asked = true;
    if (survived(w, a, "acknowledge",
                 tillonce_core_acknowledge(w->device.core, a->id,
                                           lazy ? TILLONCE_LAZY : TILLONCE_SYNC))) {
        a->acknowledged = !lazy;
        device_turn(w);
    }
}

// A person reads the ledger, once it has stopped moving.
static void resolve(world *w, event *e) {
    attempt *a = e->attempt;
    if (a->unfinished) {
        agenda_add(w, 10 * MINUTE, SCOPE_RUN, resolve)->attempt = a;
        return;
    }
    a->resolving = a->effects ? TILLONCE_SUCCEEDED : TILLONCE_FAILED;
    tillonce_time now = device_time(w);
    if (survived(
            w, a, "resolve",
            tillonce_core_resolve(w->device.core, &now, a->id, a->resolving, "from the ledger"))) {
        device_turn(w);
    }
}

static void renew_credentials(world *w, event *e) {
    (void)e;
    TRACE(w, NULL, "till has fresh credentials");
    w->device.renewing = false;
    w->device.renewals++;
    w->device.credential = w->server.credential;
    tillonce_core_credentials_ready(w->device.core);
    device_turn(w);
}

static setting setting_of(const world *w) {
    if (w->server.habits.type != SERVER_ATOMIC) {
        return w->server.habits.type == SERVER_STORES_LATE ? SETTING_STORES_LATE
                                                           : SETTING_NO_DEDUPLICATION;
    }
    if (!w->server.answers_queries || !w->dialect->profile->close.path ||
        w->dialect->close_does_nothing) {
        return SETTING_NO_CLOSE;
    }
    if (w->device.wall != WALL_TRUE) {
        return SETTING_NO_CLOCK;
    }
    return w->server.habits.retention_ms >= 24 * HOUR ? SETTING_BEST : SETTING_SHORT_MEMORY;
}

// An intent whose submit never returned may still have reached the store.
static attempt *adopt(world *w, const tillonce_intent *intent) {
    for (uint32_t i = 0; i < w->sale_count; i++) {
        sale *s = &w->sales[i];
        if (s->interrupted_at != NEVER && strcmp(s->ref, intent->ref) == 0) {
            return add_attempt(w, s, intent, s->interrupted_at);
        }
    }
    world_fail(w, NULL, "broken promise 1 (once): %s has the key %s, which nobody asked for",
               intent->ref, intent->key);
}

void till_show(world *w, const tillonce_intent *intent) {
    attempt *a = find_key(w, intent->key);
    a = a ? a : adopt(w, intent);
    TRACE(w, a, "=> %s %s", tillonce_state_name(intent->state),
          tillonce_reason_name(intent->reason));
    if (a->gone) {
        world_fail(w, a->sale, "broken promise 4 (nothing lost): a lost intent came back");
    }
    promise_shown(w, a, intent);
    accept(w, a);
    bool news = a->shown_in_run != w->device.run || a->verdict != intent->state;
    a->shown_in_run = w->device.run;
    if (intent->reason == TILLONCE_REASON_CREDENTIALS && !w->device.renewing) {
        w->device.renewing = true;
        agenda_add(w, random_span(w, 5 * MINUTE), SCOPE_RUN, renew_credentials);
    }
    if (!tillonce_is_over(intent->state) || !news) {
        return;
    }
    if (!tillonce_is_over(a->verdict)) {
        w->tally->verdicts[setting_of(w)][intent->reason]++;
    }
    a->verdict = intent->state;
    a->reason = intent->reason;
    a->ack_asked = false;
    handler *reaction = a->verdict == TILLONCE_REVIEW ? resolve : acknowledge;
    agenda_add(w, random_span(w, 20 * SECOND), SCOPE_RUN, reaction)->attempt = a;
    // An impatient cashier also tries again where the outcome is not a failure.
    if (a->sale->attempts < ATTEMPTS_PER_SALE &&
        random_one_in(w, a->verdict == TILLONCE_FAILED ? 2 : 16)) {
        schedule_tap(w, random_span(w, 20 * SECOND), a->sale, a);
    }
}

static void lose(attempt *a) {
    a->gone = true;
    while (a->sale->latest && a->sale->latest->gone) {
        a->sale->latest = a->sale->latest->previous;
    }
}

void till_restarted(world *w) {
    for (uint32_t i = 0; i < w->attempt_count; i++) {
        attempt *a = &w->attempts[i];
        a->restarted = true;
        if (a->gone || a->shown_in_run == w->device.run) {
            continue;
        }
        promise_redelivered(w, a);
        a->acknowledged = a->accepted;
        if (!a->accepted) {
            TRACE(w, a, "the lazy submit was lost");
            lose(a);
            schedule_tap(w, 0, a->sale, a->previous);
        }
    }
}

bool till_remember(world *w) {
    for (uint32_t i = 0; i < w->attempt_count; i++) {
        if (!w->attempts[i].accepted && !w->attempts[i].gone) {
            return false;
        }
    }
    memcpy(w->backup, w->attempts, w->attempt_count * sizeof(attempt));
    w->device.backup_count = w->attempt_count;
    return true;
}

// No store can keep what was written after its copy was made. The ledger stays as it is.
void till_rewind(world *w) {
    for (uint32_t i = 0; i < w->attempt_count; i++) {
        attempt *a = &w->attempts[i];
        if (i >= w->device.backup_count) {
            a->sale->rewound = true;
            lose(a);
            continue;
        }
        const attempt *then = &w->backup[i];
        a->sale->rewound |= a->verdict != then->verdict || a->cancel_asked != then->cancel_asked;
        a->accepted = then->accepted;
        a->cancelled = then->cancelled;
        a->fulfilled = then->fulfilled;
        a->ack_asked = then->ack_asked;
        a->acknowledged = then->acknowledged;
        a->verdict = then->verdict;
        a->reason = then->reason;
    }
}

static void vary_sale(world *w, sale *s) {
    tillonce_kind kind = (tillonce_kind)random_below(w, TILLONCE_ACTION + 1);
    if (random_one_in(w, 3) && (w->dialect->kinds & TILLONCE_BIT(kind))) {
        s->kind = kind;
    }
    bool follows = s->kind >= TILLONCE_CAPTURE && s->kind <= TILLONCE_REFUND;
    if (follows && s > w->sales && random_one_in(w, 2)) {
        s->parent = s - 1;
    }
    s->invalid = random_one_in(w, 30);
    s->forwarded = s->kind == TILLONCE_PAYMENT && random_one_in(w, 10);
    if (s->forwarded || random_one_in(w, 5)) {
        s->send_within_ms = (uint32_t)(SECOND + random_span(w, s->forwarded ? 12 * HOUR : HOUR));
    }
}

void till_start_sale(world *w, uint64_t delay, bool plain) {
    sale *s = &w->sales[w->sale_count++];
    *s = (sale){.amount = 100 + (int64_t)random_below(w, 9000),
                .send_within_ms = w->device.config.settings.send_within_ms,
                .interrupted_at = NEVER};
    snprintf(s->ref, sizeof s->ref, "T1/%" PRIu32, w->sale_count);
    if (plain) {
        s->send_within_ms = tillonce_default_settings().send_within_ms;
        agenda_add(w, 0, SCOPE_DEVICE, renew_credentials);
    } else {
        vary_sale(w, s);
    }
    schedule_tap(w, delay, s, NULL);
}

void till_draw(world *w) {
    static const uint64_t paces[] = {SECOND, MINUTE, 10 * MINUTE, HOUR};
    uint64_t pace = RANDOM_PICK(w, paces);
    uint64_t at = 0;
    for (uint64_t left = 1 + random_below(w, SALES_MAX); left > 0; left--) {
        at += random_below(w, pace);
        till_start_sale(w, at, false);
    }
    w->calm_at = at + SECOND + random_span(w, HOUR);
}
