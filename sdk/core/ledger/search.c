// Finds records by reference or id. Finished intents take no memory but a few bits in a Bloom
// filter for each block, which says where reading is worthwhile.
#include <string.h>

#include "../journal/journal.h"
#include "../text/text.h"
#include "ledger.h"

typedef struct ref_search {
    const char *ref;
    size_t size;
    const char *key;
    uint32_t id;
} ref_search;

// Whether the block may hold the hash; `add` makes it so. Blocks count round the ring, so a
// sequence number will do, and so will a place past the end, which the writes of a failed core
// reach.
static bool filter_probe(tillonce_core *core, uint32_t block, uint32_t hash, bool add) {
    size_t size = core->filter_size;
    uint8_t *bits = core->filter + block % core->block_count * size;
    for (unsigned i = 0; i < 3 && size != 0; i++) {
        hash = (hash ^ hash >> 15U) * 2654435761U + 1;
        uint8_t *byte = &bits[(hash >> 3U) % (uint32_t)size];
        unsigned bit = hash >> 29U;
        unsigned set = *byte | (unsigned)add << bit;
        *byte = (uint8_t)set;
        if ((set >> bit & 1U) == 0) {
            return false;
        }
    }
    return true;
}

static bool is_intent(const tlo_record *record) {
    return TLO_MEMO_OF(record->type) == TLO_INTENT_MEMO;
}

void tlo_filter_add(const tlo_record *record) {
    tillonce_core *core = record->core;
    uint32_t block = record->at / core->block_size;
    if (is_intent(record)) {
        uint32_t hash = tlo_crc32(core->storage, 0, record->text[TLO_NAME] + TLO_KEY_BYTES,
                                  record->value[TLO_NAME] - TLO_KEY_BYTES);
        filter_probe(core, block, hash, true);
    }
    filter_probe(core, block, record->value[TLO_ID], true);
}

void tlo_search_blocks(tillonce_core *core, uint32_t hash, tlo_visitor *visit, void *state) {
    core->search = state;
    uint32_t oldest = core->head + 2 - core->block_count; // once the ring has filled
    for (uint32_t sequence = oldest; sequence <= core->head; sequence++) {
        if (sequence >= core->first && (hash == 0 || filter_probe(core, sequence, hash, false))) {
            tlo_journal_flush(core);
            tlo_journal_walk(core, sequence, visit);
        }
    }
}

static void match_ref(tlo_record *record) {
    ref_search *wanted = record->core->search;
    const char *name = record->text[TLO_NAME];
    if (!is_intent(record) || record->value[TLO_ID] <= wanted->id ||
        record->value[TLO_NAME] - TLO_KEY_BYTES != wanted->size ||
        memcmp(name + TLO_KEY_BYTES, wanted->ref, wanted->size) != 0) {
        return;
    }
    if (wanted->key != NULL) {
        char key[TILLONCE_KEY_LENGTH + 1];
        tlo_format_key((const uint8_t *)name, key);
        if (!tlo_one_of(key, wanted->key)) {
            return;
        }
    }
    wanted->id = record->value[TLO_ID];
}

uint32_t tlo_search_ref(tillonce_core *core, const char *ref, const char *key) {
    ref_search wanted = {ref, 0, key, 0};
    wanted.size = strlen(ref);
    tlo_search_blocks(core, tlo_crc32(core->storage, 0, wanted.ref, wanted.size), match_ref,
                      &wanted);
    return wanted.id;
}

// An endpoint's is the last type, and takes the place of an intent's first half.
static void match_id(tlo_record *record) {
    const tlo_id_search *wanted = record->core->search;
    size_t index = record->value[TLO_ID] - wanted->first;
    if (index < wanted->count && record->type - wanted->type <= TLO_STATUS_MEMO - TLO_INTENT &&
        tlo_is_memorable(record)) {
        wanted->places[index * TLO_HALVES + tlo_half_of(record)] = record->at;
    }
}

const uint32_t *tlo_search_ids(tillonce_core *core, tlo_id_search *wanted) {
    memset(wanted->places, 0, wanted->count * TLO_HALVES * sizeof *wanted->places);
    if (wanted->first != 0) {
        tlo_search_blocks(core, wanted->count == 1 ? wanted->first : 0, match_id, wanted);
    }
    return wanted->places;
}

const uint32_t *tlo_search_one(tillonce_core *core, uint32_t id, uint32_t type) {
    tlo_id_search wanted = {type, id, 1, core->found};
    return tlo_search_ids(core, &wanted);
}

const uint32_t *tlo_locate(tillonce_core *core, uint32_t id) {
    const tlo_slot *slot = tlo_slot_find(core, id);
    return slot != NULL ? slot->at : tlo_search_one(core, id, TLO_INTENT);
}
