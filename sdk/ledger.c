// Keeps the table of live intents in line with the journal.
#include "ledger.h"

#include <string.h>

#include "clock.h"
#include "journal.h"
#include "pace.h"

// If asked, also gives the link that points at the slot, or the empty one at the end of its chain.
static tlo_slot *look_up(const tillonce_core *core, uint32_t id, uint32_t **found) {
    uint32_t *link = &core->slots[id % core->config->limits.intents].bucket;
    while (true) {
        if (found != NULL) {
            *found = link;
        }
        if (*link == 0) {
            return NULL;
        }
        tlo_slot *slot = &core->slots[*link - 1];
        if (slot->id == id) {
            return slot;
        }
        link = &slot->chain;
    }
}

tlo_slot *tlo_slot_find(const tillonce_core *core, uint32_t id) {
    return look_up(core, id, NULL);
}

// Adds the slot to the core's totals, or takes it out with a sign of -1.
static void slot_count(const tlo_slot *slot, int sign) {
    tillonce_core *core = slot->core;
    core->counters.live += (uint32_t)sign;
    core->counters.bytes_used += (uint32_t)sign * (slot->intent_size + slot->status_size);
    core->changes += (uint32_t)sign * slot->changed;
    core->parked += (uint32_t)sign * slot->counted;
}

// The intent's slot, made if need be; NULL if the table is full. It is left out of the totals, for
// the caller to change and count.
static tlo_slot *slot_claim(tillonce_core *core, uint32_t id) {
    uint32_t *link;
    tlo_slot *slot = look_up(core, id, &link);
    if (slot != NULL) {
        slot_count(slot, -1);
        return slot;
    }
    uint32_t number = core->free_slot;
    if (number == 0) {
        // Every slot that was ever used is live.
        if (core->counters.live == core->config->limits.intents) {
            return NULL;
        }
        number = core->counters.live + 1;
        core->slots_end++;
    }
    *link = number;
    slot = &core->slots[number - 1];
    core->free_slot = slot->chain;
    slot->chain = 0;
    slot->core = core;
    slot->id = id;
    slot->changed = true;
    slot->born = core->now;
    slot->born_late = core->now;
    slot->wake = core->now;
    slot->next_try = core->now;
    slot->last_lost = core->now;
    return slot;
}

static void slot_release(tillonce_core *core, uint32_t id) {
    uint32_t *link;
    tlo_slot *slot = look_up(core, id, &link);
    if (slot == NULL) {
        return;
    }
    uint32_t number = *link;
    *link = slot->chain;
    slot->chain = core->free_slot;
    core->free_slot = number;
    slot_count(slot, -1);
    memset(slot, 0, offsetof(tlo_slot, bucket));
}

// A checksum proves nothing about a store that someone has made up.
static bool is_sound(const tlo_record *record) {
    const uint32_t *value = record->value;
    if (tlo_half_of(record) == TLO_STATUS_HALF) {
        return value[TLO_STATE] % 8 <= TILLONCE_REVIEW &&
               value[TLO_STATE] / 8 <= TILLONCE_REASON_RESOLVED &&
               value[TLO_NAME] + value[TLO_EXTRA] <= TILLONCE_PROVIDER_ID_MAX &&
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
    uint32_t stated = tlo_stated_key_ttl(core);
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

static tillonce_error apply_to_slot(tillonce_core *core, const tlo_record *record) {
    unsigned half = tlo_half_of(record);
    // Compaction may have moved either record past the other.
    tlo_slot *slot = slot_claim(core, record->value[TLO_ID]);
    if (slot == NULL) {
        return TILLONCE_ERR_MEMORY;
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
    return TILLONCE_OK;
}

static tillonce_error apply(const tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t id = record->value[TLO_ID];
    if (record->type == TLO_ACKNOWLEDGED || record->type == TLO_INTENT) {
        slot_release(core, record->type == TLO_INTENT ? record->value[TLO_ACKNOWLEDGES] : id);
    }
    if (record->type == TLO_LINK) {
        tlo_link_load(record);
        return TILLONCE_OK;
    }
    if (record->type == TLO_ENDPOINT) {
        if (id == core->endpoint) {
            core->endpoint_recorded = true;
        }
    } else if (!tlo_is_about_an_intent(record)) {
        return TILLONCE_OK;
    } else if (id - 1 >= INT32_MAX || !is_sound(record)) {
        return TILLONCE_ERR_DAMAGED;
    } else if (core->next_id <= id) {
        core->next_id = id + 1;
    }
    tlo_filter_add(record);
    return record->type <= TLO_STATUS ? apply_to_slot(core, record) : TILLONCE_OK;
}

void tlo_ledger_apply(tlo_record *record) {
    tillonce_core *core = record->core;
    tlo_fail(core, apply(record));
}

void tlo_ledger_write(tlo_record *record) {
    tlo_journal_append(record);
    tlo_ledger_apply(record);
}

tlo_record *tlo_intent_reload(const tlo_slot *slot, uint32_t growth) {
    tillonce_core *core = slot->core;
    tlo_journal_flush(core); // as the load would, after the room was measured
    if (!tlo_journal_make_room(core, slot->intent_size + growth, false)) {
        return NULL;
    }
    tlo_record *record = tlo_journal_load(core, slot->intent_at);
    record->value[TLO_ACKNOWLEDGES] = 0; // the first copy has done that
    return record;
}

void tlo_ledger_check(tillonce_core *core) {
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        if (slot->id != 0 && slot->intent_at == 0) {
            tlo_fail_damaged(core);
            return;
        }
    }
}

tillonce_error tlo_ledger_writable(const tillonce_core *core) {
    return core->config->read_only ? TILLONCE_ERR_READ_ONLY : tlo_error(core);
}
