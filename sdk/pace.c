#include "pace.h"

#include "clock.h"
#include "engine.h"
#include "journal.h"
#include "ledger.h"

#define BACKOFF_FIRST_MS 25U
#define BACKOFF_MAX_MS 30000U
#define PATIENCE_FIRST_MS 850U
#define PATIENCE_MAX_MS 15000U
// A fault adds a step to the loss, which then fades. One alone changes nothing; two in a row, or
// one intent in ten, make it high.
#define LOSS_STEP 16U
#define LOSS_HIGH 26U
// Requests that may go unanswered before the rest have to take turns.
#define BUDGET 4U
// Its back-off is some five seconds.
#define OUTAGE_TROUBLE 9U

void tlo_pace_init(tillonce_core *core) {
    core->counters.patience_ms = PATIENCE_FIRST_MS;
    core->loss = LOSS_HIGH;
}

uint32_t tlo_backoff(tillonce_core *core, uint32_t tries) {
    uint32_t full = tlo_min(BACKOFF_FIRST_MS << tlo_min(tries, 16), BACKOFF_MAX_MS);
    core->random = core->random * 1664525U + 1013904223U;
    return full - (core->random >> 16U) % (full / 2);
}

// A question costs a request, and saves time only if something was lost. So a clean link is given
// the time that its answers take, and a lossy one ever less, down to what a new link gets.
uint32_t tlo_patience(tillonce_core *core, const tlo_slot *slot, unsigned purpose) {
    uint32_t loss = tlo_has(slot, TLO_FAULT) ? LOSS_HIGH : tlo_min(core->loss, LOSS_HIGH);
    uint32_t patience = core->counters.patience_ms;
    if (loss > LOSS_STEP) {
        patience =
            tlo_min(patience, PATIENCE_FIRST_MS * (LOSS_HIGH - LOSS_STEP) / (loss - LOSS_STEP));
    }
    if (slot->state == TILLONCE_PENDING) {
        patience += TLO_LONG_POLL_MS;
    } else if (core->config->limits.exchanges == 1) {
        patience *= 2; // asking aborts the request that is open
    } else if (purpose != TILLONCE_SEND || slot->attempts > 1) {
        // The more requests are silent at once, the likelier that the server is only slow.
        tlo_traffic traffic;
        tlo_traffic_of(core, slot, &traffic);
        uint32_t open = traffic.count;
        patience = patience * (open * open * (tlo_has(slot, TLO_FAULT) ? 2 : open) + 3) / 14;
    }
    return tlo_max(patience, tlo_backoff(core, slot->tries));
}

uint32_t tlo_poll_interval(const tillonce_core *core, const tlo_slot *slot) {
    uint32_t age = core->now - slot->born_late;
    return tlo_min(1000 + (age - tlo_min(age, slot->first_sent)) / 32, 2 * BACKOFF_MAX_MS);
}

bool tlo_pace_is_easy(const tillonce_core *core) {
    return core->trouble <= BUDGET;
}

void tlo_pace_spend(tillonce_core *core) {
    core->trouble = (uint8_t)tlo_min(core->trouble + 1U, 32);
    if (!tlo_pace_is_easy(core)) {
        core->gate = core->now + tlo_backoff(core, core->trouble - 2U);
    }
}

void tlo_pace_refill(tillonce_core *core) {
    core->outage = (uint8_t)(core->outage - (core->outage != 0));
    core->trouble = 0;
    core->gate = core->now;
}

void tlo_pace_reopen(tillonce_core *core) {
    core->outage = (uint8_t)tlo_min(core->trouble, OUTAGE_TROUBLE);
    core->trouble = (uint8_t)tlo_min(core->trouble, BUDGET + 1);
    core->gate = core->now;
}

void tlo_pace_turned_away(tillonce_core *core) {
    if (core->outage > BUDGET) {
        core->trouble = (uint8_t)tlo_max(core->trouble, core->outage);
        tlo_pace_spend(core);
    }
}

void tlo_pace_favour(tillonce_core *core, tlo_slot *slot) {
    core->outage = 0;
    core->trouble = (uint8_t)tlo_min(core->trouble, BUDGET / 2);
    core->gate = core->now;
    core->newest_slot = (uint32_t)(slot - core->slots);
    slot->tries = 0;
    slot->next_try = core->now;
    slot->wake = core->now;
}

void tlo_pace_retry_after(tillonce_core *core, const tillonce_exchange *exchange) {
    uint32_t seconds = exchange->retry_seconds;
    uint32_t wall = exchange->date != 0 ? exchange->date : tlo_wall_now(core);
    if (wall != 0 && exchange->retry_date > wall) {
        seconds = exchange->retry_date - wall;
    }
    uint32_t wait = tlo_min(seconds, TLO_RETRY_AFTER_MAX_S) * 1000;
    if (wait > core->hold - core->now) {
        // The jitter keeps a fleet that was told one time from returning at one time.
        core->hold = core->now + wait + (core->random >> 16U) % (wait / 8);
        core->link_changed = true;
        tlo_link_save(core);
    }
}

// The two steps balance when about one answer in twenty is late.
void tlo_link_time(tillonce_core *core, bool late) {
    uint32_t patience = core->counters.patience_ms;
    patience = late ? patience + patience / 4 : patience - patience / 80;
    patience = tlo_min(tlo_max(patience, TLO_PATIENCE_MIN_MS), PATIENCE_MAX_MS);
    core->counters.patience_ms = patience;
    core->link_changed |=
        patience > core->saved_patience * 3 / 2 || patience < core->saved_patience * 2 / 3;
}

void tlo_link_rate(tillonce_core *core, bool faulty) {
    bool was_high = core->loss >= LOSS_HIGH;
    core->loss = (uint8_t)tlo_min(core->loss * 31U / 32 + (faulty ? LOSS_STEP : 0), 4 * LOSS_STEP);
    // A file's unit has room to spare; on flash every byte is wear.
    core->link_changed |= core->storage->rewritable || was_high != (core->loss >= LOSS_HIGH);
}

void tlo_link_save(tillonce_core *core) {
    if (!core->link_changed || !tlo_journal_fits(core, 64)) {
        return;
    }
    tlo_record record;
    tlo_record_init(&record, TLO_LINK);
    tlo_stamp(core, &record);
    record.value[TLO_ID] = core->endpoint;
    record.value[TLO_PATIENCE] = core->counters.patience_ms;
    record.value[TLO_LOSS] = core->loss;
    record.value[TLO_HOLD] = core->hold - core->now;
    tlo_journal_append(core, &record);
    core->link_at = record.at;
    core->link_changed = false;
    core->saved_patience = core->counters.patience_ms;
}

void tlo_link_load(tillonce_core *core, const tlo_record *record) {
    const uint32_t *value = record->value;
    bool this_boot = core->boot != 0 && value[TLO_BOOT] == core->boot;
    core->link_at = record->at;
    if (!core->wall_vouched) {
        core->wall = value[TLO_WALL];
        core->wall_ticks = value[TLO_TICKS];
        core->wall_slack = 60;
        core->wall_known = this_boot && value[TLO_TICKS] <= core->ticks &&
                           (value[TLO_TRAITS] & TLO_WALL_IS_FLOOR) == 0;
    }
    if (value[TLO_ID] != core->endpoint) {
        return;
    }
    core->saved_patience = tlo_min(value[TLO_PATIENCE], PATIENCE_MAX_MS);
    core->counters.patience_ms = core->saved_patience;
    core->loss = (uint8_t)value[TLO_LOSS];
    tlo_age age;
    uint32_t hold = tlo_min(value[TLO_HOLD], 2 * TLO_RETRY_AFTER_MAX_S * 1000);
    bool held = this_boot && tlo_age_of(core, record, &age) && age.least < hold;
    core->hold = core->now + (held ? hold - age.least : 0);
}
