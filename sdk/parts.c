// Reads the longer texts of an intent.
#include <string.h>

#include "journal.h"
#include "ledger.h"

typedef struct endpoint_search {
    uint32_t hash;
    uint32_t at;
} endpoint_search;

static void match_endpoint(tlo_record *record) {
    endpoint_search *wanted = record->core->search;
    if (record->type == TLO_ENDPOINT && record->value[TLO_ID] == wanted->hash) {
        wanted->at = record->at;
    }
}

tillonce_error tillonce_core_read(tillonce_core *core, uint32_t id, tillonce_part part,
                                  const char **text, size_t *size) {
    *text = "";
    *size = 0;
    tlo_place place = tlo_search_id(core, id);
    if (place.intent_at == 0 || part > TILLONCE_PART_PROFILE) {
        return core->error != TILLONCE_OK ? tlo_error(core) : TILLONCE_ERR_NOT_FOUND;
    }
    bool of_status = part == TILLONCE_PART_RESPONSE || part == TILLONCE_PART_NOTE;
    uint32_t at = of_status ? place.status_at : place.intent_at;
    const tlo_record *record = tlo_secret_load(core, at);
    if (record->type == 0) {
        return tlo_error(core);
    }
    unsigned which = part == TILLONCE_PART_NOTE ? TLO_LABEL : TLO_SECRET;
    if (part >= TILLONCE_PART_URL) {
        endpoint_search wanted = {record->value[TLO_ENDPOINT_HASH] ^ core->home, 0};
        tlo_search(core, &wanted.hash, match_endpoint, &wanted);
        if (wanted.at == 0 || tlo_journal_load(core, wanted.at)->type == 0) {
            return tlo_error(core);
        }
        which = TLO_NAME + (unsigned)(part - TILLONCE_PART_URL);
    }
    *text = record->text[which];
    *size = record->value[which];
    const char *nul = of_status || which != TLO_SECRET ? NULL : memchr(*text, '\0', *size);
    if (nul != NULL) {
        size_t path_size = (size_t)(nul - *text);
        *text = part == TILLONCE_PART_BODY ? nul + 1 : *text;
        *size = part == TILLONCE_PART_BODY ? *size - path_size - 1 : path_size;
    }
    return TILLONCE_OK;
}
