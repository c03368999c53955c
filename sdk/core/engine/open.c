// Lays out the memory, and takes up what the journal holds.
#include <string.h>

#include "../ledger/ledger.h"
#include "clock.h"
#include "config.h"
#include "engine.h"
#include "pace.h"

_Static_assert(sizeof(tillonce_core) <= TILLONCE_CORE_FIXED_BYTES, "core size");
_Static_assert(sizeof(tlo_slot) <= TILLONCE_CORE_INTENT_BYTES, "slot size");
_Static_assert(sizeof(tillonce_exchange) <= TILLONCE_CORE_EXCHANGE_BYTES, "exchange size");

// 256 KiB remember 400 references.
#define STORAGE_PER_REF 655U

static tillonce_core *lay_out(const tillonce_core_config *config, void *memory) {
    const tillonce_limits *limits = &config->limits;
    tillonce_core *core = memory;
    tillonce_exchange *exchanges = (void *)(core + 1);
    tlo_slot *slots = (void *)(exchanges + limits->exchanges);
    uint8_t *filter = (void *)(slots + limits->intents);
    uint8_t *out = filter + limits->filter_bytes;
    memset(core, 0, (size_t)(out - (uint8_t *)memory));
    core->exchanges = exchanges;
    core->exchanges_end = (void *)slots;
    core->slots = slots;
    core->slots_end = slots;
    core->newest = slots;
    core->change_cursor = slots;
    core->record.core = core;
    core->out = out;
    core->config = config;
    core->read_only = config->read_only;
    core->storage = config->storage;
    core->profile = config->endpoint.profile;
    core->block_size = config->storage->block_size;
    core->block_count = config->storage->block_count;
    core->rewritable = config->storage->rewritable;
    core->layout = config->storage->unit * 2 + core->rewritable;
    core->align = tlo_max(config->storage->unit, 8);
    core->work = out + limits->write_bytes;
    core->filter_size = limits->filter_bytes / core->block_count;
    core->filter = filter;
    return core;
}

// Were every block but the spare as full as this allows, one would still have room for a verdict.
// An eighth is left over so that compaction always gains something, and a share is set aside for
// the memory of finished references.
static void measure_capacity(tillonce_core *core) {
    tillonce_counters *counters = &core->counters;
    uint32_t per_block = core->block_size - 160 - 3 * core->align - TLO_VERDICT_BYTES;
    uint32_t usable = (core->block_count - 1) * per_block / 8 * 7;
    counters->refs_remembered = core->block_size * core->block_count / STORAGE_PER_REF;
    counters->bytes_capacity = usable - tlo_min(counters->refs_remembered * 192, usable / 8 * 5);
    // However small the store, the largest request fits in it when it is empty.
    counters->bytes_capacity = tlo_max(counters->bytes_capacity, 1200);
    core->checkout_size = TLO_RECORD_SPARE;
    uint32_t record = tlo_min(core->config->limits.record_bytes, core->block_size / 2);
    counters->request_max = tlo_min(record, counters->bytes_capacity - 104) - TLO_RECORD_SPARE;
}

// Only the journal's own word proves that a reloaded intent was never sent.
static void take_up(tillonce_core *core, tlo_slot *slot) {
    if (slot->id == 0 || slot->state >= TILLONCE_SUCCEEDED) {
        return;
    }
    if (tlo_has(slot, TLO_PARKED) && !core->storage->restored && core->counters.torn_tails == 0) {
        slot->doubt = true;
        return;
    }
    slot->sent = true;
    slot->lost = true;
    slot->ask_first = true;
    if (!tlo_has(slot, TLO_HAS_RESULT)) {
        tlo_slot_show(slot, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    }
    if (tlo_has(slot, TLO_PARKED)) {
        tlo_clear(slot, TLO_PARKED);
        if (!core->read_only) {
            tlo_status_write(slot, NULL);
        }
    }
}

static void start(tillonce_core *core, const tillonce_time *now) {
    tlo_clock_advance(core, now);
    tlo_pace_init(core);
    core->key_ttl = tlo_stated_key_ttl(core);
    const char *url = core->config->endpoint.url;
    if (url != NULL) {
        const tlo_record *endpoint = tlo_endpoint_draft(core, url);
        core->endpoint = endpoint->value[TLO_ID];
        if (endpoint->size > core->counters.request_max) {
            core->error = TILLONCE_ERR_BAD_URL;
            return;
        }
    }
    tlo_journal_mount(core);
    for (tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        take_up(core, slot);
    }
    (void)tillonce_core_commit(core);
    core->opened = !core->read_only;
    tlo_journal_vouch(core);
}

tillonce_error tillonce_core_open(const tillonce_core_config *config, void *memory,
                                  size_t memory_size, const tillonce_time *now,
                                  tillonce_core **core) {
    tillonce_error error = tlo_config_check(config, memory_size);
    if (error == TILLONCE_OK) {
        tillonce_core *opening = lay_out(config, memory);
        measure_capacity(opening);
        start(opening, now);
        error = tlo_error(opening);
    }
    *core = error == TILLONCE_OK ? memory : NULL;
    return error;
}

tillonce_error tillonce_core_close(tillonce_core *core) {
    for (tlo_slot *slot = core->slots; slot < core->slots_end && !core->read_only; slot++) {
        if (tlo_slot_is_open(slot)) {
            tlo_park(slot);
        }
    }
    tillonce_error error = tillonce_core_commit(core);
    tlo_fail(core, TILLONCE_ERR_CLOSED);
    tlo_exchanges_reap(core);
    return error;
}
