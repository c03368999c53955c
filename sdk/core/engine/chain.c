#include "chain.h"

#include "slots.h"

// The most that the id's size and the mask add to an intent's record.
#define PARENT_ID_FRAME_BYTES 4U

static uint32_t parent_of(tillonce_core *core, const tlo_slot *child) {
    tlo_terms terms;
    tlo_core_flush(core);
    bool loaded =
        tlo_ledger_load_terms(&core->ledger, child->entry->terms_at, TLO_AS_STORED, &terms);
    return loaded ? terms.parent : 0;
}

static bool journal_parent_id(tillonce_core *core, const tlo_slot *child, tlo_text provider_id) {
    tlo_terms terms;
    if (!tlo_ledger_reload_terms(&core->ledger, child->entry,
                                 provider_id.size + PARENT_ID_FRAME_BYTES, &terms)) {
        return false;
    }
    terms.parent_provider_id = provider_id;
    terms.awaits_parent = false;
    tlo_ledger_rewrite_terms(&core->ledger, &terms);
    return true;
}

// What the child needs to know of its parent.
typedef struct parent_outcome {
    tillonce_state state;
    char provider_id[TILLONCE_PROVIDER_ID_MAX + 1];
} parent_outcome;

// A parent that is too old to be shown still counts, while the store holds its verdict.
static void load_parent_outcome(tillonce_core *core, uint32_t id, parent_outcome *outcome) {
    tlo_places places = tlo_ledger_locate(&core->ledger, id);
    tlo_status_record stored;
    bool has_status =
        tlo_ledger_load_status(&core->ledger, places.status_at, TLO_AS_STORED, &stored);
    tlo_text_copy(outcome->provider_id, stored.answer.provider_id);
    const tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        outcome->state = slot->facts.status.state;
    } else {
        outcome->state = places.terms_at != 0 && has_status ? stored.status.state : TILLONCE_FAILED;
    }
}

void tlo_chain_follow_parent(tillonce_core *core, tlo_slot *child) {
    parent_outcome parent;
    load_parent_outcome(core, parent_of(core, child), &parent);
    bool succeeded = parent.state == TILLONCE_SUCCEEDED;
    if (parent.state == TILLONCE_FAILED ||
        (succeeded && journal_parent_id(core, child, tlo_text_of(parent.provider_id)))) {
        tlo_slot_adopt(core, child, tlo_on_parent_settled(&child->facts, succeeded));
    }
}
