// Shows intents to the application, from their records and, while they live, their slots.
#include <string.h>

#include "clock.h"
#include "journal.h"
#include "ledger.h"
#include "text.h"

#define REMEMBER_MS (72U * 60 * 60 * 1000)

// The target is zeroed already.
static void copy_text(char *target, const tlo_record *record, unsigned which, uint32_t skip,
                      uint32_t max) {
    uint32_t size = tlo_min(record->value[which] - skip, max);
    if (size != 0) {
        memcpy(target, record->text[which] + skip, size);
    }
}

void tlo_describe_request(const tlo_record *record, tillonce_intent *intent) {
    const tillonce_core *core = record->core;
    const uint32_t *value = record->value;
    uint32_t traits = value[TLO_TRAITS];
    memset(intent, 0, sizeof *intent);
    intent->id = value[TLO_ID];
    intent->amount = tlo_join64(value[TLO_AMOUNT], value[TLO_AMOUNT_HIGH]);
    intent->parent = value[TLO_PARENT];
    intent->created_at = traits & TLO_WALL_IS_FLOOR ? 0 : value[TLO_WALL];
    intent->kind = (tillonce_kind)(traits & TLO_KIND_MASK);
    intent->forwarded = (traits & TLO_FORWARDED) != 0;
    intent->moved = (traits & TLO_MOVED) != 0;
    intent->other_endpoint = (value[TLO_ENDPOINT_HASH] ^ core->home) != core->endpoint;
    tlo_put32((uint8_t *)intent->currency, value[TLO_CURRENCY] & 0xFFFFFFU);
    tlo_format_key((const uint8_t *)record->text[TLO_NAME], intent->key);
    copy_text(intent->ref, record, TLO_NAME, TLO_KEY_BYTES, TILLONCE_REF_MAX);
    copy_text(intent->tag, record, TLO_LABEL, 0, TILLONCE_TAG_MAX);
}

tillonce_error tlo_describe(tillonce_core *core, tlo_place place, tillonce_intent *intent) {
    const tlo_record *record = tlo_journal_load(core, place.intent_at);
    if (record->type == 0) {
        return core->error != TILLONCE_OK ? tlo_error(core) : TILLONCE_ERR_NOT_FOUND;
    }
    tlo_describe_request(record, intent);
    uint32_t age = tlo_least_age(record);

    record = tlo_journal_load(core, place.status_at);
    if (core->error != TILLONCE_OK) {
        return tlo_error(core);
    }
    const uint32_t *value = record->value;
    const tlo_slot *slot = tlo_slot_find(core, intent->id);
    uint32_t state = slot != NULL ? slot->state + slot->reason * 8U : value[TLO_STATE];
    intent->state = (tillonce_state)(state % 8);
    intent->reason = (tillonce_reason)(state / 8);
    intent->attempts = slot != NULL ? slot->attempts : value[TLO_ATTEMPTS];
    intent->acknowledged = slot == NULL;
    intent->http_status = value[TLO_HTTP_STATUS];
    intent->approved_amount = tlo_join64(value[TLO_APPROVED], value[TLO_APPROVED_HIGH]);
    intent->cancel_requested = (value[TLO_FLAGS] & TLO_CANCEL) != 0;
    intent->fulfilment_begun = (value[TLO_FLAGS] & TLO_FULFILLING) != 0;
    intent->response_cut = (value[TLO_FLAGS] & TLO_CUT) != 0;
    copy_text(intent->provider_id, record, TLO_NAME, 0, TILLONCE_PROVIDER_ID_MAX);

    // The 72 hours count from the verdict. An old failure is not left to linger, as a later
    // attempt that succeeded may be gone already.
    bool forgotten =
        place.status_at == 0 ||
        (age >= REMEMBER_MS && (age - REMEMBER_MS) >> TLO_AGE_SHIFT > value[TLO_AGE]) ||
        (intent->state == TILLONCE_FAILED &&
         core->next_id - intent->id > core->counters.refs_remembered);
    return slot == NULL && forgotten ? TILLONCE_ERR_NOT_FOUND : TILLONCE_OK;
}

tillonce_error tillonce_core_get(tillonce_core *core, uint32_t id, tillonce_intent *intent) {
    return tlo_describe(core, tlo_search_id(core, id), intent);
}

tillonce_error tillonce_core_find(tillonce_core *core, const char *ref, const char *key,
                                  tillonce_intent *intent) {
    if (tlo_length(ref) == 0 || !tlo_is_text(ref, TILLONCE_REF_MAX)) {
        return TILLONCE_ERR_BAD_REF;
    }
    return tillonce_core_get(core, tlo_search_ref(core, ref, key), intent);
}

tillonce_error tillonce_core_next(tillonce_core *core, uint32_t *cursor, tillonce_intent *intent) {
    uint32_t id = 0;
    while (id == 0 && *cursor < (size_t)(core->slots_end - core->slots)) {
        id = core->slots[(*cursor)++].id;
    }
    return tillonce_core_get(core, id, intent);
}

tillonce_error tillonce_core_next_change(tillonce_core *core, tillonce_intent *intent) {
    uint32_t id = 0;
    while (id == 0 && core->changes != 0) {
        tlo_slot *slot = core->change_cursor;
        if (slot->changed) {
            slot->changed = false;
            core->changes--;
            id = slot->id;
        } else {
            core->change_cursor = tlo_slot_after(core, slot);
        }
    }
    return tillonce_core_get(core, id, intent);
}
