// Writes an intent's status record, which replaces the one before it.
#include <string.h>

#include "journal.h"
#include "ledger.h"
#include "pace.h"
#include "text.h"

// All that a status holds besides its answer and its note.
#define STATUS_BYTES (TLO_VERDICT_BYTES - TILLONCE_NOTE_MAX)

void tlo_status_write(tillonce_core *core, tlo_slot *slot, const tlo_answer *answer,
                      const char *note) {
    uint32_t kept = answer != NULL ? tlo_min(answer->size, core->counters.request_max) : 0;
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

    tlo_record record;
    tlo_record_init(&record, TLO_STATUS);
    uint32_t *value = record.value;
    value[TLO_ID] = slot->id;
    if (answer != NULL) {
        const tillonce_exchange *exchange = answer->exchange;
        kept = size - STATUS_BYTES;
        tlo_clear(slot, TLO_CUT);
        slot->flags |= answer->cut || kept < answer->size ? TLO_CUT : 0U;
        memcpy(core->work, answer->body, kept);
        tlo_secret_seal(core, &record, kept);
        tlo_record_set_text(&record, TLO_NAME, exchange->provider_id);
        value[TLO_HTTP_STATUS] = answer->http_status;
        value[TLO_APPROVED] = (uint32_t)exchange->approved;
        value[TLO_APPROVED_HIGH] = (uint32_t)(exchange->approved >> 32);
    } else if (slot->status_at != 0 && !tlo_journal_load(core, slot->status_at, &record)) {
        return;
    }
    if (note != NULL) {
        tlo_record_set_text(&record, TLO_LABEL, note);
    }
    if (!roomy &&
        value[TLO_SECRET] + value[TLO_LABEL] > TILLONCE_NOTE_MAX + TILLONCE_SEAL_OVERHEAD) {
        value[TLO_SECRET] = 0;
        slot->flags |= TLO_CUT;
    }
    value[TLO_STATE] = slot->state + slot->reason * 8U;
    value[TLO_ATTEMPTS] = slot->attempts;
    value[TLO_FLAGS] = slot->flags & TLO_JOURNALLED_FLAGS;
    value[TLO_FIRST_SENT] = tlo_is_settled(slot->state) ? 0 : slot->first_sent;
    value[TLO_AGE] = tlo_max(value[TLO_AGE], (core->now - slot->born_late) >> TLO_AGE_SHIFT);
    tlo_ledger_write(core, &record);
    if (answer != NULL) {
        core->checkout_size = slot->intent_size + size;
    }
    tlo_link_save(core);
}

void tlo_conclude(tillonce_core *core, tlo_slot *slot, unsigned state, unsigned reason,
                  const tlo_answer *answer) {
    tlo_clear(slot, TLO_PARKED);
    tlo_slot_show(core, slot, state, reason);
    tlo_status_write(core, slot, answer, NULL);
    core->settled = true;
}

void tlo_retention_save(tillonce_core *core, const tlo_slot *slot) {
    tlo_record record;
    if (tlo_intent_reload(core, slot, 8, &record)) {
        record.value[TLO_KEY_TTL] = slot->key_ttl + 1;
        tlo_ledger_write(core, &record);
    }
}

// An intent record alone means "may have been sent". This writes down that it was not.
void tlo_park(tillonce_core *core, tlo_slot *slot) {
    if (!tlo_has(slot, TLO_SENT | TLO_PARKED)) {
        slot->flags |= TLO_PARKED;
        tlo_status_write(core, slot, NULL, NULL);
    }
}
