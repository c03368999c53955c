// When to ask, how long to back off, and the endpoint's shared retry budget.
#ifndef TILLONCE_PACE_H
#define TILLONCE_PACE_H

#include "state.h"

// How long a lookup asks the server to hold its answer.
#define TLO_LONG_POLL "wait=10"
#define TLO_LONG_POLL_MS 10000U
#define TLO_RETRY_AFTER_MAX_S 120U
#define TLO_PATIENCE_MIN_MS 200U

// Requests that may go unanswered before the rest have to take turns.
#define TLO_BUDGET 4U
#define TLO_PATIENCE_FIRST_MS 850U
// A fault adds a step to the loss, which then fades. One alone changes nothing; two in a row, or
// one intent in ten, make it high.
#define TLO_LOSS_STEP 16U
#define TLO_LOSS_HIGH 26U

static inline void tlo_pace_init(tillonce_core *core) {
    core->counters.patience_ms = TLO_PATIENCE_FIRST_MS;
    core->loss = TLO_LOSS_HIGH;
}

// Doubles with each try up to a cap, with jitter.
uint32_t tlo_backoff(tillonce_core *core, uint32_t tries);
// Adds the intent's back-off to the time of its next try.
void tlo_put_off(tlo_slot *slot);
// How long to give a request that has just left before starting another. The slot has just been
// assessed.
uint32_t tlo_patience(const tlo_slot *slot, unsigned purpose);
// When to ask again about the open result that this exchange has brought.
uint32_t tlo_next_poll(const tillonce_exchange *exchange);

// Spends from the budget, which a good answer refills.
void tlo_pace_spend(tillonce_core *core);
void tlo_pace_refill(tillonce_core *core);
// A server that is busy just after the network came back has the whole fleet at its door, and
// gets a long pause.
static inline void tlo_pace_turned_away(tillonce_core *core) {
    if (core->outage > TLO_BUDGET) {
        core->trouble = (uint8_t)tlo_max(core->trouble, core->outage);
        tlo_pace_spend(core);
    }
}
// False once the budget is spent, when requests take turns.
static inline bool tlo_pace_is_easy(const tillonce_core *core) {
    return core->trouble <= TLO_BUDGET;
}
// Whether the budget or Retry-After forbids a request just now.
static inline bool tlo_pace_is_closed(const tillonce_core *core) {
    return (core->gate | core->hold) != 0;
}
// Lets this intent go first and at once.
void tlo_pace_favour(tlo_slot *slot);
void tlo_pace_retry_after(const tillonce_exchange *exchange);

// The link's history. This takes how long a send's answer was awaited,
void tlo_link_time(tillonce_core *core, uint32_t taken);
// and this what an intent's first result shows. The slot has just been assessed.
void tlo_link_learn(const tlo_slot *slot, const tillonce_exchange *exchange);
// It rides on another write, and never costs a sync.
void tlo_link_save(tillonce_core *core);
void tlo_link_load(const tlo_record *record);

#endif
