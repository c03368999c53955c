// A child waits for its parent, whose provider id is journalled with it once, before it is sent.
#include <string.h>

#include "../ledger/ledger.h"
#include "engine.h"

void tlo_chain_resolve(tlo_slot *slot) {
    uint32_t id = tlo_journal_load(slot->core, slot->intent_at)->value[TLO_PARENT];
    tillonce_intent parent;
    // Even a parent too old to be shown fills this in, if the store still holds it.
    parent.state = TILLONCE_FAILED;
    tillonce_error error = tillonce_core_get(slot->core, id, &parent);
    if (parent.state != TILLONCE_SUCCEEDED) {
        if (error != TILLONCE_OK || parent.state == TILLONCE_FAILED) {
            slot->orphan = true;
        }
        return;
    }
    const char *provider_id = parent.provider_id;
    uint32_t size = (uint32_t)strlen(provider_id);
    tlo_record *record = tlo_intent_reload(slot, size + 4);
    if (record != NULL) {
        record->text[TLO_EXTRA] = provider_id;
        record->value[TLO_EXTRA] = size;
        record->value[TLO_TRAITS] &= ~(uint32_t)TLO_AWAITS_PARENT;
        tlo_ledger_write(record);
    }
}
