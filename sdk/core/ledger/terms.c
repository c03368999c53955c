// Writes and loads intent records, and acknowledges them.
#include "ledger.h"

// More than an intent's frame, numbers and seal take.
#define INTENT_FRAME_BYTES 119U
#define ACKNOWLEDGEMENT_BYTES 16U

bool tlo_ledger_load_terms(tlo_ledger *ledger, uint32_t at, tlo_secrecy secrecy, tlo_terms *terms) {
    tlo_record record;
    if (at == 0 || !tlo_ledger_load(ledger, at, TLO_INTENT_MEMO, &record) ||
        !tlo_ledger_vet(ledger, &record) ||
        (secrecy == TLO_OPENED && !tlo_ledger_open_secret(ledger, &record))) {
        return false;
    }
    tlo_terms_decode(terms, &record, ledger->home);
    if (secrecy == TLO_OPENED) {
        terms->headers = tlo_take_kept_headers(&terms->request);
    }
    return true;
}

static bool affords_intent(const tlo_ledger *ledger, uint32_t size, const tlo_entry *finished) {
    // What is acknowledged in the same write leaves its entry, and its room for a verdict.
    if (finished != NULL) {
        return tlo_ledger_affords(ledger, size, finished->terms_bytes);
    }
    return ledger->table.live < ledger->table.capacity &&
           tlo_ledger_affords(ledger, size + TLO_VERDICT_BYTES, 0);
}

// A refusal should write nothing, and the endpoint's record counts once it is written.
static bool affords_intent_at(tlo_ledger *ledger, uint32_t size, const tlo_entry *finished,
                              const tlo_endpoint_record *endpoint) {
    return affords_intent(ledger, size, finished) && tlo_ledger_record_endpoint(ledger, endpoint) &&
           affords_intent(ledger, size, finished);
}

bool tlo_ledger_reserve_intent(tlo_ledger *ledger, uint32_t text_bytes, bool parked,
                               const tlo_entry *finished, const tlo_endpoint_record *endpoint) {
    uint32_t size = INTENT_FRAME_BYTES + text_bytes;
    if (ledger->next_id > INT32_MAX) {
        return false;
    }
    bool afforded = affords_intent_at(ledger, size, finished, endpoint);
    if (!afforded && tlo_ledger_drop_old_endpoints(ledger, endpoint)) {
        afforded = affords_intent_at(ledger, size, finished, endpoint);
    }
    // Parking must not open a block: that would commit an intent which may yet be refused.
    return afforded && tlo_ledger_admit_room(ledger, parked ? size + TLO_VERDICT_BYTES : size);
}

tlo_entry *tlo_ledger_add_intent(tlo_ledger *ledger, const tlo_terms *terms) {
    tlo_record record;
    tlo_terms_encode(&record, terms, ledger->home);
    if (tlo_ledger_seal_secret(ledger, &record)) {
        tlo_ledger_write(ledger, &record, TILLONCE_SYNC);
    }
    return tlo_table_find(&ledger->table, terms->id);
}

bool tlo_ledger_reload_terms(tlo_ledger *ledger, const tlo_entry *entry, uint32_t growth,
                             tlo_terms *terms) {
    // A commit takes room too, so it comes before the room is measured.
    tlo_journal_flush(&ledger->journal);
    if (!tlo_ledger_find_room(ledger, entry->terms_bytes + growth) ||
        !tlo_ledger_load_terms(ledger, entry->terms_at, TLO_AS_STORED, terms)) {
        return false;
    }
    terms->acknowledges = 0; // the first copy has done that
    return true;
}

void tlo_ledger_rewrite_terms(tlo_ledger *ledger, const tlo_terms *terms) {
    tlo_record record;
    tlo_terms_encode(&record, terms, ledger->home);
    tlo_ledger_write(ledger, &record, TILLONCE_SYNC);
}

void tlo_ledger_acknowledge(tlo_ledger *ledger, const tlo_entry *entry) {
    if (tlo_ledger_force_room(ledger, ACKNOWLEDGEMENT_BYTES)) {
        tlo_record record = {.type = TLO_ACKNOWLEDGED, .value[TLO_ID] = entry->id};
        tlo_ledger_write(ledger, &record, TILLONCE_LAZY);
    }
}
