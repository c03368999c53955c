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
    *link = core->free_slot != 0 ? core->free_slot : (uint32_t)(++core->slots_end - core->slots);
    tlo_slot *slot = &core->slots[*link - 1];
    core->free_slot = slot->chain;
    slot->chain = 0;
    slot->core = core;
    slot->id = id;
    slot->born = core->now;
    slot->born_late = core->now;
    slot->next_try = core->now;
    slot->last_lost = core->now;
    tlo_slot_touch(slot);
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
    core->changes -= slot->changed;
    core->parked -= slot->counted;
    *link = slot->chain;
    memset(slot, 0, offsetof(tlo_slot, bucket));
    slot->chain = core->free_slot;
    core->free_slot = index;
}

tlo_slot *tlo_slot_after(const tillonce_core *core, tlo_slot *slot) {
    return slot + 1 < core->slots_end ? slot + 1 : core->slots;
}

void tlo_slot_touch(tlo_slot *slot) {
    tillonce_core *core = slot->core;
    core->changes += !slot->changed;
    slot->changed = true;
    slot->wake = core->now;
}

void tlo_slot_show(tlo_slot *slot, unsigned state, unsigned reason) {
    if (slot->state != state || slot->reason != reason) {
        slot->state = (uint8_t)state;
        slot->reason = (uint8_t)reason;
        tlo_slot_touch(slot);
    }
}

bool tlo_slot_is_open(const tlo_slot *slot) {
    return slot->id != 0 && slot->state < TILLONCE_SUCCEEDED &&
           slot->endpoint == slot->core->endpoint;
}
