#include "describe.h"

#include "../text/utf8.h"
#include "slots.h"

#define REMEMBER_MS (72U * 60 * 60 * 1000)

static void describe_progress(const tlo_status *status, tillonce_intent *intent) {
    intent->state = status->state;
    intent->reason = status->reason;
    intent->attempts = status->attempts;
    intent->cancel_requested = status->cancelled;
    intent->fulfilment_begun = status->fulfilling;
}

void tlo_describe_terms(const tillonce_core *core, const tlo_terms *terms,
                        tillonce_intent *intent) {
    memset(intent, 0, sizeof *intent);
    intent->id = terms->id;
    intent->kind = terms->kind;
    intent->parent = terms->parent;
    intent->amount = terms->amount;
    memcpy(intent->currency, terms->currency, sizeof intent->currency);
    intent->created_at = terms->submitted.wall_is_floor ? 0 : terms->submitted.wall;
    intent->forwarded = terms->forwarded;
    intent->moved = terms->moved;
    intent->other_endpoint = terms->endpoint != core->ledger.endpoint;
    tlo_format_key(tlo_terms_key(terms), intent->key);
    tlo_text_copy(intent->ref, tlo_ref_in(terms->name));
    tlo_text_copy(intent->tag, terms->tag);
    const tlo_slot *slot = tlo_slot_find(core, terms->id);
    if (slot != NULL) {
        describe_progress(&slot->facts.status, intent);
    } else {
        intent->acknowledged = true;
    }
}

static void describe_answer(const tlo_kept_answer *answer, tillonce_intent *intent) {
    intent->approved_amount = answer->approved;
    intent->http_status = answer->http_status;
    intent->response_cut = answer->cut;
    tlo_text_copy(intent->provider_id, answer->provider_id);
}

// Whether the store may still speak of a finished intent of this age.
static bool is_remembered(const tillonce_core *core, const tlo_status_record *verdict,
                          tlo_age age) {
    // An old failure is not left to linger, as a later attempt that succeeded may be gone already.
    if (verdict->status.state == TILLONCE_FAILED &&
        !tlo_ledger_is_recent(&core->ledger, verdict->id)) {
        return false;
    }
    // The 72 hours count from the verdict, and are rounded up to its units.
    return age.least / TLO_AGE_UNIT_MS <= verdict->age_units + REMEMBER_MS / TLO_AGE_UNIT_MS + 1;
}

// What the store still holds is filled in, even if it is too old to count as found.
static bool describe_at(tillonce_core *core, tlo_places places, tillonce_intent *intent) {
    if (places.terms_at == 0) {
        return false;
    }
    tlo_terms terms;
    tlo_core_flush(core);
    if (!tlo_ledger_load_terms(&core->ledger, places.terms_at, TLO_AS_STORED, &terms)) {
        return false;
    }
    tlo_describe_terms(core, &terms, intent);
    tlo_status_record stored;
    bool has_status =
        tlo_ledger_load_status(&core->ledger, places.status_at, TLO_AS_STORED, &stored);
    describe_answer(&stored.answer, intent);
    if (!intent->acknowledged) {
        return true;
    }
    describe_progress(&stored.status, intent);
    return has_status &&
           is_remembered(core, &stored, tlo_clock_age_of(&core->clock, &terms.submitted));
}

tillonce_error tillonce_core_get(tillonce_core *core, uint32_t id, tillonce_intent *intent) {
    bool found = describe_at(core, tlo_ledger_locate(&core->ledger, id), intent);
    if (tlo_core_error(core) != TILLONCE_OK) {
        return tlo_core_error(core);
    }
    return found ? TILLONCE_OK : TILLONCE_ERR_NOT_FOUND;
}

tillonce_error tillonce_core_find(tillonce_core *core, const char *ref, const char *key,
                                  tillonce_intent *intent) {
    if (ref == NULL || ref[0] == '\0' || !tlo_is_text(ref, TILLONCE_REF_MAX)) {
        return TILLONCE_ERR_BAD_REF;
    }
    return tillonce_core_get(core, tlo_ledger_find_ref(&core->ledger, ref, key), intent);
}

tillonce_error tillonce_core_next(tillonce_core *core, uint32_t *cursor, tillonce_intent *intent) {
    const tlo_table *table = &core->ledger.table;
    uint32_t id = 0;
    while (id == 0 && *cursor < table->touched) {
        id = table->entries[(*cursor)++].id;
    }
    return tillonce_core_get(core, id, intent);
}

tillonce_error tillonce_core_next_change(tillonce_core *core, tillonce_intent *intent) {
    const tlo_slot *slot = tlo_slot_take_unreported(core);
    return tillonce_core_get(core, slot != NULL ? slot->entry->id : 0, intent);
}

tillonce_error tillonce_core_history(tillonce_core *core, uint32_t *scratch, size_t scratch_count,
                                     tillonce_intent *intent, void (*visit)(void *context),
                                     void *context) {
    tlo_ledger *ledger = &core->ledger;
    tlo_places *batch = (void *)scratch;
    size_t batch_size = scratch_count / (sizeof *batch / sizeof *scratch);
    if (batch_size == 0) {
        return TILLONCE_ERR_MEMORY;
    }
    uint32_t oldest = tlo_max(1, tlo_less(ledger->next_id, ledger->refs_remembered));
    for (uint32_t id = oldest; id < ledger->next_id; id++) {
        size_t index = (id - oldest) % batch_size;
        if (index == 0) {
            tlo_ledger_find_ids(ledger, id, batch, batch_size);
        }
        if (describe_at(core, batch[index], intent) && intent->acknowledged) {
            visit(context);
        }
    }
    return tlo_core_error(core);
}
