#include "pace.h"

#include "../journal/journal.h"
#include "../ledger/ledger.h"
#include "clock.h"
#include "engine.h"

#define BACKOFF_FIRST_MS 25U
#define BACKOFF_DOUBLINGS 10U // one more would pass the most
#define BACKOFF_MAX_MS 30000U
#define PATIENCE_MAX_MS 15000U
// Above all that is ever saved. They keep a made-up record from stalling the core.
#define PATIENCE_LIMIT_MS (1U << 14U)
#define HOLD_LIMIT_MS (1U << 18U)
_Static_assert(PATIENCE_MAX_MS < PATIENCE_LIMIT_MS &&
                   2 * TLO_RETRY_AFTER_MAX_S * 1000 < HOLD_LIMIT_MS,
               "a saved value loads unchanged");
#define TROUBLE_MAX 32U
// Its back-off is some five seconds.
#define OUTAGE_TROUBLE 9U

uint32_t tlo_backoff(tillonce_core *core, uint32_t tries) {
    core->random = core->random * 1664525U + 1013904223U;
    uint32_t full = tries <= BACKOFF_DOUBLINGS ? BACKOFF_FIRST_MS << tries : BACKOFF_MAX_MS;
    return full - (core->random >> 16U) % (full / 2);
}

void tlo_put_off(tlo_slot *slot) {
    slot->next_try += tlo_backoff(slot->core, slot->tries);
}

// A question costs a request, and saves time only if something was lost. So a clean link is given
// the time that its answers take, and a lossy one ever less, down to what a new link gets.
uint32_t tlo_patience(const tlo_slot *slot, unsigned purpose) {
    tillonce_core *core = slot->core;
    uint32_t loss = slot->fault || core->loss > TLO_LOSS_HIGH ? TLO_LOSS_HIGH : core->loss;
    uint32_t patience = core->counters.patience_ms;
    if (loss > TLO_LOSS_STEP) {
        patience = tlo_min(patience, TLO_PATIENCE_FIRST_MS * (TLO_LOSS_HIGH - TLO_LOSS_STEP) /
                                         (loss - TLO_LOSS_STEP));
    }
    if (slot->state == TILLONCE_PENDING) {
        patience += TLO_LONG_POLL_MS;
    } else if (core->config->limits.exchanges == 1) {
        patience *= 2; // asking aborts the request that is open
    } else if (purpose != TILLONCE_SEND || slot->attempts > 1) {
        // The more requests are silent at once, the likelier that the server is only slow.
        uint32_t open = slot->requests;
        patience = patience * (open * open * (slot->fault ? 2 : open) + 3) / 14;
    }
    return tlo_max(patience, tlo_backoff(core, slot->tries));
}

uint32_t tlo_next_poll(const tillonce_exchange *exchange) {
    const tlo_slot *slot = exchange->slot;
    uint32_t now = slot->core->now;
    // On an open result Retry-After speaks of this intent, and must not hold up the next sale.
    if (exchange->retry_seconds != 0) {
        return now + tlo_min(exchange->retry_seconds, TLO_RETRY_AFTER_MAX_S) * 1000;
    }
    // After a held answer the interval has passed already.
    uint32_t age = now - slot->born_late;
    return exchange->started +
           tlo_min(1000 + (age - tlo_min(age, slot->first_sent)) / 32, 2 * BACKOFF_MAX_MS);
}

void tlo_pace_spend(tillonce_core *core) {
    if (core->trouble < TROUBLE_MAX) {
        core->trouble++;
    }
    if (!tlo_pace_is_easy(core)) {
        core->gate = tlo_backoff(core, core->trouble - 2U);
    }
}

void tlo_pace_refill(tillonce_core *core) {
    if (core->outage != 0) {
        core->outage--;
    }
    core->trouble = 0;
    core->gate = 0;
}

static void hurry(tlo_slot *slot, uint32_t now) {
    slot->tries = 0;
    slot->next_try = now;
    slot->wake = now;
}

// One request may go at once. A whole fleet may hear this, so the rest of a backlog waits for its
// answer, or for a short back-off.
void tillonce_core_network_is_back(tillonce_core *core) {
    core->outage = (uint8_t)tlo_min(core->trouble, OUTAGE_TROUBLE);
    core->trouble = (uint8_t)tlo_min(core->trouble, TLO_BUDGET + 1);
    core->gate = 0;
    core->offline = false;
    for (tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        hurry(slot, core->now);
    }
}

void tlo_pace_favour(tlo_slot *slot) {
    tillonce_core *core = slot->core;
    core->trouble = (uint8_t)tlo_min(core->trouble, TLO_BUDGET / 2);
    core->outage = 0;
    core->gate = 0;
    core->newest = slot;
    hurry(slot, core->now);
}

void tlo_pace_retry_after(const tillonce_exchange *exchange) {
    tillonce_core *core = exchange->core;
    uint32_t seconds = exchange->retry_seconds;
    uint32_t wall = exchange->date == 0 && core->wall_known ? tlo_wall_now(core) : exchange->date;
    if (wall != 0 && exchange->retry_date > wall) {
        seconds = exchange->retry_date - wall;
    }
    uint32_t wait = tlo_min(seconds, TLO_RETRY_AFTER_MAX_S) * 1000;
    if (wait > core->hold) {
        // The jitter keeps a fleet that was told one time from returning at one time.
        core->hold = wait + (core->random >> 16U) % (wait / 8);
        core->link_changed = true;
        tlo_link_save(core);
    }
}

// The two steps balance when about one answer in twenty is late.
void tlo_link_time(tillonce_core *core, uint32_t taken) {
    uint32_t patience = core->counters.patience_ms;
    patience = taken > patience ? patience + patience / 4 : patience - patience / 80;
    patience = tlo_min(tlo_max(patience, TLO_PATIENCE_MIN_MS), PATIENCE_MAX_MS);
    core->counters.patience_ms = patience;
    if (2 * patience > 3 * core->saved_patience || 3 * (patience + 1) <= 2 * core->saved_patience) {
        core->link_changed = true;
    }
}

static bool crosses(uint32_t from, uint32_t to, uint32_t level) {
    return ((from - level) ^ (to - level)) > INT32_MAX; // the differences have unlike signs
}

void tlo_link_learn(const tlo_slot *slot, const tillonce_exchange *exchange) {
    tillonce_core *core = slot->core;
    uint32_t loss = core->loss * 31U / 32;
    uint32_t taken = core->now - exchange->started;
    if (slot->fault) {
        loss += TLO_LOSS_STEP;
    } else if (exchange->purpose == TILLONCE_SEND) {
        tlo_link_time(core, taken);
    } else if (slot->send != NULL) {
        // A query that was not held found the result waiting, so the send's answer was lost.
        if (taken < core->counters.patience_ms / 8) {
            loss += TLO_LOSS_STEP;
        }
        tlo_link_time(core, core->now - slot->send->started);
    }
    // A file's unit has room to spare; on flash every byte is wear.
    if (core->rewritable || crosses(core->loss, loss, TLO_LOSS_HIGH)) {
        core->link_changed = true;
    }
    core->loss = (uint8_t)tlo_min(loss, 4 * TLO_LOSS_STEP);
}

void tlo_link_save(tillonce_core *core) {
    if (!core->link_changed || !tlo_journal_fits(core, 64)) {
        return;
    }
    tlo_record *record = tlo_record_begin(core, TLO_LINK, core->endpoint);
    record->value[TLO_PATIENCE] = core->counters.patience_ms;
    record->value[TLO_LOSS] = core->loss;
    record->value[TLO_HOLD] = core->hold;
    core->link_changed = false;
    core->saved_patience = core->counters.patience_ms;
    tlo_journal_append(tlo_stamp(record));
    core->link_at = core->record.at;
}

void tlo_link_load(const tlo_record *record) {
    tillonce_core *core = record->core;
    const uint32_t *value = record->value;
    tlo_age age;
    tlo_age_of(record, &age);
    core->link_at = record->at;
    if (!core->wall_vouched) {
        core->wall = value[TLO_WALL];
        core->wall_ticks = value[TLO_TICKS];
        core->wall_slack = 60;
        core->wall_known = value[TLO_TRAITS] & TLO_WALL_IS_FLOOR ? false : age.this_boot;
    }
    if (value[TLO_ID] != core->endpoint) {
        return;
    }
    core->saved_patience = value[TLO_PATIENCE] % PATIENCE_LIMIT_MS;
    core->counters.patience_ms = core->saved_patience;
    core->loss = (uint8_t)value[TLO_LOSS];
    uint32_t hold = value[TLO_HOLD] % HOLD_LIMIT_MS;
    core->hold = age.this_boot ? tlo_left_of(hold, age.least) : 0;
}
