// Ages, on devices whose clocks start in 1970, jump, and forget at each boot.
#ifndef TILLONCE_CLOCK_H
#define TILLONCE_CLOCK_H

#include "state.h"

// Records hold the monotonic clock in ticks of 128 ms.
#define TLO_TICK_SHIFT 7U

// In milliseconds, up to TLO_AGE_MAX.
typedef struct tlo_age {
    uint32_t least;
    uint32_t most;
} tlo_age;

void tlo_clock_advance(tillonce_core *core, const tillonce_time *now);
// Unix seconds, or 0 if nothing in this boot has told them.
uint32_t tlo_wall_now(const tillonce_core *core);
// Takes a server's Date, which may be `delay_ms` old.
void tlo_wall_learn(tillonce_core *core, uint32_t date, uint32_t delay_ms);

void tlo_stamp(const tillonce_core *core, tlo_record *record);
// False if nothing bounds the record's age from above.
bool tlo_age_of(const tillonce_core *core, const tlo_record *record, tlo_age *age);
// Works out when a reloaded intent was submitted, if that can be known by now.
void tlo_date(tillonce_core *core, tlo_slot *slot);

// The least that the settings and the profile state, or TILLONCE_UNSTATED.
uint32_t tlo_stated_key_ttl(const tillonce_core *core);
// Seconds as milliseconds, capped at the longest duration.
uint32_t tlo_milliseconds(uint32_t seconds);
// How long the server keeps the intent's key, as stated or else as assumed.
uint32_t tlo_key_ttl(const tlo_slot *slot);
// Whether the server is sure to know the key `margin` milliseconds from now.
bool tlo_key_lasts(const tillonce_core *core, const tlo_slot *slot, uint32_t margin);

#endif
