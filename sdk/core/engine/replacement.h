// A new attempt rests on a person's word that the one before has failed. While that word is
// watched, the server is asked about it once more before the new attempt is first sent.
#ifndef TILLONCE_ENGINE_REPLACEMENT_H
#define TILLONCE_ENGINE_REPLACEMENT_H

#include "state.h"

// Whether this is such an attempt, and is still unsent.
static inline bool tlo_replacement_is_unsent(const tlo_slot *slot) {
    return slot->follows_resolved && !slot->facts.sent;
}

// At its submit: makes that question due.
void tlo_replacement_begin(tillonce_core *core, const tlo_slot *slot);
// Whether its first send must wait for the answer.
bool tlo_replacement_must_wait(tillonce_core *core, const tlo_slot *slot);
// Whether the earlier attempt no longer counts as failed, so that this one could charge twice.
bool tlo_replacement_is_void(tillonce_core *core, const tlo_slot *slot);

#endif
