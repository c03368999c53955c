// Ages, on devices whose clocks start in 1970, jump, and forget at each boot.
#ifndef TILLONCE_CLOCK_H
#define TILLONCE_CLOCK_H

#include "state.h"

// Records hold the monotonic clock in ticks of 128 ms.
#define TLO_TICK_SHIFT 7U

// What is left of a wait once some time has passed. Neither is longer than TLO_AGE_MAX.
static inline uint32_t tlo_left_of(uint32_t wait, uint32_t passed) {
    uint32_t left = wait - passed;
    return left <= INT32_MAX ? left : 0;
}

void tlo_clock_advance(tillonce_core *core, const tillonce_time *now);
// Unix seconds. Unless the core has `wall_known`, they are only a floor.
uint32_t tlo_wall_now(const tillonce_core *core);
// Takes the Date of an answer that has just ended.
void tlo_wall_learn(const tillonce_exchange *exchange);

// Gives the record the time, and returns it.
tlo_record *tlo_stamp(tlo_record *record);
typedef struct tlo_age {
    // In milliseconds, up to TLO_AGE_MAX.
    uint32_t least;
    uint32_t most;
    bool this_boot; // so the monotonic clock has told it
} tlo_age;

// False if nothing is known, and the bounds are the widest.
bool tlo_age_of(const tlo_record *record, tlo_age *age);
// Works out when a reloaded intent was submitted, if that can be known by now.
void tlo_date(tlo_slot *slot);

// Seconds as milliseconds, capped at the longest duration.
uint32_t tlo_milliseconds(uint32_t seconds);

// The least that the settings and the profile state, or TILLONCE_UNSTATED.
static inline uint32_t tlo_stated_key_ttl(const tillonce_core *core) {
    uint32_t stated = core->config->settings.key_ttl_ms;
    if (core->profile == NULL || core->profile->key_ttl_s == TILLONCE_UNSTATED) {
        return stated;
    }
    return tlo_min(tlo_milliseconds(core->profile->key_ttl_s), stated);
}

// How long the server keeps the intent's key, as stated or else as assumed, up to the longest
// duration.
uint32_t tlo_key_ttl(const tlo_slot *slot);

#endif
