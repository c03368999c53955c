// Ages, on devices whose clocks start in 1970, jump, and forget at each boot.
#ifndef TILLONCE_CLOCK_H
#define TILLONCE_CLOCK_H

#include "state.h"

// Records hold the monotonic clock in ticks of 128 ms.
#define TLO_TICK_SHIFT 7U

void tlo_clock_advance(tillonce_core *core, const tillonce_time *now);
// Unix seconds, or 0 if nothing in this boot has told them.
uint32_t tlo_wall_now(const tillonce_core *core);
// Takes the Date of an answer that has just ended.
void tlo_wall_learn(const tillonce_exchange *exchange);

void tlo_stamp(tlo_record *record);
// In milliseconds, up to TLO_AGE_MAX. It leaves the most in the core's `most_age`.
uint32_t tlo_least_age(const tlo_record *record);
// Works out when a reloaded intent was submitted, if that can be known by now.
void tlo_date(tlo_slot *slot);

// The least that the settings and the profile state, or TILLONCE_UNSTATED.
uint32_t tlo_stated_key_ttl(const tillonce_core *core);
// Seconds as milliseconds, capped at the longest duration.
uint32_t tlo_milliseconds(uint32_t seconds);
// How long the server keeps the intent's key, as stated or else as assumed.
uint32_t tlo_key_ttl(const tlo_slot *slot);

#endif
