// Reads the longer texts of an intent.
#include <string.h>

#include "../journal/journal.h"
#include "../ledger/ledger.h"

// Loads the record that holds the part; a blank one if the store keeps it no more.
static const tlo_record *part_load(tillonce_core *core, const uint32_t *place, unsigned part) {
    uint32_t at = place[TLO_INTENT_HALF];
    if (part == TILLONCE_PART_RESPONSE || part == TILLONCE_PART_NOTE) {
        at = place[TLO_STATUS_HALF];
    }
    const tlo_record *record = tlo_secret_load(core, at);
    if (part < TILLONCE_PART_URL) {
        return record;
    }
    uint32_t hash = record->value[TLO_ENDPOINT_HASH] ^ core->home;
    return tlo_journal_load(core, *tlo_search_one(core, hash, TLO_ENDPOINT));
}

tillonce_error tillonce_core_read(tillonce_core *core, uint32_t id, tillonce_part part,
                                  const char **text, size_t *size) {
    const uint32_t *place = tlo_locate(core, id);
    if (place[TLO_INTENT_HALF] == 0 || part > TILLONCE_PART_PROFILE) {
        *text = (const char *)core->work; // as for any other empty part
        *size = 0;
        return core->error != TILLONCE_OK ? tlo_error(core) : TILLONCE_ERR_NOT_FOUND;
    }
    const tlo_record *record = part_load(core, place, part);
    unsigned which = part >= TILLONCE_PART_URL    ? TLO_NAME + part - TILLONCE_PART_URL
                     : part == TILLONCE_PART_NOTE ? TLO_LABEL
                                                  : TLO_SECRET;
    const char *start = record->text[which];
    size_t length = record->value[which];
    // A NUL divides the path from the body.
    for (size_t i = 0; i < length; i++) {
        if (start[i] != '\0') {
            continue;
        }
        if (part == TILLONCE_PART_PATH) {
            length = i;
        } else if (part == TILLONCE_PART_BODY) {
            start += i + 1;
            length -= i + 1;
        }
        break;
    }
    *text = start;
    *size = length;
    return tlo_error(core);
}
