// Keeps the table of live intents in line with the journal.
#include "ledger.h"

#include <string.h>

#include "../engine/clock.h"
#include "../engine/pace.h"
#include "../journal/journal.h"

// The link that points at the intent's slot, or the empty one at the end of its chain.
static tlo_slot **link_to(const tillonce_core *core, uint32_t id) {
    tlo_slot **link = &core->slots[id % core->config->limits.intents].bucket;
    while (*link != NULL && (*link)->id != id) {
        link = &(*link)->chain;
    }
    return link;
}

tlo_slot *tlo_slot_find(const tillonce_core *core, uint32_t id) {
    return *link_to(core, id);
}

// Adds the slot to the core's totals, or takes it out with a sign of -1.
static void slot_count(const tlo_slot *slot, int sign) {
    tillonce_core *core = slot->core;
    core->counters.live += (uint32_t)sign;
    core->counters.bytes_used += (uint32_t)sign * (slot->intent_size + slot->status_size);
    core->parked += (uint32_t)sign * slot->counted;
}

// The intent's slot, made if need be; NULL if the table is full. It is left out of the totals, for
// the caller to change and count.
static tlo_slot *slot_claim(tillonce_core *core, uint32_t id) {
    tlo_slot **link = link_to(core, id);
    tlo_slot *slot = *link;
    if (slot != NULL) {
        slot_count(slot, -1);
        return slot;
    }
    if (core->counters.live == core->config->limits.intents) {
        return NULL;
    }
    slot = core->free_slot != NULL ? core->free_slot : core->slots_end++;
    *link = slot;
    core->free_slot = slot->chain;
    slot->chain = NULL;
    slot->core = core;
    slot->id = id;
    slot->born = core->now;
    slot->born_late = core->now;
    slot->next_try = core->now;
    slot->last_lost = core->now;
    tlo_slot_touch(slot);
    return slot;
}

static void slot_release(tillonce_core *core, uint32_t id) {
    tlo_slot **link = link_to(core, id);
    tlo_slot *slot = *link;
    if (slot == NULL) {
        return;
    }
    *link = slot->chain;
    slot->chain = core->free_slot;
    core->free_slot = slot;
    core->changes -= slot->changed;
    slot_count(slot, -1);
    memset(slot, 0, offsetof(tlo_slot, bucket));
}

// A checksum proves nothing about a store that someone has made up.
static bool is_sound(const tlo_record *record) {
    const uint32_t *value = record->value;
    if (tlo_half_of(record) == TLO_STATUS_HALF) {
        return value[TLO_NAME] + value[TLO_EXTRA] <= TILLONCE_PROVIDER_ID_MAX &&
               value[TLO_STATE] % 8 <= TILLONCE_REVIEW &&
               value[TLO_STATE] / 8 <= TILLONCE_REASON_RESOLVED &&
               value[TLO_LABEL] <= TILLONCE_NOTE_MAX;
    }
    return value[TLO_NAME] > TLO_KEY_BYTES &&
           (value[TLO_TRAITS] & TLO_KIND_MASK) <= TILLONCE_ACTION;
}

static void apply_intent(tillonce_core *core, tlo_slot *slot, const tlo_record *record) {
    const uint32_t *value = record->value;
    uint32_t traits = value[TLO_TRAITS];
    slot->kind = traits & TLO_KIND_MASK;
    slot->waiting = (traits & TLO_AWAITS_PARENT) != 0;
    slot->stored_sale = (traits & TLO_FORWARDED) != 0;
    slot->endpoint = value[TLO_ENDPOINT_HASH] ^ core->home;
    slot->send_within = value[TLO_SEND_WITHIN] ^ TLO_USUAL_SEND_WITHIN;
    if (!core->wall_known && core->wall < value[TLO_WALL]) {
        core->wall = value[TLO_WALL];
    }
    uint32_t stated = core->key_ttl;
    slot->key_ttl = tlo_min(value[TLO_KEY_TTL] - 1, stated);
}

static void apply_status(tlo_slot *slot, const tlo_record *record) {
    const uint32_t *value = record->value;
    uint32_t state = value[TLO_STATE];
    slot->attempts = value[TLO_ATTEMPTS];
    slot->first_sent = value[TLO_FIRST_SENT];
    slot->flags = (uint8_t)value[TLO_FLAGS];
    slot->counted = tlo_has(slot, TLO_PARKED);
    slot->state = state % 8;
    slot->reason = (uint8_t)(state / 8);
}

static void apply_to_slot(tillonce_core *core, const tlo_record *record) {
    unsigned half = tlo_half_of(record);
    // Compaction may have moved either record past the other.
    tlo_slot *slot = slot_claim(core, record->value[TLO_ID]);
    if (slot == NULL) {
        core->error = TILLONCE_ERR_MEMORY;
        return;
    }
    slot->at[half] = record->at;
    slot->size[half] = record->size;
    if (slot->status_size < TLO_VERDICT_BYTES) {
        slot->status_size = TLO_VERDICT_BYTES;
    }
    if (half == TLO_INTENT_HALF) {
        apply_intent(core, slot, record);
    } else {
        apply_status(slot, record);
    }
    slot_count(slot, 1);
}

// Only a record from storage can be unsound or find the table full, and the core had no error when
// that was read. So no earlier error is overwritten here.
void tlo_ledger_apply(tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t id = record->value[TLO_ID];
    if (record->type == TLO_LINK) {
        tlo_link_load(record);
    }
    if (record->type == TLO_ACKNOWLEDGED || record->type == TLO_INTENT) {
        slot_release(core, record->type == TLO_INTENT ? record->value[TLO_ACKNOWLEDGES] : id);
    }
    if (record->type == TLO_ENDPOINT) {
        if (id == core->endpoint) {
            core->endpoint_recorded = true;
        }
    } else if (!tlo_is_about_an_intent(record)) {
        return;
    } else if (id - 1 >= INT32_MAX || !is_sound(record)) {
        core->error = TILLONCE_ERR_DAMAGED;
        return;
    } else if (core->next_id <= id) {
        core->next_id = id + 1;
    }
    tlo_filter_add(record);
    // Memos and endpoints have no slot.
    if (record->type <= TLO_STATUS) {
        apply_to_slot(core, record);
    }
}

void tlo_ledger_write(tlo_record *record) {
    tlo_ledger_apply(tlo_journal_append(record));
}

tlo_record *tlo_intent_reload(const tlo_slot *slot, uint32_t growth) {
    tlo_journal_flush(slot->core); // as the load would, after the room was measured
    if (!tlo_journal_make_room(slot->core, slot->intent_size + growth, false)) {
        return NULL;
    }
    tlo_record *record = tlo_journal_load(slot->core, slot->intent_at);
    record->value[TLO_ACKNOWLEDGES] = 0; // the first copy has done that
    return record;
}

tillonce_error tlo_ledger_writable(const tillonce_core *core) {
    return core->read_only ? TILLONCE_ERR_READ_ONLY : tlo_error(core);
}
