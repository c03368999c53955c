// What the application can say about an intent, or about the link.
#include "../ledger/ledger.h"
#include "../text/text.h"
#include "../text/utf8.h"
#include "clock.h"
#include "pace.h"

// Whether the store may be changed, and has ever had this intent. If so and it has no slot, it is
// acknowledged.
static tillonce_error check_change(const tillonce_core *core, uint32_t id) {
    bool known = id - 1 < core->next_id - 1;
    tillonce_error error = tlo_ledger_writable(core);
    return error != TILLONCE_OK || known ? error : TILLONCE_ERR_NOT_FOUND;
}

tillonce_error tillonce_core_cancel(tillonce_core *core, uint32_t id) {
    tillonce_error error = check_change(core, id);
    tlo_slot *slot = tlo_slot_find(core, id);
    if (error != TILLONCE_OK || slot == NULL || slot->state >= TILLONCE_SUCCEEDED) {
        return error;
    }
    if (slot->endpoint != core->endpoint) {
        return TILLONCE_ERR_OTHER_ENDPOINT;
    }
    tlo_pace_favour(slot);
    if ((core->offline || !slot->doubt) && !slot->sent) {
        slot->flags |= TLO_CANCEL;
        tlo_conclude(slot, TILLONCE_REASON_CANCELLED, NULL);
    } else {
        tlo_status_mark(slot, TLO_CANCEL);
    }
    return tillonce_core_commit(core);
}

tillonce_error tillonce_core_acknowledge(tillonce_core *core, uint32_t id,
                                         tillonce_durability durability) {
    tillonce_error error = check_change(core, id);
    if (error != TILLONCE_OK) {
        return error;
    }
    const tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        if (!tlo_is_settled(slot->state)) {
            return TILLONCE_ERR_NOT_SETTLED;
        }
        tlo_journal_make_room(core, 16, true);
        tlo_ledger_write(tlo_record_begin(core, TLO_ACKNOWLEDGED, id));
    }
    return durability == TILLONCE_SYNC ? tillonce_core_commit(core) : tlo_error(core);
}

tillonce_error tillonce_core_begin_fulfilment(tillonce_core *core, uint32_t id) {
    tillonce_error error = check_change(core, id);
    if (error != TILLONCE_OK) {
        return error;
    }
    tlo_slot *slot = tlo_slot_find(core, id);
    if (slot == NULL) {
        return TILLONCE_ERR_ACKNOWLEDGED;
    }
    if (slot->state != TILLONCE_SUCCEEDED) {
        return TILLONCE_ERR_NOT_SUCCEEDED;
    }
    if (tlo_has(slot, TLO_FULFILLING)) {
        return TILLONCE_ERR_ALREADY_BEGUN;
    }
    tlo_status_mark(slot, TLO_FULFILLING);
    return tillonce_core_commit(core);
}

tillonce_error tillonce_core_resolve(tillonce_core *core, const tillonce_time *now, uint32_t id,
                                     tillonce_state as, const char *note) {
    tlo_clock_advance(core, now);
    if (!tlo_is_settled(as)) {
        return TILLONCE_ERR_NOT_SETTLED;
    }
    if (note == NULL || *note == '\0' || !tlo_is_text(note, TILLONCE_NOTE_MAX)) {
        return TILLONCE_ERR_BAD_NOTE;
    }
    tillonce_error error = check_change(core, id);
    if (error != TILLONCE_OK) {
        return error;
    }
    tlo_slot *slot = tlo_slot_find(core, id);
    if (slot == NULL || slot->state != TILLONCE_REVIEW) {
        return TILLONCE_ERR_NOT_IN_REVIEW;
    }
    // Its reference is remembered from now, however long the review has taken.
    slot->dated = false;
    tlo_date(slot);
    tlo_slot_show(slot, as, TILLONCE_REASON_RESOLVED);
    core->settled = true;
    core->note = note;
    tlo_status_write(slot, NULL);
    return tillonce_core_commit(core);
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
