// Changes the state that slots show, and goes through them for the application.
#include "ledger.h"

void tlo_slot_touch(tlo_slot *slot) {
    tillonce_core *core = slot->core;
    slot->wake = core->now;
    if (!slot->changed) {
        slot->changed = true;
        core->changes++;
    }
}

void tlo_slot_show(tlo_slot *slot, unsigned state, unsigned reason) {
    if (slot->state != state || slot->reason != reason) {
        slot->state = (uint8_t)state;
        slot->reason = (uint8_t)reason;
        tlo_slot_touch(slot);
    }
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

bool tlo_slot_is_open(const tlo_slot *slot) {
    return slot->id != 0 && slot->state < TILLONCE_SUCCEEDED &&
           slot->endpoint == slot->core->endpoint;
}

tillonce_error tillonce_core_next(tillonce_core *core, uint32_t *cursor, tillonce_intent *intent) {
    uint32_t id = 0;
    while (id == 0 && *cursor < core->config->limits.intents &&
           &core->slots[*cursor] < core->slots_end) {
        id = core->slots[(*cursor)++].id;
    }
    return tillonce_core_get(core, id, intent);
}

tillonce_error tillonce_core_next_change(tillonce_core *core, tillonce_intent *intent) {
    uint32_t id = 0;
    if (core->changes != 0) {
        core->changes--;
        tlo_slot *slot = core->change_cursor;
        while (!slot->changed) {
            slot = tlo_slot_after(core, slot);
        }
        core->change_cursor = slot;
        slot->changed = false;
        id = slot->id;
    }
    return tillonce_core_get(core, id, intent);
}
