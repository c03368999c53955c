#include "ledger.h"

#include "clock.h"
#include "journal.h"
#include "pace.h"

static void charge(tillonce_core *core, uint32_t *held, uint32_t size) {
    core->counters.bytes_used += size - *held;
    *held = size;
}

// A checksum proves nothing about a store that someone has made up.
static bool is_sound(const tlo_record *record) {
    const uint32_t *value = record->value;
    if (value[TLO_ID] - 1 >= INT32_MAX) {
        return false;
    }
    if (TLO_MEMO_OF(record->type) == TLO_STATUS_MEMO) {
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
    slot->intent_at = record->at;
    charge(core, &slot->intent_size, record->size);
    slot->kind = value[TLO_TRAITS] & TLO_KIND_MASK;
    slot->endpoint = value[TLO_ENDPOINT_HASH] ^ core->home;
    slot->send_within = value[TLO_SEND_WITHIN] ^ TLO_USUAL_SEND_WITHIN;
    slot->waiting = (value[TLO_TRAITS] & TLO_AWAITS_PARENT) != 0;
    slot->stored_sale = (value[TLO_TRAITS] & TLO_FORWARDED) != 0;
    slot->key_ttl = tlo_min(value[TLO_KEY_TTL] - 1, tlo_stated_key_ttl(core));
    if (!core->wall_known) {
        core->wall = tlo_max(core->wall, value[TLO_WALL]);
    }
}

static void apply_status(tillonce_core *core, tlo_slot *slot, const tlo_record *record) {
    const uint32_t *value = record->value;
    slot->status_at = record->at;
    slot->state = value[TLO_STATE] % 8;
    slot->reason = (uint8_t)(value[TLO_STATE] / 8);
    slot->attempts = value[TLO_ATTEMPTS];
    slot->first_sent = value[TLO_FIRST_SENT];
    slot->flags = (uint8_t)value[TLO_FLAGS];
    core->parked -= slot->counted;
    slot->counted = tlo_has(slot, TLO_PARKED);
    core->parked += slot->counted;
}

static void apply_to_slot(tillonce_core *core, const tlo_record *record) {
    bool is_intent = record->type == TLO_INTENT;
    if (is_intent) {
        tlo_slot_release(core, record->value[TLO_ACKNOWLEDGES]);
    }
    // Compaction may have moved either record past the other.
    tlo_slot *slot = tlo_slot_claim(core, record->value[TLO_ID]);
    if (slot == NULL) {
        tlo_fail(core, TILLONCE_ERR_MEMORY);
        return;
    }
    charge(core, &slot->status_size,
           tlo_max(TLO_VERDICT_BYTES, is_intent ? slot->status_size : record->size));
    if (is_intent) {
        apply_intent(core, slot, record);
    } else {
        apply_status(core, slot, record);
    }
}

static bool is_about_an_intent(const tlo_record *record) {
    return record->type >= TLO_INTENT && record->type <= TLO_STATUS_MEMO;
}

void tlo_ledger_apply(tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t id = record->value[TLO_ID];
    if (record->type == TLO_ACKNOWLEDGED) {
        tlo_slot_release(core, id);
    } else if (record->type == TLO_ENDPOINT) {
        core->endpoint_recorded |= id == core->endpoint;
        tlo_filter_add(record);
    } else if (record->type == TLO_LINK) {
        tlo_link_load(record);
    } else if (is_about_an_intent(record)) {
        if (!is_sound(record)) {
            tlo_fail(core, TILLONCE_ERR_DAMAGED);
            return;
        }
        core->next_id = tlo_max(core->next_id, id + 1);
        tlo_filter_add(record);
        if (record->type <= TLO_STATUS) {
            apply_to_slot(core, record);
        }
    }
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

static bool endpoint_is_used(const tillonce_core *core, uint32_t endpoint) {
    bool used = endpoint == core->endpoint;
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        used |= slot->endpoint == endpoint;
    }
    return used;
}

void tlo_ledger_carry(tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t id = record->value[TLO_ID];
    uint32_t *place = NULL; // where the core keeps this record's offset, if it does
    bool wanted = false;
    if (is_about_an_intent(record)) {
        bool is_intent = TLO_MEMO_OF(record->type) == TLO_INTENT_MEMO;
        tlo_slot *slot = tlo_slot_find(core, id);
        if (slot != NULL) {
            place = is_intent ? &slot->intent_at : &slot->status_at;
        } else {
            wanted = core->next_id - id <= core->counters.refs_remembered &&
                     (is_intent || tlo_is_settled(record->value[TLO_STATE] % 8));
            record->type = TLO_MEMO_OF(record->type);
            record->value[TLO_SECRET] = 0;
        }
        // What it acknowledged is older, so no live record of that is left.
        record->value[TLO_ACKNOWLEDGES] = 0;
    } else if (record->type == TLO_LINK) {
        place = &core->link_at;
    } else if (record->type == TLO_ENDPOINT) {
        wanted = endpoint_is_used(core, id);
    }
    if (place != NULL ? *place != record->at : !wanted) {
        return;
    }
    tlo_journal_append(record);
    if (place != NULL) {
        *place = record->at;
    }
    tlo_filter_add(record);
}

void tlo_ledger_check(tillonce_core *core) {
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        if (slot->id != 0 && slot->intent_at == 0) {
            tlo_fail(core, TILLONCE_ERR_DAMAGED);
        }
    }
}

tillonce_error tlo_ledger_writable(const tillonce_core *core) {
    return core->config->read_only ? TILLONCE_ERR_READ_ONLY : tlo_error(core);
}

bool tlo_ledger_affords(const tillonce_core *core, uint32_t size) {
    return core->counters.bytes_used + size <= core->counters.bytes_capacity;
}

// A secret is bound to its intent: a request by its key and reference, an answer by the id.
static bool secret_convert(tillonce_core *core, const tlo_record *record, uint32_t size,
                           bool sealing) {
    const tillonce_seal *seal = core->config->seal;
    uint8_t id[4];
    tlo_put32(id, record->value[TLO_ID]);
    bool named = record->type == TLO_INTENT;
    uint8_t *data = core->work + ((const uint8_t *)record->text[TLO_SECRET] - core->work);
    return (sealing ? seal->seal : seal->open)(seal->context,
                                               named ? (const void *)record->text[TLO_NAME] : id,
                                               named ? record->value[TLO_NAME] : 4, data, size);
}

void tlo_secret_seal(tlo_record *record, uint32_t size) {
    tillonce_core *core = record->core;
    record->text[TLO_SECRET] = (const char *)core->work;
    record->value[TLO_SECRET] = size;
    if (core->config->seal != NULL && size != 0) {
        record->value[TLO_SECRET] += TILLONCE_SEAL_OVERHEAD;
        if (!secret_convert(core, record, size, true)) {
            tlo_fail(core, TILLONCE_ERR_SEAL);
        }
    }
}

tlo_record *tlo_secret_load(tillonce_core *core, uint32_t at) {
    tlo_record *record = tlo_journal_load(core, at);
    uint32_t *size = &record->value[TLO_SECRET];
    if (core->config->seal == NULL || *size == 0) {
        return record;
    }
    if (*size < TILLONCE_SEAL_OVERHEAD ||
        !secret_convert(core, record, *size - TILLONCE_SEAL_OVERHEAD, false)) {
        tlo_fail(core, TILLONCE_ERR_DAMAGED);
        return tlo_journal_load(core, 0);
    }
    *size -= TILLONCE_SEAL_OVERHEAD;
    return record;
}
