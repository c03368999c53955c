// Finds records by reference or id.
#include "../text/text.h"
#include "ledger.h"

typedef struct ref_search {
    tlo_text ref;
    const char *key;
    uint32_t found_id;
} ref_search;

typedef struct id_search {
    uint32_t first;
    tlo_places *places;
    size_t count;
} id_search;

typedef struct endpoint_search {
    uint32_t hash;
    uint32_t found_at;
} endpoint_search;

static void walk_likely_blocks(tlo_ledger *ledger, uint32_t hash, tlo_record_visitor *visit,
                               void *context) {
    tlo_journal *journal = &ledger->journal;
    for (uint32_t block = tlo_journal_oldest_block(journal); block <= journal->head; block++) {
        if (tlo_filter_may_hold(&ledger->filter, block, hash)) {
            tlo_journal_flush(journal);
            tlo_journal_walk(journal, block, visit, context);
        }
    }
}

static bool has_key(const tlo_record *record, const char *key) {
    char text[TILLONCE_KEY_LENGTH + 1];
    tlo_format_key((const uint8_t *)record->name.bytes, text);
    return tlo_one_of(text, key);
}

static void match_ref(void *context, tlo_record *record) {
    ref_search *search = context;
    if (tlo_holds_terms(record) && record->value[TLO_ID] > search->found_id &&
        record->name.size > TLO_KEY_BYTES &&
        tlo_text_equals(tlo_ref_in(record->name), search->ref) &&
        (search->key == NULL || has_key(record, search->key))) {
        search->found_id = record->value[TLO_ID];
    }
}

uint32_t tlo_ledger_find_ref(tlo_ledger *ledger, const char *ref, const char *key) {
    ref_search search = {.ref = tlo_text_of(ref), .key = key};
    walk_likely_blocks(ledger, tlo_filter_hash_ref(&ledger->filter, search.ref), match_ref,
                       &search);
    return search.found_id;
}

static void match_id(void *context, tlo_record *record) {
    const id_search *search = context;
    uint32_t id = record->value[TLO_ID];
    if (id < search->first || id - search->first >= search->count) {
        return;
    }
    tlo_places *places = &search->places[id - search->first];
    if (tlo_holds_terms(record)) {
        places->terms_at = record->at;
    } else if (tlo_holds_verdict(record)) {
        places->status_at = record->at;
    }
}

void tlo_ledger_find_ids(tlo_ledger *ledger, uint32_t first, tlo_places *places, size_t count) {
    memset(places, 0, count * sizeof *places);
    id_search search = {first, places, count};
    if (count == 1) {
        walk_likely_blocks(ledger, first, match_id, &search);
    } else {
        tlo_journal_flush(&ledger->journal);
        tlo_journal_walk_all(&ledger->journal, match_id, &search);
    }
}

tlo_places tlo_ledger_locate(tlo_ledger *ledger, uint32_t id) {
    tlo_places places = {0};
    const tlo_entry *entry = tlo_table_find(&ledger->table, id);
    if (entry != NULL) {
        places = (tlo_places){entry->terms_at, entry->status_at};
    } else if (id != 0) {
        tlo_ledger_find_ids(ledger, id, &places, 1);
    }
    return places;
}

static void match_endpoint(void *context, tlo_record *record) {
    endpoint_search *search = context;
    if (record->type == TLO_ENDPOINT && record->value[TLO_ID] == search->hash) {
        search->found_at = record->at;
    }
}

uint32_t tlo_ledger_locate_endpoint(tlo_ledger *ledger, uint32_t hash) {
    endpoint_search search = {.hash = hash};
    if (hash != 0) {
        walk_likely_blocks(ledger, hash, match_endpoint, &search);
    }
    return search.found_at;
}
