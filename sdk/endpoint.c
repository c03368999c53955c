// Ties intents to the URL, account and profile that they were submitted for.
#include "journal.h"
#include "ledger.h"
#include "text.h"

uint32_t tlo_endpoint_hash(const tillonce_core *core, const char *url) {
    const char *parts[] = {url, core->config->endpoint.account, core->profile->name};
    uint32_t hash = 0;
    for (unsigned i = 0; i < 3; i++) {
        hash = tlo_crc32(core->storage, hash + 1, parts[i], tlo_length(parts[i]));
    }
    // Zero is the endpoint of a core that has none.
    return tlo_max(hash, 1);
}

bool tlo_endpoint_record(tillonce_core *core) {
    if (core->endpoint_recorded) {
        return true;
    }
    const tillonce_endpoint *endpoint = &core->config->endpoint;
    size_t size = 32 + tlo_length(endpoint->url) + tlo_length(endpoint->account) +
                  tlo_length(core->profile->name);
    if (tlo_journal_make_room(core, (uint32_t)size, core->counters.live == 0)) {
        tlo_record *record = tlo_record_begin(core, TLO_ENDPOINT, core->endpoint);
        tlo_record_set_text(record, TLO_NAME, endpoint->url);
        tlo_record_set_text(record, TLO_LABEL, endpoint->account);
        tlo_record_set_text(record, TLO_EXTRA, core->profile->name);
        tlo_ledger_write(record);
    }
    return core->endpoint_recorded;
}

tillonce_error tillonce_core_move_endpoint(tillonce_core *core, const char *old_url,
                                           uint32_t *moved) {
    *moved = 0;
    tillonce_error error = core->endpoint == 0 ? TILLONCE_ERR_CONFIG : tlo_ledger_writable(core);
    if (error != TILLONCE_OK) {
        return error;
    }
    uint32_t old = tlo_endpoint_hash(core, old_url);
    for (tlo_slot *slot = core->slots; slot < core->slots_end && old != core->endpoint; slot++) {
        if (slot->endpoint != old) {
            continue;
        }
        tlo_record *record = tlo_endpoint_record(core) ? tlo_intent_reload(slot, 16) : NULL;
        if (record == NULL) {
            error = TILLONCE_ERR_FULL;
            break;
        }
        record->value[TLO_ENDPOINT_HASH] = core->endpoint ^ core->home;
        record->value[TLO_TRAITS] |= TLO_MOVED;
        tlo_ledger_write(record);
        tlo_slot_touch(slot);
        ++*moved;
    }
    return tillonce_core_commit(core) != TILLONCE_OK ? tlo_error(core) : error;
}
