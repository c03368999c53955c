// What the application can say about an intent, or about the link.
#include "clock.h"
#include "ledger.h"
#include "pace.h"
#include "text.h"

// Finds a live intent to change. For one that is acknowledged, the result is `if_finished`.
static tlo_slot *slot_to_change(tillonce_core *core, uint32_t id, tillonce_error if_finished,
                                tillonce_error *error) {
    *error = tlo_ledger_writable(core);
    if (*error != TILLONCE_OK) {
        return NULL;
    }
    *error = id - 1 < core->next_id - 1 ? if_finished : TILLONCE_ERR_NOT_FOUND;
    return tlo_slot_find(core, id);
}

static tillonce_error record_change(tillonce_core *core, tlo_slot *slot, const char *note) {
    tlo_status_write(core, slot, NULL, note);
    return tillonce_core_commit(core);
}

tillonce_error tillonce_core_cancel(tillonce_core *core, uint32_t id) {
    tillonce_error error;
    tlo_slot *slot = slot_to_change(core, id, TILLONCE_OK, &error);
    if (slot == NULL || slot->state >= TILLONCE_SUCCEEDED) {
        return error;
    }
    if (slot->endpoint != core->endpoint) {
        return TILLONCE_ERR_OTHER_ENDPOINT;
    }
    tlo_pace_favour(core, slot);
    if (tlo_has(slot, TLO_CANCEL)) {
        return TILLONCE_OK;
    }
    slot->flags |= TLO_CANCEL;
    if (!tlo_has(slot, TLO_SENT) && (core->offline || !tlo_has(slot, TLO_DOUBT))) {
        tlo_conclude(core, slot, TILLONCE_FAILED, TILLONCE_REASON_CANCELLED, NULL);
        return tillonce_core_commit(core);
    }
    return record_change(core, slot, NULL);
}

tillonce_error tillonce_core_acknowledge(tillonce_core *core, uint32_t id,
                                         tillonce_durability durability) {
    tillonce_error error;
    const tlo_slot *slot = slot_to_change(core, id, TILLONCE_OK, &error);
    if (slot != NULL) {
        if (!tlo_is_settled(slot->state)) {
            return TILLONCE_ERR_NOT_SETTLED;
        }
        if (!tlo_journal_make_room(core, 16, true)) {
            tlo_fail(core, TILLONCE_ERR_FULL);
        }
        tlo_record record;
        tlo_record_init(&record, TLO_ACKNOWLEDGED);
        record.value[TLO_ID] = id;
        tlo_ledger_write(core, &record);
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
    tillonce_error error;
    tlo_slot *slot = slot_to_change(core, id, TILLONCE_ERR_NOT_IN_REVIEW, &error);
    if (slot == NULL || slot->state != TILLONCE_REVIEW) {
        return error;
    }
    // Its reference is remembered from now, however long the review has taken.
    tlo_clock_advance(core, now);
    tlo_clear(slot, TLO_DATED);
    tlo_date(core, slot);
    tlo_slot_show(core, slot, as, TILLONCE_REASON_RESOLVED);
    core->settled = true;
    return record_change(core, slot, note);
}

tillonce_error tillonce_core_begin_fulfilment(tillonce_core *core, uint32_t id) {
    tillonce_error error;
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
    return record_change(core, slot, NULL);
}

void tillonce_core_check_now(tillonce_core *core, uint32_t id) {
    tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        tlo_pace_favour(core, slot);
    }
}

void tillonce_core_network_is_back(tillonce_core *core) {
    tlo_pace_reopen(core);
    core->offline = false;
    for (uint32_t i = 0; i < core->slots_used; i++) {
        tlo_slot *slot = &core->slots[i];
        slot->tries = 0;
        slot->next_try = core->now;
        slot->wake = core->now;
    }
}

void tillonce_core_credentials_ready(tillonce_core *core) {
    tlo_pace_refill(core);
    core->credentials++;
    for (uint32_t i = 0; i < core->slots_used; i++) {
        tlo_clear(&core->slots[i], TLO_PAUSED);
        core->slots[i].wake = core->now;
    }
}
