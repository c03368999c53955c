// Decides which records outlast a compaction.
#include "ledger.h"

static bool endpoint_is_used(const tillonce_core *core, uint32_t endpoint) {
    uint32_t used = core->endpoint;
    for (const tlo_slot *slot = core->slots; used != endpoint; slot++) {
        if (slot == core->slots_end) {
            return false;
        }
        used = slot->endpoint;
    }
    return true;
}

// Points at the offset of the copy that counts, which is the record's own if the core tracks none;
// NULL if no copy is wanted. The record of a finished intent becomes a memo.
static uint32_t *prepare_carry(tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t id = record->value[TLO_ID];
    if (record->type == TLO_LINK) {
        return &core->link_at;
    }
    if (record->type == TLO_ENDPOINT) {
        return endpoint_is_used(core, id) ? &record->at : NULL;
    }
    if (!tlo_is_about_an_intent(record)) {
        return NULL;
    }
    // What it acknowledged is older, so no live record of that is left.
    record->value[TLO_ACKNOWLEDGES] = 0;
    tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        return &slot->at[tlo_half_of(record)];
    }
    record->type = TLO_MEMO_OF(record->type);
    record->value[TLO_SECRET] = 0;
    return tlo_is_recent(core, id) && tlo_is_memorable(record) ? &record->at : NULL;
}

void tlo_ledger_carry(tlo_record *record) {
    uint32_t *place = prepare_carry(record);
    if (place != NULL && *place == record->at) {
        tlo_filter_add(tlo_journal_append(record));
        *place = record->at;
    }
}
