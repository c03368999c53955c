// Loads a payment with its captures, voids and refunds, whether they are live or finished.
#ifndef TILLONCE_ENGINE_FAMILY_H
#define TILLONCE_ENGINE_FAMILY_H

#include "balance.h"
#include "state.h"

// These are false if the store holds no such intent, and overwrite the work buffer. `index` may be
// NULL.
bool tlo_member_load(tillonce_core *core, const tlo_index *index, uint32_t id, tlo_member *member);
// False too if it is no payment.
bool tlo_family_load(tillonce_core *core, const tlo_index *index, uint32_t id, tlo_family *family);
// The same for a follow-up's payment. `moved` gets what that follow-up moves.
bool tlo_family_load_for(tillonce_core *core, const tlo_index *index, uint32_t payment,
                         uint32_t follow_up, tlo_family *family, int64_t *moved);

// How a live intent is shown, as far as its own records and its family's say.
tlo_standing tlo_slot_standing(tillonce_core *core, const tlo_slot *slot, tlo_family *family);

#endif
