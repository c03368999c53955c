// Loads a payment with its captures, voids and refunds, whether they are live or finished.
#ifndef TILLONCE_ENGINE_FAMILY_H
#define TILLONCE_ENGINE_FAMILY_H

#include "balance.h"
#include "state.h"

// These are false if the store holds no such intent, and overwrite the work buffer.
bool tlo_member_load(tillonce_core *core, uint32_t id, tlo_member *member);
// False too if it is no payment. `index` and `asker` may be NULL. If that is one of the follow-ups,
// its `effective_amount` becomes what it moves.
bool tlo_family_load(tillonce_core *core, const tlo_index *index, uint32_t payment,
                     tlo_family *family, tillonce_intent *asker);

// How a live intent is shown, as far as its own records and its family's say.
typedef struct tlo_slot_view {
    tillonce_state state;
    // Of the payment that it is, or reverses.
    bool given_back;
    bool payment_acknowledged;
    uint32_t reversal_id; // 0: it has none
} tlo_slot_view;

tlo_slot_view tlo_slot_view_of(tillonce_core *core, const tlo_slot *slot);

#endif
