// The engine's times: milliseconds on a 32-bit clock that wraps. Ages and steps of that clock are
// capped above every setting, so that it never wraps past something that matters.
#ifndef TILLONCE_ENGINE_TIMES_H
#define TILLONCE_ENGINE_TIMES_H

#include "../basics.h"

#define TLO_AGE_MAX (15U * 24 * 60 * 60 * 1000)

// How long ago something was. After a reboot only bounds may be known, or nothing.
typedef struct tlo_age {
    bool known; // if not, the bounds are 0 and TLO_AGE_MAX
    bool this_boot;
    uint32_t least;
    uint32_t most;
} tlo_age;

static inline bool tlo_is_due(uint32_t time, uint32_t now) {
    return now - time <= INT32_MAX;
}

// 0 if the time is due.
static inline uint32_t tlo_wait_until(uint32_t time, uint32_t now) {
    return tlo_is_due(time, now) ? 0 : time - now;
}

// A key that the library makes has no age.
static inline uint32_t tlo_key_age_of(const tillonce_operation *operation) {
    return operation->key != NULL ? tlo_min(operation->key_age_ms, TLO_AGE_MAX) : 0;
}

// Seconds as milliseconds, capped at the longest duration.
static inline uint32_t tlo_milliseconds(uint32_t seconds) {
    return tlo_min(seconds, TILLONCE_DURATION_MAX_MS / 1000) * 1000;
}

#endif
