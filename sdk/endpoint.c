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
    tlo_record record;
    tlo_record_init(&record, TLO_ENDPOINT);
    record.value[TLO_ID] = core->endpoint;
    tlo_record_set_text(&record, TLO_NAME, core->config->endpoint.url);
    tlo_record_set_text(&record, TLO_LABEL, core->config->endpoint.account);
    tlo_record_set_text(&record, TLO_EXTRA, core->profile->name);
    const uint32_t *sizes = record.value;
    if (tlo_journal_make_room(core, 32 + sizes[TLO_NAME] + sizes[TLO_LABEL] + sizes[TLO_EXTRA],
                              core->counters.live == 0)) {
        tlo_ledger_write(core, &record);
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
    for (uint32_t i = 0; i < core->slots_used && old != core->endpoint; i++) {
        tlo_slot *slot = &core->slots[i];
        tlo_record record;
        if (slot->endpoint != old) {
            continue;
        }
        if (!tlo_endpoint_record(core) || !tlo_intent_reload(core, slot, 16, &record)) {
            error = TILLONCE_ERR_FULL;
            break;
        }
        record.value[TLO_ENDPOINT_HASH] = core->endpoint ^ core->home;
        record.value[TLO_TRAITS] |= TLO_MOVED;
        tlo_ledger_write(core, &record);
        tlo_slot_touch(core, slot);
        ++*moved;
    }
    return tillonce_core_commit(core) != TILLONCE_OK ? tlo_error(core) : error;
}
