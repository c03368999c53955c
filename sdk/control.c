// What the application can say about an intent, or about the link.
#include "clock.h"
#include "ledger.h"
#include "pace.h"
#include "text.h"

// Finds a live intent to change. For one that is acknowledged, the result is `if_finished`.
static tlo_slot *slot_to_change(tillonce_core *core, uint32_t id, tillonce_error if_finished,
                                unsigned *error) {
    *error = tlo_ledger_writable(core);
    if (*error != TILLONCE_OK) {
        return NULL;
    }
    *error = id - 1 < core->next_id - 1 ? if_finished : TILLONCE_ERR_NOT_FOUND;
    return tlo_slot_find(core, id);
}

static tillonce_error record_change(tlo_slot *slot) {
    tlo_status_write(slot, NULL);
    return tillonce_core_commit(slot->core);
}

tillonce_error tillonce_core_cancel(tillonce_core *core, uint32_t id) {
    unsigned error;
    tlo_slot *slot = slot_to_change(core, id, TILLONCE_OK, &error);
    if (slot == NULL || slot->state >= TILLONCE_SUCCEEDED) {
        return error;
    }
    if (slot->endpoint != core->endpoint) {
        return TILLONCE_ERR_OTHER_ENDPOINT;
    }
    tlo_pace_favour(slot);
    if (tlo_has(slot, TLO_CANCEL)) {
        return TILLONCE_OK;
    }
    slot->flags |= TLO_CANCEL;
    if (!slot->sent && (core->offline || !slot->doubt)) {
        tlo_conclude(slot, TILLONCE_REASON_CANCELLED, NULL);
        return tillonce_core_commit(core);
    }
    return record_change(slot);
}

tillonce_error tillonce_core_acknowledge(tillonce_core *core, uint32_t id,
                                         tillonce_durability durability) {
    unsigned error;
    const tlo_slot *slot = slot_to_change(core, id, TILLONCE_OK, &error);
    if (slot != NULL) {
        if (!tlo_is_settled(slot->state)) {
            return TILLONCE_ERR_NOT_SETTLED;
        }
        if (!tlo_journal_make_room(core, 16, true)) {
            tlo_fail(core, TILLONCE_ERR_FULL);
        }
        tlo_ledger_write(tlo_record_begin(core, TLO_ACKNOWLEDGED, id));
        error = tlo_error(core);
    }
    return error == TILLONCE_OK && durability == TILLONCE_SYNC ? tillonce_core_commit(core) : error;
}

tillonce_error tillonce_core_resolve(tillonce_core *core, const tillonce_time *now, uint32_t id,
                                     tillonce_state as, const char *note) {
    if (!tlo_is_settled(as)) {
        return TILLONCE_ERR_NOT_SETTLED;
    }
    if (tlo_length(note) == 0 || !tlo_is_text(note, TILLONCE_NOTE_MAX)) {
        return TILLONCE_ERR_BAD_NOTE;
    }
    unsigned error;
    tlo_slot *slot = slot_to_change(core, id, TILLONCE_ERR_NOT_IN_REVIEW, &error);
    if (slot == NULL || slot->state != TILLONCE_REVIEW) {
        return error;
    }
    // Its reference is remembered from now, however long the review has taken.
    tlo_clock_advance(core, now);
    slot->dated = false;
    tlo_date(slot);
    tlo_slot_show(slot, as, TILLONCE_REASON_RESOLVED);
    core->settled = true;
    core->note = note;
    return record_change(slot);
}

tillonce_error tillonce_core_begin_fulfilment(tillonce_core *core, uint32_t id) {
    unsigned error;
    tlo_slot *slot = slot_to_change(core, id, TILLONCE_ERR_ACKNOWLEDGED, &error);
    if (slot == NULL) {
        return error;
    }
    if (slot->state != TILLONCE_SUCCEEDED) {
        return TILLONCE_ERR_NOT_SUCCEEDED;
    }
    if (tlo_has(slot, TLO_FULFILLING)) {
        return TILLONCE_ERR_ALREADY_BEGUN;
    }
    slot->flags |= TLO_FULFILLING;
    return record_change(slot);
}

void tillonce_core_check_now(tillonce_core *core, uint32_t id) {
    tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        tlo_pace_favour(slot);
    }
}

void tillonce_core_credentials_ready(tillonce_core *core) {
    core->credentials++;
    for (tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        slot->paused = false;
        slot->wake = core->now;
    }
    tlo_pace_refill(core);
}
