// Seals the requests and answers of a store that has a key, and opens them again.
#include "ledger.h"

// A secret is bound to its intent: a request by its key and reference, an answer by the id.
static tlo_text secret_label(const tlo_record *record, uint8_t id[4]) {
    if (record->type == TLO_INTENT) {
        return record->name;
    }
    tlo_put32(id, record->value[TLO_ID]);
    return (tlo_text){(const char *)id, 4};
}

bool tlo_secret_open(const tillonce_seal *seal, tlo_record *record, uint8_t *secret) {
    if (record->secret.size < TILLONCE_SEAL_OVERHEAD) {
        return false;
    }
    record->secret.size -= TILLONCE_SEAL_OVERHEAD;
    uint8_t id[4];
    tlo_text label = secret_label(record, id);
    return seal->open(seal->context, label.bytes, label.size, secret, record->secret.size);
}

bool tlo_secret_seal(const tillonce_seal *seal, tlo_record *record, uint8_t *secret) {
    uint32_t size = record->secret.size;
    record->secret.size += TILLONCE_SEAL_OVERHEAD;
    uint8_t id[4];
    tlo_text label = secret_label(record, id);
    return seal->seal(seal->context, label.bytes, label.size, secret, size);
}

char *tlo_ledger_writable_text(const tlo_ledger *ledger, tlo_text text) {
    char *work = (char *)ledger->journal.work.bytes;
    TLO_INVARIANT(text.bytes >= work &&
                  text.bytes + text.size <= work + ledger->journal.work.capacity);
    return work + (text.bytes - work);
}

bool tlo_ledger_open_secret(tlo_ledger *ledger, tlo_record *record) {
    if (tlo_secret_is_erased(record)) {
        record->secret.size = 0;
    }
    const tillonce_seal *seal = ledger->journal.seal;
    if (seal != NULL && record->secret.size != 0 &&
        !tlo_secret_open(seal, record,
                         (uint8_t *)tlo_ledger_writable_text(ledger, record->secret))) {
        tlo_journal_fail(&ledger->journal, TILLONCE_ERR_DAMAGED);
    }
    return tlo_journal_is_sound(&ledger->journal);
}

bool tlo_ledger_seal_secret(tlo_ledger *ledger, tlo_record *record) {
    const tillonce_seal *seal = ledger->journal.seal;
    if (seal != NULL && record->secret.size != 0 &&
        !tlo_secret_seal(seal, record,
                         (uint8_t *)tlo_ledger_writable_text(ledger, record->secret))) {
        tlo_journal_fail(&ledger->journal, TILLONCE_ERR_SEAL);
    }
    return tlo_journal_is_sound(&ledger->journal);
}
