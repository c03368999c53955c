#include "clock.h"

#include "../journal/journal.h"

// The shortest retention that any provider was found to publish.
#define ASSUMED_KEY_TTL_MS (30U * 60 * 1000)
// 0.128 as a 32-bit fraction, since a 64-bit division would need a library.
#define SECONDS_PER_TICK 549755814ULL

static void wall_set(tillonce_core *core, uint32_t wall, uint32_t slack) {
    core->wall_known = true;
    core->wall_ticks = core->ticks;
    core->wall = wall;
    core->wall_slack = (uint8_t)slack;
}

void tlo_clock_advance(tillonce_core *core, const tillonce_time *now) {
    uint64_t gap = now->monotonic_ms - core->monotonic_ms;
    if (now->monotonic_ms >= core->monotonic_ms) {
        uint32_t passed = gap >> 32U == 0 ? tlo_min((uint32_t)gap, TLO_AGE_MAX) : TLO_AGE_MAX;
        core->monotonic_ms = now->monotonic_ms;
        core->ticks = (uint32_t)(now->monotonic_ms >> TLO_TICK_SHIFT);
        core->now += passed;
        core->gate = tlo_left_of(core->gate, passed);
        core->hold = tlo_left_of(core->hold, passed);
    }
    core->boot = now->boot;
    core->wall_vouched = false;
    if (now->wall != 0) {
        core->wall_vouched = true;
        wall_set(core, now->wall, 1);
    }
}

uint32_t tlo_wall_now(const tillonce_core *core) {
    uint32_t ticks = core->wall_known ? core->ticks - core->wall_ticks : 0;
    return core->wall + (uint32_t)(ticks * SECONDS_PER_TICK >> 32U);
}

void tlo_wall_learn(const tillonce_exchange *exchange) {
    tillonce_core *core = exchange->core;
    uint32_t slack = (core->now - exchange->started) / 1000 + 3;
    // Stamps are trusted to a minute, and an answer may have waited out a sleep.
    if (exchange->date != 0 && !core->wall_vouched && slack < 58) {
        if (!core->wall_known || exchange->date - tlo_wall_now(core) + 60 > 120) {
            core->link_changed = true;
        }
        wall_set(core, exchange->date, slack);
    }
}

tlo_record *tlo_stamp(tlo_record *record) {
    const tillonce_core *core = record->core;
    record->value[TLO_BOOT] = core->boot;
    record->value[TLO_TICKS] = core->boot != 0 ? core->ticks : 0;
    if (!core->wall_known) {
        record->value[TLO_TRAITS] |= TLO_WALL_IS_FLOOR;
    }
    record->value[TLO_WALL] = tlo_wall_now(core);
    return record;
}

bool tlo_age_of(const tlo_record *record, tlo_age *age) {
    const tillonce_core *core = record->core;
    const uint32_t *value = record->value;
    age->least = 0;
    age->most = TLO_AGE_MAX;
    age->this_boot = false;
    uint32_t unit;
    uint32_t most;
    uint32_t doubt;
    if (core->boot != 0 && core->boot == value[TLO_BOOT] && core->ticks >= value[TLO_TICKS]) {
        age->this_boot = true;
        unit = 1U << TLO_TICK_SHIFT;
        most = core->ticks - value[TLO_TICKS] + 1;
        doubt = 2;
    } else {
        unit = 1000;
        most = tlo_wall_now(core) - value[TLO_WALL] + core->wall_slack;
        if (value[TLO_WALL] == 0 || most > INT32_MAX || !core->wall_known) {
            return false;
        }
        // A stamp that came from a server's Date may itself have been a minute old.
        doubt = value[TLO_TRAITS] & TLO_WALL_IS_FLOOR ? most : core->wall_slack + 60U;
    }
    most = tlo_min(most, TLO_AGE_MAX / unit);
    age->most = most * unit;
    if (most > doubt) {
        age->least = (most - doubt) * unit;
    }
    return true;
}

void tlo_date(tlo_slot *slot) {
    if (slot->dated) {
        return;
    }
    tlo_age age;
    slot->dated = tlo_age_of(tlo_journal_load(slot->core, slot->intent_at), &age);
    if (slot->dated || slot->futile[TILLONCE_PROBE]) {
        uint32_t now = slot->core->now;
        slot->born = now - age.most;
        if (now - slot->born_late < age.least) {
            slot->born_late = now - age.least;
        }
    }
}

uint32_t tlo_milliseconds(uint32_t seconds) {
    return tlo_min(seconds, TILLONCE_DURATION_MAX_MS / 1000) * 1000;
}

uint32_t tlo_key_ttl(const tlo_slot *slot) {
    return slot->key_ttl == TILLONCE_UNSTATED ? ASSUMED_KEY_TTL_MS
                                              : tlo_min(slot->key_ttl, TILLONCE_DURATION_MAX_MS);
}
