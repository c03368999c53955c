// What the application can say about an intent, or about the network.
#include "../text/utf8.h"
#include "slots.h"
#include "timing.h"

// Whether the store may be changed, and has ever had this intent. If so and it has no slot, it is
// acknowledged.
static tillonce_error find_to_change(const tillonce_core *core, uint32_t id, tlo_slot **slot) {
    *slot = tlo_slot_find(core, id);
    tillonce_error error = tlo_core_writable(core);
    if (error == TILLONCE_OK && (id == 0 || id >= core->ledger.next_id)) {
        return TILLONCE_ERR_NOT_FOUND;
    }
    return error;
}

tillonce_error tillonce_core_cancel(tillonce_core *core, uint32_t id) {
    tlo_slot *slot;
    tillonce_error error = find_to_change(core, id, &slot);
    if (error != TILLONCE_OK || slot == NULL || tillonce_is_over(slot->facts.status.state)) {
        return error;
    }
    if (slot->entry->endpoint != core->ledger.endpoint) {
        return TILLONCE_ERR_OTHER_ENDPOINT;
    }
    tlo_slot_favour(core, slot);
    tlo_slot_adopt(core, slot, tlo_on_cancel(&slot->facts, core->pace.offline));
    return tlo_core_commit(core);
}

tillonce_error tillonce_core_acknowledge(tillonce_core *core, uint32_t id,
                                         tillonce_durability durability) {
    tlo_slot *slot;
    tillonce_error error = find_to_change(core, id, &slot);
    if (error != TILLONCE_OK) {
        return error;
    }
    if (slot != NULL) {
        if (!tlo_is_settled(slot->facts.status.state)) {
            return TILLONCE_ERR_NOT_SETTLED;
        }
        tlo_ledger_acknowledge(&core->ledger, slot->entry);
        if (tlo_core_error(core) == TILLONCE_OK) {
            tlo_slot_release(core, slot);
        }
    }
    return durability == TILLONCE_SYNC ? tlo_core_commit(core) : tlo_core_error(core);
}

tillonce_error tillonce_core_begin_fulfilment(tillonce_core *core, uint32_t id) {
    tlo_slot *slot;
    tillonce_error error = find_to_change(core, id, &slot);
    if (error != TILLONCE_OK) {
        return error;
    }
    if (slot == NULL) {
        return TILLONCE_ERR_ACKNOWLEDGED;
    }
    if (slot->facts.status.state != TILLONCE_SUCCEEDED) {
        return TILLONCE_ERR_NOT_SUCCEEDED;
    }
    if (slot->facts.status.fulfilling) {
        return TILLONCE_ERR_ALREADY_BEGUN;
    }
    tlo_slot_adopt(core, slot, tlo_on_fulfilment(&slot->facts));
    return tlo_core_commit(core);
}

tillonce_error tillonce_core_resolve(tillonce_core *core, const tillonce_time *now, uint32_t id,
                                     tillonce_state as, const char *note) {
    tlo_timing_advance(core, now);
    if (!tlo_is_settled(as)) {
        return TILLONCE_ERR_NOT_SETTLED;
    }
    if (note == NULL || note[0] == '\0' || !tlo_is_text(note, TILLONCE_NOTE_MAX)) {
        return TILLONCE_ERR_BAD_NOTE;
    }
    tlo_slot *slot;
    tillonce_error error = find_to_change(core, id, &slot);
    if (error != TILLONCE_OK) {
        return error;
    }
    if (slot == NULL || slot->facts.status.state != TILLONCE_REVIEW) {
        return TILLONCE_ERR_NOT_IN_REVIEW;
    }
    // Its reference is remembered from now, however long the review has taken.
    tlo_slot_date(core, slot, false);
    tlo_change change = tlo_on_verdict(&slot->facts, (tlo_verdict){as, TILLONCE_REASON_RESOLVED});
    tlo_slot_adopt_with(core, slot, &change, NULL, note);
    return tlo_core_commit(core);
}

void tillonce_core_check_now(tillonce_core *core, uint32_t id) {
    tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        tlo_slot_favour(core, slot);
    }
}

void tillonce_core_network_is_back(tillonce_core *core) {
    tlo_pace_network_is_back(&core->pace);
    for (tlo_slot *slot = core->slots; slot < tlo_slots_end(core); slot++) {
        if (slot->entry != NULL) {
            tlo_slot_adopt(core, slot, tlo_on_hurry(&slot->facts));
        }
    }
}

void tillonce_core_credentials_ready(tillonce_core *core) {
    core->credentials_renewals++;
    tlo_pace_refill(&core->pace);
    for (tlo_slot *slot = core->slots; slot < tlo_slots_end(core); slot++) {
        if (slot->entry != NULL) {
            tlo_slot_adopt(core, slot, tlo_on_fresh_credentials(&slot->facts));
            slot->wake_at = core->clock.now;
        }
    }
}
