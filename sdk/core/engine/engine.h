// The engine: what to do next about an intent, and what to make of an answer.
#ifndef TILLONCE_ENGINE_H
#define TILLONCE_ENGINE_H

#include "state.h"

// plan.c
// Works out what the rules allow at this instant, and which of the intent's requests are out.
void tlo_assess(tlo_slot *slot);
// Does what is due for an open intent, and sets when to look at it again.
void tlo_drive(tlo_slot *slot);

// step.c: makes the next step come within this many milliseconds.
void tlo_step_within(tillonce_core *core, uint32_t wait);

// exchange.c
// Whether this intent may have one of the free exchanges.
bool tlo_has_room(const tlo_slot *slot);
// Starts the request, or marks the slot as blocked if it has to wait its turn. The slot has just
// been assessed.
void tlo_exchange_start(tlo_slot *slot, unsigned purpose);
// Frees the exchange. False if its answer is needed no more.
bool tlo_exchange_release(tillonce_exchange *exchange);
// Aborts what has timed out or is needed no more, and asks for a step at the next time-out.
void tlo_exchanges_reap(tillonce_core *core);

// request.c
// Builds the request from the journal and hands it to the transport. False if it cannot be built.
bool tlo_request_start(tlo_slot *slot, tillonce_exchange *exchange);

// outcome.c
// For a request that has ended and proved nothing, unless that it never left.
void tlo_obstacle_apply(const tillonce_exchange *exchange, unsigned reason);

// chain.c: lets a child go once its parent has succeeded, or orphans it.
void tlo_chain_resolve(tlo_slot *slot);

#endif
