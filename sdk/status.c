// Writes an intent's status record, which replaces the one before it.
#include <string.h>

#include "journal.h"
#include "ledger.h"
#include "pace.h"
#include "text.h"

// All that a status holds besides its answer and its note.
#define STATUS_BYTES (TLO_VERDICT_BYTES - TILLONCE_NOTE_MAX)

void tlo_status_write(tlo_slot *slot, const tillonce_exchange *answer) {
    tillonce_core *core = slot->core;
    const char *note = core->note;
    core->note = NULL;
    uint32_t kept = answer != NULL ? tlo_min(answer->body_size, core->counters.request_max) : 0;
    uint32_t size = STATUS_BYTES + kept;
    if (answer == NULL && slot->status_at != 0) {
        tlo_journal_flush(core); // as loading the old status would, after the room was measured
        size = slot->status_size + 16 + (uint32_t)tlo_length(note);
    }
    // Only the room for a verdict is held. A longer answer is kept when there is room to spare.
    uint32_t growth = size - tlo_min(size, slot->status_size);
    bool roomy = size > TLO_VERDICT_BYTES && size <= core->config->limits.record_bytes &&
                 (answer == NULL || tlo_ledger_affords(core, growth)) &&
                 (answer != NULL || slot->status_size > TLO_VERDICT_BYTES || note != NULL) &&
                 tlo_journal_make_room(core, size, false);
    size = roomy ? size : tlo_min(size, TLO_VERDICT_BYTES);
    if (!tlo_journal_make_room(core, size, true)) {
        tlo_fail(core, TILLONCE_ERR_FULL);
        return;
    }

    tlo_record *record = tlo_journal_load(core, answer == NULL ? slot->status_at : 0);
    uint32_t *value = record->value;
    record->type = TLO_STATUS;
    value[TLO_ID] = slot->id;
    if (answer != NULL) {
        kept = size - STATUS_BYTES;
        tlo_clear(slot, TLO_CUT);
        slot->flags |= answer->cut || kept < answer->body_size ? TLO_CUT : 0U;
        memcpy(core->work, answer->body, kept);
        tlo_secret_seal(record, kept);
        tlo_record_set_text(record, TLO_NAME, answer->provider_id);
        value[TLO_HTTP_STATUS] = answer->http_status;
        value[TLO_APPROVED] = (uint32_t)answer->approved;
        value[TLO_APPROVED_HIGH] = (uint32_t)(answer->approved >> 32);
    }
    if (note != NULL) {
        tlo_record_set_text(record, TLO_LABEL, note);
    }
    if (!roomy &&
        value[TLO_SECRET] + value[TLO_LABEL] > TILLONCE_NOTE_MAX + TILLONCE_SEAL_OVERHEAD) {
        value[TLO_SECRET] = 0;
        slot->flags |= TLO_CUT;
    }
    value[TLO_STATE] = slot->state + slot->reason * 8U;
    value[TLO_ATTEMPTS] = slot->attempts;
    value[TLO_FLAGS] = slot->flags;
    value[TLO_FIRST_SENT] = tlo_is_settled(slot->state) ? 0 : slot->first_sent;
    value[TLO_AGE] = tlo_max(value[TLO_AGE], (core->now - slot->born_late) >> TLO_AGE_SHIFT);
    tlo_ledger_write(record);
    if (answer != NULL) {
        core->checkout_size = slot->intent_size + size;
    }
    tlo_link_save(core);
}

void tlo_conclude(tlo_slot *slot, unsigned reason, const tillonce_exchange *answer) {
    slot->core->settled = true;
    tlo_clear(slot, TLO_PARKED);
    tlo_slot_show(slot,
                  reason < TILLONCE_REASON_DECLINED       ? TILLONCE_SUCCEEDED
                  : reason < TILLONCE_REASON_UNRECOGNISED ? TILLONCE_FAILED
                                                          : TILLONCE_REVIEW,
                  reason);
    tlo_status_write(slot, answer);
}

void tlo_retention_save(const tlo_slot *slot) {
    tlo_record *record = tlo_intent_reload(slot, 8);
    if (record != NULL) {
        record->value[TLO_KEY_TTL] = slot->key_ttl + 1;
        tlo_ledger_write(record);
    }
}

// An intent record alone means "may have been sent". This writes down that it was not.
void tlo_park(tlo_slot *slot) {
    if (!slot->sent && !tlo_has(slot, TLO_PARKED)) {
        slot->flags |= TLO_PARKED;
        tlo_status_write(slot, NULL);
    }
}
