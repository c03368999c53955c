// Ties intents to the URL, account and profile that they were submitted for.
#include "../journal/journal.h"
#include "../ledger/ledger.h"
#include "../text/text.h"

// More than an endpoint's frame and numbers take.
#define ENDPOINT_BYTES 32

tlo_record *tlo_endpoint_draft(tillonce_core *core, const char *url) {
    tlo_record *record = tlo_record_begin(core, TLO_ENDPOINT, 0);
    record->text[TLO_NAME] = url;
    record->text[TLO_LABEL] = core->config->endpoint.account;
    record->text[TLO_EXTRA] = core->profile->name;
    // An endpoint's id is the hash of its texts.
    uint32_t *hash = &record->value[TLO_ID];
    for (unsigned i = TLO_NAME; i < TLO_TEXTS; i++) {
        record->value[i] = (uint32_t)tlo_length(record->text[i]);
        record->size += record->value[i];
        *hash = tlo_crc32(core->storage, *hash + 1, record->text[i], record->value[i]);
    }
    // Zero is the endpoint of a core that has none.
    if (*hash == 0) {
        *hash = 1;
    }
    return record;
}

TLO_APART tillonce_error tlo_endpoint_writable(const tillonce_core *core) {
    return core->endpoint == 0 ? TILLONCE_ERR_CONFIG : tlo_ledger_writable(core);
}

TLO_APART bool tlo_room_for_newcomer(tillonce_core *core, uint32_t size) {
    return tlo_journal_make_room(core, size, core->counters.live == 0);
}

bool tlo_endpoint_record(tillonce_core *core) {
    const char *url = core->config->endpoint.url;
    // Making room overwrites the first draft.
    if (!core->endpoint_recorded &&
        tlo_room_for_newcomer(core, ENDPOINT_BYTES + tlo_endpoint_draft(core, url)->size)) {
        tlo_ledger_write(tlo_endpoint_draft(core, url));
    }
    return core->endpoint_recorded;
}

tillonce_error tillonce_core_move_endpoint(tillonce_core *core, const char *old_url,
                                           uint32_t *moved) {
    *moved = 0;
    tillonce_error error = tlo_endpoint_writable(core);
    if (error != TILLONCE_OK) {
        return error;
    }
    uint32_t old = tlo_endpoint_draft(core, old_url)->value[TLO_ID];
    tlo_slot *slot = core->slots;
    for (; slot < core->slots_end; slot++) {
        if (slot->endpoint != old || old == core->endpoint) {
            continue;
        }
        tlo_record *record = tlo_endpoint_record(core) ? tlo_intent_reload(slot, 16) : NULL;
        if (record == NULL) {
            break;
        }
        record->value[TLO_ENDPOINT_HASH] = core->endpoint ^ core->home;
        record->value[TLO_TRAITS] |= TLO_MOVED;
        tlo_ledger_write(record);
        tlo_slot_touch(slot);
        ++*moved;
    }
    error = tillonce_core_commit(core);
    return error == TILLONCE_OK && slot < core->slots_end ? TILLONCE_ERR_FULL : error;
}
