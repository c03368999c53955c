#include "family.h"

#include "slots.h"

bool tlo_member_load(tillonce_core *core, const tlo_index *index, uint32_t id, tlo_member *member) {
    tlo_ledger *ledger = &core->ledger;
    tlo_places places = tlo_ledger_locate(ledger, index, id);
    const tlo_slot *slot = tlo_slot_find(core, id);
    if (places.terms_at == 0 || (slot == NULL && places.status_at == 0)) {
        return false;
    }
    tlo_status_record stored;
    tlo_terms terms;
    tlo_core_flush(core);
    tlo_ledger_load_status(ledger, places.status_at, TLO_AS_STORED, &stored);
    if (!tlo_ledger_load_terms(ledger, places.terms_at, TLO_AS_STORED, &terms)) {
        return false;
    }
    tlo_member_of(member, &terms, slot != NULL ? &slot->facts.status : &stored.status,
                  &stored.answer);
    member->acknowledged = slot == NULL;
    return true;
}

bool tlo_family_load_for(tillonce_core *core, const tlo_index *index, uint32_t payment,
                         uint32_t follow_up, tlo_family *family, int64_t *moved) {
    tlo_member member;
    if (!tlo_member_load(core, index, payment, &member) || member.money_kind != TILLONCE_PAYMENT) {
        return false;
    }
    tlo_family_begin(family, &member);
    for (uint32_t id = payment;
         (id = tlo_ledger_next_follow_up(&core->ledger, index, payment, id)) != 0;) {
        if (tlo_member_load(core, index, id, &member)) {
            int64_t amount = tlo_family_add(family, &member);
            if (id == follow_up) {
                *moved = amount;
            }
        }
    }
    int64_t by_hand = tlo_family_end(family);
    if (follow_up == family->reversal_id) {
        *moved += by_hand;
    }
    return true;
}

bool tlo_family_load(tillonce_core *core, const tlo_index *index, uint32_t id, tlo_family *family) {
    int64_t unused = 0;
    return tlo_family_load_for(core, index, id, 0, family, &unused);
}

tlo_standing tlo_slot_standing(tillonce_core *core, const tlo_slot *slot, tlo_family *family) {
    const tlo_entry *entry = slot->entry;
    tlo_standing own = {slot->facts.status.state, slot->facts.status.reason};
    memset(family, 0, sizeof *family);
    if (entry->has_follow_ups && tlo_family_load(core, NULL, entry->id, family)) {
        return tlo_family_standing(family);
    }
    if (slot->facts.is_reversal && tlo_family_load(core, NULL, entry->payment, family)) {
        return tlo_reversal_standing(family, own);
    }
    return own;
}
