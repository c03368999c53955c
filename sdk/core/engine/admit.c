// Makes a new intent: finds it room and a key, and journals it.
#include <string.h>

#include "../ledger/ledger.h"
#include "../text/cards.h"
#include "../text/text.h"
#include "clock.h"
#include "draft.h"
#include "pace.h"
#include "submit.h"

// More than an intent's frame, numbers and seal take.
#define INTENT_BYTES (TLO_RECORD_HEAD_MAX + 4 + TILLONCE_SEAL_OVERHEAD)
// The most that precedes an intent's request in the work buffer.
#define BEFORE_REQUEST_BYTES 280

// These are meant to wait, so their proof of a non-send is written at once.
static bool starts_parked(const tlo_submission *given) {
    return (given->record.value[TLO_TRAITS] & (TLO_FORWARDED | TLO_AWAITS_PARENT)) != 0;
}

// Puts the path, a NUL and the body in the work buffer.
static char *copy_request(const tlo_submission *given) {
    char *work = (char *)given->record.core->work;
    work = memcpy(work, given->operation->path, given->path_size);
    memcpy(work + given->path_size, given->body, given->body_size);
    return work;
}

// A dry run, with the room that the real request will have at the least. It also proves that the
// caller's own key was read as it is written.
static tillonce_error rehearse(const tlo_submission *given) {
    tlo_draft keyed;
    tlo_draft_init(&keyed, &given->record, copy_request(given));
    const char *own = given->operation->key;
    if (own != NULL && strcmp(own, keyed.key_room + 1) != 0) {
        return TILLONCE_ERR_BAD_KEY;
    }
    const tillonce_profile *profile = given->record.core->profile;
    keyed.draft.capacity -= BEFORE_REQUEST_BYTES;
    if (profile->rewrite != NULL && !profile->rewrite(profile, &keyed.draft)) {
        return TILLONCE_ERR_BAD_BODY;
    }
    return TILLONCE_OK;
}

// The caller's intent holds the parent for the time being.
static tillonce_error parent_link(tlo_submission *given) {
    const char *ref = given->operation->parent_ref;
    tillonce_intent *parent = given->intent;
    if (ref == NULL) {
        return TILLONCE_OK;
    }
    if (tillonce_core_find(given->record.core, ref, NULL, parent) != TILLONCE_OK) {
        return TILLONCE_ERR_NO_PARENT;
    }
    if (parent->other_endpoint) {
        return TILLONCE_ERR_OTHER_ENDPOINT;
    }
    given->record.value[TLO_PARENT] = parent->id;
    given->record.value[TLO_TRAITS] |= TLO_AWAITS_PARENT;
    return TILLONCE_OK;
}

static tillonce_error room_make(tlo_submission *given) {
    tillonce_core *core = given->record.core;
    uint32_t *value = given->record.value;
    const tlo_slot *finished = tlo_slot_find(core, given->operation->acknowledges);
    uint32_t size = INTENT_BYTES + value[TLO_SECRET] + value[TLO_NAME] + value[TLO_LABEL];
    uint32_t growth = size + TLO_VERDICT_BYTES;
    if (finished != NULL) {
        if (!tlo_is_settled(finished->state)) {
            return TILLONCE_ERR_NOT_SETTLED;
        }
        // What is acknowledged in the same write leaves its slot, and its room for a verdict.
        value[TLO_ACKNOWLEDGES] = finished->id;
        growth = size - finished->intent_size; // may wrap, as that is part of what is used
    } else if (core->counters.live >= core->config->limits.intents) {
        return TILLONCE_ERR_FULL;
    }
    // Parking must not open a block: that would commit an intent which may yet be refused.
    if (starts_parked(given)) {
        size += TLO_VERDICT_BYTES;
    }
    if (!tlo_ledger_affords(core, growth) || core->next_id > INT32_MAX ||
        !tlo_endpoint_record(core) || !tlo_room_for_newcomer(core, size)) {
        return TILLONCE_ERR_FULL;
    }
    return TILLONCE_OK;
}

// Any text is read. Only a well-formed key is spelt the same way again by the dry run.
static void key_read(const char *text, uint8_t *key) {
    unsigned bits = 0;
    for (unsigned digit = 0; *text != '\0' && digit < 2 * TLO_KEY_BYTES; text++) {
        unsigned letter = (uint8_t)*text;
        if (letter != '-') {
            bits = bits * 16 + (letter > '9' ? letter - 'a' + 10 : letter - '0');
            key[digit++ / 2] = (uint8_t)bits;
        }
    }
}

// Fills `key` with a new one or the caller's own.
TLO_APART static tillonce_error key_choose(const tlo_submission *given, uint8_t *key) {
    const tillonce_entropy *entropy = given->record.core->config->entropy;
    const char *own = given->operation->key;
    if (own != NULL) {
        key_read(own, key);
    } else if (!entropy->fill(entropy->context, key) ||
               memcmp(key, key + 1, TLO_KEY_BYTES - 1) == 0) {
        // Sixteen equal bytes come from a generator that is stuck, whatever it says.
        return TILLONCE_ERR_ENTROPY;
    }
    key[6] = (key[6] & 0x0FU) + 0x40U; // a version 4 UUID
    key[8] = (key[8] & 0x3FU) + 0x80U;
    return TILLONCE_OK;
}

static void intent_write(tlo_submission *given) {
    tlo_record *record = &given->record;
    tlo_stamp(record);
    copy_request(given);
    tlo_secret_seal(record, record->value[TLO_SECRET]);
    tlo_ledger_write(record);
}

static void intent_start(const tlo_submission *given) {
    tlo_slot *slot = tlo_slot_find(given->record.core, given->record.value[TLO_ID]);
    if (slot == NULL) {
        return; // the ledger has refused the record, and the core has failed
    }
    slot->core->counters.submitted++;
    tlo_pace_favour(slot);
    slot->dated = true;
    if (slot->waiting) {
        slot->reason = TILLONCE_REASON_AWAITING_PARENT;
    }
    // This store cannot prove that nobody has sent a key that it did not make.
    if (given->operation->key != NULL) {
        slot->sent = true;
        slot->lost = true;
        slot->ask_first = true;
        slot->state = TILLONCE_UNKNOWN;
    }
    if (starts_parked(given)) {
        tlo_park(slot);
    }
}

// The key is filled in later, before the reference.
static void name_begin(tlo_submission *given) {
    char *ref =
        strncpy((char *)given->name + TLO_KEY_BYTES, given->operation->ref, TILLONCE_REF_MAX);
    given->record.text[TLO_NAME] = ref - TLO_KEY_BYTES;
    given->record.value[TLO_NAME] = TLO_KEY_BYTES + (uint32_t)strlen(ref);
}

tillonce_error tlo_admit(tlo_submission *given) {
    name_begin(given);
    if (given->record.core->config->seal == NULL &&
        tlo_holds_card_data(given->body, given->body_size)) {
        return TILLONCE_ERR_CARD_DATA;
    }
    // Making room may write, so every other reason to refuse comes before it.
    tillonce_error error = key_choose(given, given->name);
    if (error != TILLONCE_OK || (error = rehearse(given)) != TILLONCE_OK ||
        (error = parent_link(given)) != TILLONCE_OK || (error = room_make(given)) != TILLONCE_OK) {
        return error;
    }
    intent_write(given);
    intent_start(given);
    tlo_describe_request(&given->record, given->intent);
    return TILLONCE_OK;
}
