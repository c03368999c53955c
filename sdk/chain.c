// A child waits for its parent, whose provider id is journalled with it once, before it is sent.
#include <string.h>

#include "engine.h"
#include "ledger.h"

void tlo_chain_resolve(tillonce_core *core, tlo_slot *slot) {
    tlo_record record;
    if (!tlo_journal_load(core, slot->intent_at, &record)) {
        return;
    }
    uint32_t parent = record.value[TLO_PARENT];
    const tlo_slot *live = tlo_slot_find(core, parent);
    if (live != NULL && !tlo_is_settled(live->state)) {
        return;
    }
    uint32_t status_at = tlo_search_id(core, parent).status_at;
    if (status_at == 0 || !tlo_journal_load(core, status_at, &record) ||
        record.value[TLO_STATE] % 8 != TILLONCE_SUCCEEDED) {
        slot->flags |= TLO_ORPHAN;
        return;
    }
    char provider_id[TILLONCE_PROVIDER_ID_MAX];
    uint32_t size = tlo_min(record.value[TLO_NAME], sizeof provider_id);
    memcpy(provider_id, record.text[TLO_NAME], size);
    if (tlo_intent_reload(core, slot, size + 4, &record)) {
        record.text[TLO_EXTRA] = provider_id;
        record.value[TLO_EXTRA] = size;
        record.value[TLO_TRAITS] &= ~(uint32_t)TLO_AWAITS_PARENT;
        tlo_ledger_write(core, &record);
    }
}
