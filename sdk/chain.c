// A child waits for its parent, whose provider id is journalled with it once, before it is sent.
#include <string.h>

#include "engine.h"
#include "ledger.h"

void tlo_chain_resolve(tlo_slot *slot) {
    tillonce_core *core = slot->core;
    uint32_t parent = tlo_journal_load(core, slot->intent_at)->value[TLO_PARENT];
    const tlo_slot *live = tlo_slot_find(core, parent);
    if (live != NULL && !tlo_is_settled(live->state)) {
        return;
    }
    tlo_record *record = tlo_journal_load(core, tlo_locate(core, parent)[TLO_STATUS_HALF]);
    // A parent that the store has forgotten gives a blank record, and so counts as failed.
    if (record->value[TLO_STATE] % 8 != TILLONCE_SUCCEEDED) {
        slot->orphan = true;
        return;
    }
    char provider_id[TILLONCE_PROVIDER_ID_MAX];
    uint32_t size = tlo_min(record->value[TLO_NAME], sizeof provider_id);
    memcpy(provider_id, record->text[TLO_NAME], size);
    record = tlo_intent_reload(slot, size + 4);
    if (record != NULL) {
        record->text[TLO_EXTRA] = provider_id;
        record->value[TLO_EXTRA] = size;
        record->value[TLO_TRAITS] &= ~(uint32_t)TLO_AWAITS_PARENT;
        tlo_ledger_write(record);
    }
}
