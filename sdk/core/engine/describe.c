// Shows intents to the application, from their records and, while they live, their slots.
#include <string.h>

#include "../journal/journal.h"
#include "../ledger/ledger.h"
#include "../text/text.h"
#include "../text/utf8.h"
#include "clock.h"

#define REMEMBER_MS (72U * 60 * 60 * 1000)

void tlo_describe_request(const tlo_record *record, tillonce_intent *intent) {
    const uint32_t *value = record->value;
    memset(intent, 0, sizeof *intent);
    const tillonce_core *core = record->core;
    uint32_t traits = value[TLO_TRAITS];
    intent->amount = tlo_join64(value[TLO_AMOUNT], value[TLO_AMOUNT_HIGH]);
    intent->id = value[TLO_ID];
    intent->parent = value[TLO_PARENT];
    if ((traits & TLO_WALL_IS_FLOOR) == 0) {
        intent->created_at = value[TLO_WALL];
    }
    intent->kind = (tillonce_kind)(traits & TLO_KIND_MASK);
    intent->forwarded = (traits & TLO_FORWARDED) != 0;
    intent->moved = (traits & TLO_MOVED) != 0;
    intent->other_endpoint = (value[TLO_ENDPOINT_HASH] ^ core->home) != core->endpoint;
    uint32_t currency = value[TLO_CURRENCY];
    intent->currency[0] = (char)currency;
    intent->currency[1] = (char)(currency >> 8U);
    intent->currency[2] = (char)(currency >> 16U);
    tlo_format_key((const uint8_t *)record->text[TLO_NAME], intent->key);
    if (value[TLO_LABEL] != 0) {
        memcpy(intent->tag, record->text[TLO_LABEL], tlo_min(value[TLO_LABEL], TILLONCE_TAG_MAX));
    }
    memcpy(intent->ref, record->text[TLO_NAME] + TLO_KEY_BYTES,
           tlo_min(value[TLO_NAME] - TLO_KEY_BYTES, TILLONCE_REF_MAX));
    const tlo_slot *slot = tlo_slot_find(record->core, intent->id);
    if (slot == NULL) {
        intent->acknowledged = true;
        return;
    }
    intent->state = (tillonce_state)slot->state;
    intent->reason = (tillonce_reason)slot->reason;
    intent->attempts = slot->attempts;
}

static void describe_status(const tlo_record *record, tillonce_intent *intent) {
    const uint32_t *value = record->value;
    uint32_t flags = value[TLO_FLAGS];
    intent->approved_amount = tlo_join64(value[TLO_APPROVED], value[TLO_APPROVED_HIGH]);
    intent->http_status = value[TLO_HTTP_STATUS];
    intent->cancel_requested = (flags & TLO_CANCEL) != 0;
    intent->fulfilment_begun = (flags & TLO_FULFILLING) != 0;
    intent->response_cut = (flags & TLO_CUT) != 0;
    memcpy(intent->provider_id, record->text[TLO_NAME],
           tlo_min(value[TLO_NAME], TILLONCE_PROVIDER_ID_MAX));
}

// Whether the store may still speak of a finished intent, given its verdict and its age.
static bool is_remembered(const tillonce_core *core, const tlo_record *verdict,
                          const tillonce_intent *intent, uint32_t age) {
    // An old failure is not left to linger, as a later attempt that succeeded may be gone already.
    if (verdict->type == 0 ||
        (intent->state == TILLONCE_FAILED && !tlo_is_recent(core, intent->id))) {
        return false;
    }
    // The 72 hours count from the verdict, and are rounded up to its units.
    return age >> TLO_AGE_SHIFT <= verdict->value[TLO_AGE] + (REMEMBER_MS >> TLO_AGE_SHIFT) + 1;
}

// What the store still holds is filled in, even if it is too old to count as found.
static tillonce_error describe(tillonce_core *core, const uint32_t place[TLO_HALVES],
                               tillonce_intent *intent) {
    const tlo_record *record = tlo_journal_load(core, place[TLO_INTENT_HALF]);
    if (record->type == 0) {
        return TILLONCE_ERR_NOT_FOUND;
    }
    tlo_describe_request(record, intent);
    tlo_age age;
    tlo_age_of(record, &age);
    record = tlo_journal_load(core, place[TLO_STATUS_HALF]);
    describe_status(record, intent);
    if (!intent->acknowledged) {
        return TILLONCE_OK;
    }
    intent->attempts = record->value[TLO_ATTEMPTS];
    uint32_t state = record->value[TLO_STATE];
    intent->state = (tillonce_state)(state % 8);
    intent->reason = (tillonce_reason)(state / 8);
    return is_remembered(core, record, intent, age.least) ? TILLONCE_OK : TILLONCE_ERR_NOT_FOUND;
}

tillonce_error tillonce_core_get(tillonce_core *core, uint32_t id, tillonce_intent *intent) {
    tillonce_error error = describe(core, tlo_locate(core, id), intent);
    return core->error != TILLONCE_OK ? tlo_error(core) : error;
}

tillonce_error tillonce_core_history(tillonce_core *core, uint32_t *scratch, size_t scratch_count,
                                     tillonce_intent *intent, void (*visit)(void *context),
                                     void *context) {
    uint32_t remembered = core->counters.refs_remembered;
    uint32_t oldest = core->next_id > remembered ? core->next_id - remembered : 1;
    tlo_id_search batch = {TLO_INTENT, oldest, scratch_count / TLO_HALVES, scratch};
    if (batch.count == 0) {
        return TILLONCE_ERR_MEMORY;
    }
    for (size_t i = batch.count; batch.first < core->next_id; batch.first++, i++) {
        if (i == batch.count) {
            i = 0;
            tlo_search_ids(core, &batch);
        }
        if (describe(core, &batch.places[i * TLO_HALVES], intent) == TILLONCE_OK &&
            intent->acknowledged) {
            visit(context);
        }
    }
    return tlo_error(core);
}

tillonce_error tillonce_core_find(tillonce_core *core, const char *ref, const char *key,
                                  tillonce_intent *intent) {
    if (ref == NULL || ref[0] == '\0' || !tlo_is_text(ref, TILLONCE_REF_MAX)) {
        return TILLONCE_ERR_BAD_REF;
    }
    return tillonce_core_get(core, tlo_search_ref(core, ref, key), intent);
}
