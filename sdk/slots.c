#include <string.h>

#include "ledger.h"

// The link that points at the intent's slot, or the empty one at the end of its chain.
static uint32_t *link_to(const tillonce_core *core, uint32_t id) {
    uint32_t *link = &core->slots[id % core->config->limits.intents].bucket;
    while (*link != 0 && core->slots[*link - 1].id != id) {
        link = &core->slots[*link - 1].chain;
    }
    return link;
}

tlo_slot *tlo_slot_find(const tillonce_core *core, uint32_t id) {
    uint32_t index = *link_to(core, id);
    return index != 0 ? &core->slots[index - 1] : NULL;
}

tlo_slot *tlo_slot_claim(tillonce_core *core, uint32_t id) {
    uint32_t *link = link_to(core, id);
    if (*link != 0) {
        return &core->slots[*link - 1];
    }
    if (core->counters.live == core->config->limits.intents) {
        return NULL;
    }
    core->counters.live++;
    *link = core->free_slot != 0 ? core->free_slot : ++core->slots_used;
    tlo_slot *slot = &core->slots[*link - 1];
    core->free_slot = slot->chain;
    slot->chain = 0;
    slot->id = id;
    slot->born = core->now;
    slot->born_late = core->now;
    slot->next_try = core->now;
    slot->last_lost = core->now;
    tlo_slot_touch(core, slot);
    return slot;
}

void tlo_slot_release(tillonce_core *core, uint32_t id) {
    uint32_t *link = link_to(core, id);
    uint32_t index = *link;
    if (index == 0) {
        return;
    }
    tlo_slot *slot = &core->slots[index - 1];
    core->counters.live--;
    core->counters.bytes_used -= slot->intent_size + slot->status_size;
    core->changes -= tlo_has(slot, TLO_CHANGED);
    core->parked -= tlo_has(slot, TLO_COUNTED);
    *link = slot->chain;
    memset(slot, 0, offsetof(tlo_slot, bucket));
    slot->chain = core->free_slot;
    core->free_slot = index;
}

void tlo_slot_touch(tillonce_core *core, tlo_slot *slot) {
    core->changes += !tlo_has(slot, TLO_CHANGED);
    slot->flags |= TLO_CHANGED;
    slot->wake = core->now;
}

void tlo_slot_show(tillonce_core *core, tlo_slot *slot, unsigned state, unsigned reason) {
    if (slot->state != state || slot->reason != reason) {
        slot->state = (uint8_t)state;
        slot->reason = (uint8_t)reason;
        tlo_slot_touch(core, slot);
    }
}

bool tlo_slot_is_open(const tillonce_core *core, const tlo_slot *slot) {
    return slot != NULL && slot->id != 0 && slot->state < TILLONCE_SUCCEEDED &&
           slot->endpoint == core->endpoint;
}
