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

// Loads the record that holds the part, and says which of its texts that is.
static unsigned part_load(tillonce_core *core, const uint32_t place[TLO_HALVES], unsigned part) {
    bool of_status = part == TILLONCE_PART_RESPONSE || part == TILLONCE_PART_NOTE;
    const tlo_record *record =
        tlo_secret_load(core, of_status ? place[TLO_STATUS_HALF] : place[TLO_INTENT_HALF]);
    if (part < TILLONCE_PART_URL) {
        return part == TILLONCE_PART_NOTE ? TLO_LABEL : TLO_SECRET;
    }
    endpoint_search wanted = {record->value[TLO_ENDPOINT_HASH] ^ core->home, 0};
    tlo_search_blocks(core, wanted.hash, match_endpoint, &wanted);
    tlo_journal_load(core, wanted.at);
    return TLO_NAME + part - TILLONCE_PART_URL;
}

tillonce_error tillonce_core_read(tillonce_core *core, uint32_t id, tillonce_part part,
                                  const char **text, size_t *size) {
    *text = "";
    *size = 0;
    const uint32_t *place = tlo_locate(core, id);
    if (place[TLO_INTENT_HALF] == 0 || part > TILLONCE_PART_PROFILE) {
        return core->error != TILLONCE_OK ? tlo_error(core) : TILLONCE_ERR_NOT_FOUND;
    }
    unsigned which = part_load(core, place, part);
    *text = core->record.text[which];
    *size = core->record.value[which];
    const char *nul = memchr(*text, '\0', *size);
    if (nul != NULL && part == TILLONCE_PART_PATH) {
        *size = (size_t)(nul - *text);
    } else if (nul != NULL && part == TILLONCE_PART_BODY) {
        *size -= (size_t)(nul + 1 - *text);
        *text = nul + 1;
    }
    return tlo_error(core);
}
