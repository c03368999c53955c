#include "clock.h"

#include "journal.h"

// The shortest retention that any provider was found to publish.
#define ASSUMED_KEY_TTL_MS (30U * 60 * 1000)
// 0.128 as a 32-bit fraction, since a 64-bit division would need a library.
#define SECONDS_PER_TICK 549755814ULL

static void wall_set(tillonce_core *core, uint32_t wall, uint32_t slack) {
    core->wall_known = true;
    core->wall = wall;
    core->wall_ticks = core->ticks;
    core->wall_slack = slack;
}

void tlo_clock_advance(tillonce_core *core, const tillonce_time *now) {
    if (now->monotonic_ms > core->monotonic_ms) {
        uint64_t gap = now->monotonic_ms - core->monotonic_ms;
        uint32_t passed = gap < TLO_AGE_MAX ? (uint32_t)gap : TLO_AGE_MAX;
        core->monotonic_ms = now->monotonic_ms;
        core->ticks = (uint32_t)(now->monotonic_ms >> TLO_TICK_SHIFT);
        core->now += passed;
        core->gate -= tlo_min(core->gate, passed);
        core->hold -= tlo_min(core->hold, passed);
    }
    core->boot = now->boot;
    core->wall_vouched = false;
    if (now->wall != 0) {
        core->wall_vouched = true;
        wall_set(core, now->wall, 1);
    }
}

uint32_t tlo_wall_now(const tillonce_core *core) {
    uint32_t ticks = core->ticks - core->wall_ticks;
    return core->wall_known ? core->wall + (uint32_t)(ticks * SECONDS_PER_TICK >> 32U) : 0;
}

void tlo_wall_learn(const tillonce_exchange *exchange) {
    tillonce_core *core = exchange->core;
    uint32_t delay = (core->now - exchange->started) / 1000;
    // Stamps are trusted to a minute, and an answer may have waited out a sleep.
    if (exchange->date != 0 && !core->wall_vouched && delay < 55) {
        if (exchange->date - tlo_wall_now(core) + 60 > 120) {
            core->link_changed = true;
        }
        wall_set(core, exchange->date, delay + 3);
    }
}

void tlo_stamp(tlo_record *record) {
    const tillonce_core *core = record->core;
    record->value[TLO_BOOT] = core->boot;
    record->value[TLO_TICKS] = core->boot != 0 ? core->ticks : 0;
    if (core->wall_known) {
        record->value[TLO_WALL] = tlo_wall_now(core);
    } else {
        record->value[TLO_WALL] = core->wall;
        record->value[TLO_TRAITS] |= TLO_WALL_IS_FLOOR;
    }
}

static uint32_t capped(uint32_t count, uint32_t unit) {
    return tlo_min(count, TLO_AGE_MAX / unit) * unit;
}

uint32_t tlo_least_age(const tlo_record *record) {
    tillonce_core *core = record->core;
    const uint32_t *value = record->value;
    uint32_t unit = 1U << TLO_TICK_SHIFT;
    uint32_t most = core->ticks - value[TLO_TICKS] + 1;
    uint32_t least = most - 2;
    if (core->boot == 0 || core->boot != value[TLO_BOOT] || core->ticks < value[TLO_TICKS]) {
        uint32_t passed = tlo_wall_now(core) - value[TLO_WALL];
        unit = 1000;
        most = passed + core->wall_slack;
        // A stamp that came from a server's Date may itself have been a minute old.
        least = value[TLO_TRAITS] & TLO_WALL_IS_FLOOR ? 0 : passed - 60;
        if (!core->wall_known || value[TLO_WALL] == 0 || most > INT32_MAX) {
            core->most_age = TILLONCE_FOREVER;
            return 0;
        }
    }
    core->most_age = capped(most, unit);
    return least > INT32_MAX ? 0 : capped(least, unit);
}

void tlo_date(tlo_slot *slot) {
    tillonce_core *core = slot->core;
    if (slot->dated) {
        return;
    }
    uint32_t least = tlo_least_age(tlo_journal_load(core, slot->intent_at));
    slot->dated = core->most_age != TILLONCE_FOREVER;
    if (slot->dated || slot->futile[TILLONCE_PROBE]) {
        slot->born = core->now - tlo_min(core->most_age, TLO_AGE_MAX);
        slot->born_late = core->now - tlo_max(least, core->now - slot->born_late);
    }
}

uint32_t tlo_milliseconds(uint32_t seconds) {
    return tlo_min(seconds, TILLONCE_DURATION_MAX_MS / 1000) * 1000;
}

uint32_t tlo_stated_key_ttl(const tillonce_core *core) {
    uint32_t stated = core->config->settings.key_ttl_ms;
    if (core->profile == NULL || core->profile->key_ttl_s == TILLONCE_UNSTATED) {
        return stated;
    }
    return tlo_min(stated, tlo_milliseconds(core->profile->key_ttl_s));
}

uint32_t tlo_key_ttl(const tlo_slot *slot) {
    return slot->key_ttl == TILLONCE_UNSTATED ? ASSUMED_KEY_TTL_MS : slot->key_ttl;
}
