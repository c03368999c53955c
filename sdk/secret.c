// Seals the requests and answers of a store that has a key, and opens them again.
#include "ledger.h"

// A secret is bound to its intent: a request by its key and reference, an answer by the id.
static bool seal_call(const tillonce_seal *seal, const tlo_record *record, uint32_t size,
                      bool sealing) {
    uint8_t *work = record->core->work;
    uint8_t *data = work + ((const uint8_t *)record->text[TLO_SECRET] - work);
    uint8_t id[4];
    tlo_put32(id, record->value[TLO_ID]);
    const void *name = id;
    size_t name_size = sizeof id;
    if (record->type == TLO_INTENT) {
        name = record->text[TLO_NAME];
        name_size = record->value[TLO_NAME];
    }
    return (sealing ? seal->seal : seal->open)(seal->context, name, name_size, data, size);
}

// After a failure the core's record is blank.
static tlo_record *convert(tlo_record *record, bool sealing) {
    tillonce_core *core = record->core;
    const tillonce_seal *seal = core->config->seal;
    uint32_t size = record->value[TLO_SECRET];
    if (seal == NULL || size == 0) {
        return record;
    }
    record->value[TLO_SECRET] = size + TILLONCE_SEAL_OVERHEAD;
    if (!sealing) {
        size -= TILLONCE_SEAL_OVERHEAD;
        record->value[TLO_SECRET] = size;
    }
    // Taking the seal off a secret that is shorter than one wraps around.
    if (size > INT32_MAX || !seal_call(seal, record, size, sealing)) {
        tlo_fail(core, sealing ? TILLONCE_ERR_SEAL : TILLONCE_ERR_DAMAGED);
        tlo_journal_load(core, 0);
    }
    return record;
}

void tlo_secret_seal(tlo_record *record, uint32_t size) {
    record->text[TLO_SECRET] = (const char *)record->core->work;
    record->value[TLO_SECRET] = size;
    convert(record, true);
}

tlo_record *tlo_secret_load(tillonce_core *core, uint32_t at) {
    return convert(tlo_journal_load(core, at), false);
}
