// Shares the exchanges among the intents.
#ifndef TILLONCE_ENGINE_TURNS_H
#define TILLONCE_ENGINE_TURNS_H

#include "state.h"

// Whether this intent may have one of the free exchanges.
bool tlo_turn_has_room(const tillonce_core *core, const tlo_slot *slot);
// Whether it may start a request now. If so an exchange is free, perhaps because another gave way.
bool tlo_turn_take(tillonce_core *core, tlo_slot *slot, uint32_t its_open_requests);

#endif
