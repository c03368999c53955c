// Writes an intent's status record, which replaces the one before it.
#include <string.h>

#include "../engine/pace.h"
#include "../journal/journal.h"
#include "../text/text.h"
#include "ledger.h"

// All that a status holds besides its answer and its note.
#define STATUS_BYTES (TLO_VERDICT_BYTES - TILLONCE_NOTE_MAX)
// The most by which its numbers lengthen when it is written again.
#define NUMBERS_GROWTH 16U

// The room that the status gets. Only that for a verdict is held: a longer answer is kept when
// there is room to spare.
TLO_APART static uint32_t choose_size(const tlo_slot *slot, const tillonce_exchange *answer) {
    tillonce_core *core = slot->core;
    uint32_t size = STATUS_BYTES;
    if (answer != NULL) {
        size += tlo_min(answer->body_size, core->counters.request_max);
        if (size <= TLO_VERDICT_BYTES) {
            return size;
        }
        if (!tlo_ledger_affords(core, size - slot->status_size)) {
            return TLO_VERDICT_BYTES;
        }
    } else {
        if (slot->status_at == 0) {
            return size;
        }
        tlo_journal_flush(core); // as loading the old status would, after the room was measured
        size = (uint32_t)tlo_length(core->note);
        size += slot->status_size;
        if (size <= TLO_VERDICT_BYTES) {
            return size;
        }
        size += NUMBERS_GROWTH;
    }
    return size <= core->config->limits.record_bytes && tlo_journal_make_room(core, size, false)
               ? size
               : TLO_VERDICT_BYTES;
}

// Puts the slot's state into the status at this offset, or into a blank one for 0.
static tlo_record *status_begin(const tlo_slot *slot, uint32_t at) {
    tlo_record *record = tlo_journal_load(slot->core, at);
    uint32_t *value = record->value;
    record->type = TLO_STATUS;
    value[TLO_ID] = slot->id;
    value[TLO_FIRST_SENT] = tlo_is_settled(slot->state) ? 0 : slot->first_sent;
    value[TLO_STATE] = slot->state + slot->reason * 8U;
    value[TLO_ATTEMPTS] = slot->attempts;
    value[TLO_FLAGS] = slot->flags;
    uint32_t age = (slot->core->now - slot->born_late) >> TLO_AGE_SHIFT;
    value[TLO_AGE] = tlo_max(value[TLO_AGE], age);
    return record;
}

static void keep_answer(tlo_record *record, const tillonce_exchange *answer, uint32_t kept) {
    uint32_t *value = record->value;
    value[TLO_HTTP_STATUS] = answer->http_status;
    value[TLO_APPROVED] = (uint32_t)answer->approved;
    value[TLO_APPROVED_HIGH] = (uint32_t)(answer->approved >> 32);
    uint32_t flags = value[TLO_FLAGS] & ~(uint32_t)TLO_CUT;
    if (answer->cut || kept < answer->body_size) {
        flags |= TLO_CUT;
    }
    value[TLO_FLAGS] = flags;
    tlo_record_set_text(record, TLO_NAME, answer->provider_id);
    memcpy(record->core->work, answer->body, kept);
    tlo_secret_seal(record, kept);
}

// Adds the note, and drops the old answer if the room is too small for both.
static void keep_old_answer(tlo_record *record, uint32_t size) {
    tillonce_core *core = record->core;
    uint32_t *value = record->value;
    const char *note = core->note;
    if (note != NULL) {
        core->note = NULL;
        tlo_record_set_text(record, TLO_LABEL, note);
    }
    if (size <= TLO_VERDICT_BYTES &&
        value[TLO_SECRET] + value[TLO_LABEL] > TILLONCE_NOTE_MAX + TILLONCE_SEAL_OVERHEAD) {
        value[TLO_SECRET] = 0;
        value[TLO_FLAGS] |= TLO_CUT;
    }
}

void tlo_status_write(tlo_slot *slot, const tillonce_exchange *answer) {
    uint32_t size = choose_size(slot, answer);
    tlo_journal_make_room(slot->core, size, true);
    uint32_t old_at = slot->status_at;
    if (answer != NULL) {
        old_at = 0;
        slot->core->checkout_size = slot->intent_size + size;
    }
    tlo_record *record = status_begin(slot, old_at);
    if (answer != NULL) {
        keep_answer(record, answer, size - STATUS_BYTES);
    } else {
        keep_old_answer(record, size);
    }
    tlo_ledger_write(record);
    tlo_link_save(record->core);
}

void tlo_status_mark(tlo_slot *slot, unsigned flag) {
    unsigned missing = flag & ~(unsigned)slot->flags;
    if (missing != 0) {
        slot->flags += (uint8_t)missing;
        tlo_status_write(slot, NULL);
    }
}

// An intent record alone means "may have been sent". This writes down that it was not.
void tlo_park(tlo_slot *slot) {
    if (!slot->sent) {
        tlo_status_mark(slot, TLO_PARKED);
    }
}
