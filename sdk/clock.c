#include "clock.h"

#include "journal.h"

// The shortest retention that any provider was found to publish.
#define ASSUMED_KEY_TTL_MS (30U * 60 * 1000)

static void wall_set(tillonce_core *core, uint32_t wall, uint32_t slack) {
    core->wall_known = true;
    core->wall = wall;
    core->wall_ticks = core->ticks;
    core->wall_slack = slack;
}

void tlo_clock_advance(tillonce_core *core, const tillonce_time *now) {
    if (now->monotonic_ms > core->monotonic_ms) {
        uint64_t passed = now->monotonic_ms - core->monotonic_ms;
        core->now += passed < TLO_AGE_MAX ? (uint32_t)passed : TLO_AGE_MAX;
        core->monotonic_ms = now->monotonic_ms;
    }
    core->ticks = (uint32_t)(core->monotonic_ms >> TLO_TICK_SHIFT);
    core->boot = now->boot;
    core->wall_vouched = now->wall != 0;
    if (core->wall_vouched) {
        wall_set(core, now->wall, 1);
    }
    // A time long past would come round as a future one.
    core->gate = tlo_is_due(core, core->gate) ? core->now : core->gate;
    core->hold = tlo_is_due(core, core->hold) ? core->now : core->hold;
}

uint32_t tlo_wall_now(const tillonce_core *core) {
    uint32_t ticks = core->ticks - core->wall_ticks;
    return core->wall_known ? core->wall + ticks / 125 * 16 + ticks % 125 * 16 / 125 : 0;
}

void tlo_wall_learn(tillonce_core *core, uint32_t date, uint32_t delay_ms) {
    // Stamps are trusted to a minute, and an answer may have waited out a sleep.
    if (date != 0 && !core->wall_vouched && delay_ms < 55000) {
        core->link_changed |= date - tlo_wall_now(core) + 60 > 120;
        wall_set(core, date, delay_ms / 1000 + 3);
    }
}

void tlo_stamp(const tillonce_core *core, tlo_record *record) {
    record->value[TLO_WALL] = core->wall_known ? tlo_wall_now(core) : core->wall;
    record->value[TLO_TRAITS] |= core->wall_known ? 0U : TLO_WALL_IS_FLOOR;
    record->value[TLO_BOOT] = core->boot;
    record->value[TLO_TICKS] = core->boot != 0 ? core->ticks : 0;
}

bool tlo_age_of(const tillonce_core *core, const tlo_record *record, tlo_age *age) {
    const uint32_t *value = record->value;
    uint32_t passed = core->ticks - value[TLO_TICKS];
    uint32_t unit = 1U << TLO_TICK_SHIFT;
    uint32_t slack = 1;
    bool exact = true;
    *age = (tlo_age){0, TLO_AGE_MAX};
    if (core->boot == 0 || core->boot != value[TLO_BOOT] || core->ticks < value[TLO_TICKS]) {
        slack = core->wall_slack;
        passed = tlo_wall_now(core) - value[TLO_WALL];
        unit = 1000;
        exact = (value[TLO_TRAITS] & TLO_WALL_IS_FLOOR) == 0;
        if (!core->wall_known || value[TLO_WALL] == 0 || passed + slack > INT32_MAX) {
            return false;
        }
    }
    uint32_t cap = TLO_AGE_MAX / unit;
    age->most = tlo_min(passed + slack, cap) * unit;
    // A stamp that came from a server's Date may itself have been a minute old.
    uint32_t doubt = unit == 1000 ? 60 : 1;
    if (exact && passed - doubt <= INT32_MAX) {
        age->least = tlo_min(passed - doubt, cap) * unit;
    }
    return true;
}

void tlo_date(tillonce_core *core, tlo_slot *slot) {
    tlo_record record;
    tlo_age age;
    if (tlo_has(slot, TLO_DATED) || !tlo_journal_load(core, slot->intent_at, &record)) {
        return;
    }
    bool dated = tlo_age_of(core, &record, &age);
    if (dated || tlo_has(slot, TLO_HEARD)) {
        slot->flags |= dated ? TLO_DATED : 0U;
        slot->born = core->now - age.most;
        slot->born_late = core->now - tlo_max(age.least, core->now - slot->born_late);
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

bool tlo_key_lasts(const tillonce_core *core, const tlo_slot *slot, uint32_t margin) {
    uint32_t ttl = tlo_key_ttl(slot);
    uint32_t age = core->now - slot->born;
    return tlo_has(slot, TLO_DATED) &&
           age - tlo_min(age, slot->first_sent) + margin < tlo_min(ttl, TILLONCE_DURATION_MAX_MS);
}
