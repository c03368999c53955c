// When to ask, how long to back off, and the endpoint's shared retry budget.
#ifndef TILLONCE_PACE_H
#define TILLONCE_PACE_H

#include "state.h"

// How long a lookup asks the server to hold its answer.
#define TLO_LONG_POLL "wait=10"
#define TLO_LONG_POLL_MS 10000U
#define TLO_RETRY_AFTER_MAX_S 120U
#define TLO_PATIENCE_MIN_MS 200U

void tlo_pace_init(tillonce_core *core);

// Doubles with each try up to a cap, with jitter.
uint32_t tlo_backoff(tillonce_core *core, uint32_t tries);
// How long to give a request that has just left before starting another.
uint32_t tlo_patience(tillonce_core *core, const tlo_slot *slot, unsigned purpose);
// How long to leave an open result alone.
uint32_t tlo_poll_interval(const tillonce_core *core, const tlo_slot *slot);

// Spends from the budget, which a good answer refills.
void tlo_pace_spend(tillonce_core *core);
void tlo_pace_refill(tillonce_core *core);
// Lets one request go at once. A whole fleet may hear that the network is back, so the rest of a
// backlog waits for its answer, or for a short back-off.
void tlo_pace_reopen(tillonce_core *core);
// A server that is busy just after that has the whole fleet at its door, and gets a long pause.
void tlo_pace_turned_away(tillonce_core *core);
// False once the budget is spent, when requests take turns.
bool tlo_pace_is_easy(const tillonce_core *core);
// Lets this intent go first and at once.
void tlo_pace_favour(tillonce_core *core, tlo_slot *slot);
void tlo_pace_retry_after(tillonce_core *core, const tillonce_exchange *exchange);

// The link's history: whether a first send's answer came later than expected, and whether an
// intent met a fault.
void tlo_link_time(tillonce_core *core, bool late);
void tlo_link_rate(tillonce_core *core, bool faulty);
// It rides on another write, and never costs a sync.
void tlo_link_save(tillonce_core *core);
void tlo_link_load(tillonce_core *core, const tlo_record *record);

#endif
