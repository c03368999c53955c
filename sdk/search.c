// Finds records by reference or id. Finished intents take no memory but a few bits in a Bloom
// filter for each block, which says where reading is worthwhile.
#include <string.h>

#include "journal.h"
#include "ledger.h"
#include "text.h"

typedef struct ref_search {
    const char *ref;
    const char *key;
    uint32_t id;
} ref_search;

typedef struct id_search {
    uint32_t first;
    uint32_t count;
    uint32_t *places; // an intent's and a status's offset for each id
} id_search;

// Whether the block may hold the hash; `add` makes it so.
static bool filter_probe(tillonce_core *core, uint32_t block, uint32_t hash, bool add) {
    uint8_t *bits = core->filter + (size_t)block * core->filter_size;
    bool present = true;
    for (unsigned i = 0; i < 3 && core->filter_size != 0; i++) {
        hash = (hash ^ hash >> 15U) * 2654435761U + 1;
        uint8_t *byte = &bits[(hash >> 3U) % core->filter_size];
        unsigned bit = 1U << (hash >> 29U);
        present &= (*byte & bit) != 0;
        *byte |= (uint8_t)(add ? bit : 0);
    }
    return present;
}

void tlo_filter_clear(tillonce_core *core) {
    size_t block = core->head % core->block_count;
    memset(core->filter + block * core->filter_size, 0, core->filter_size);
}

static bool is_intent(const tlo_record *record) {
    return TLO_MEMO_OF(record->type) == TLO_INTENT_MEMO;
}

void tlo_filter_add(const tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t block = record->at / core->block_size;
    filter_probe(core, block, record->value[TLO_ID], true);
    if (is_intent(record)) {
        uint32_t hash = tlo_crc32(core->storage, 0, record->text[TLO_NAME] + TLO_KEY_BYTES,
                                  record->value[TLO_NAME] - TLO_KEY_BYTES);
        filter_probe(core, block, hash, true);
    }
}

void tlo_search(tillonce_core *core, const uint32_t *hash, tlo_visitor *visit, void *state) {
    core->search = state;
    for (uint32_t sequence = tlo_oldest_block(core); sequence <= core->head; sequence++) {
        if (hash == NULL || filter_probe(core, sequence % core->block_count, *hash, false)) {
            tlo_journal_flush(core);
            tlo_journal_walk(core, sequence, tlo_block_end(core, sequence), visit);
        }
    }
    core->search = NULL;
}

static void match_ref(tlo_record *record) {
    ref_search *wanted = record->core->search;
    const char *name = record->text[TLO_NAME];
    size_t size = strlen(wanted->ref);
    if (!is_intent(record) || record->value[TLO_NAME] != TLO_KEY_BYTES + size ||
        memcmp(name + TLO_KEY_BYTES, wanted->ref, size) != 0) {
        return;
    }
    char key[TILLONCE_KEY_LENGTH + 1];
    tlo_format_key((const uint8_t *)name, key);
    if (wanted->key == NULL || tlo_one_of(key, wanted->key)) {
        wanted->id = tlo_max(wanted->id, record->value[TLO_ID]);
    }
}

uint32_t tlo_search_ref(tillonce_core *core, const char *ref, const char *key) {
    ref_search wanted = {ref, key, 0};
    uint32_t hash = tlo_crc32(core->storage, 0, ref, strlen(ref));
    tlo_search(core, &hash, match_ref, &wanted);
    return wanted.id;
}

static void match_id(tlo_record *record) {
    id_search *wanted = record->core->search;
    size_t index = record->value[TLO_ID] - wanted->first;
    if (index >= wanted->count) {
        return;
    }
    if (is_intent(record)) {
        wanted->places[index * 2] = record->at;
    } else if (TLO_MEMO_OF(record->type) == TLO_STATUS_MEMO &&
               tlo_is_settled(record->value[TLO_STATE] % 8)) {
        wanted->places[index * 2 + 1] = record->at;
    }
}

tlo_place tlo_search_id(tillonce_core *core, uint32_t id) {
    const tlo_slot *slot = tlo_slot_find(core, id);
    if (slot != NULL) {
        return (tlo_place){slot->intent_at, slot->status_at};
    }
    uint32_t places[2] = {0};
    id_search wanted = {id, id != 0, places};
    if (id != 0) {
        tlo_search(core, &id, match_id, &wanted);
    }
    return (tlo_place){places[0], places[1]};
}

tillonce_error tillonce_core_history(tillonce_core *core, uint32_t *scratch, size_t scratch_count,
                                     tillonce_intent *intent, void (*visit)(void *context),
                                     void *context) {
    if (scratch_count < 2) {
        return TILLONCE_ERR_MEMORY;
    }
    uint32_t span = tlo_min(core->counters.refs_remembered, core->next_id - 1);
    id_search wanted = {core->next_id - span, span, scratch};
    wanted.count = scratch_count / 2 < span ? (uint32_t)(scratch_count / 2) : span;
    for (; wanted.first < core->next_id; wanted.first += wanted.count) {
        memset(scratch, 0, sizeof *scratch * 2 * wanted.count);
        tlo_search(core, NULL, match_id, &wanted);
        for (size_t i = 0; i < wanted.count; i++) {
            tlo_place place = {scratch[i * 2], scratch[i * 2 + 1]};
            if (tlo_describe(core, place, intent) == TILLONCE_OK && intent->acknowledged) {
                visit(context);
            }
        }
    }
    return tlo_error(core);
}
