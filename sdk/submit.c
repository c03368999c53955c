// Checks an operation, joins a repeat to its intent, and journals a new one.
#include <string.h>

#include "clock.h"
#include "ledger.h"
#include "pace.h"
#include "submit.h"
#include "text.h"

// More than an intent's numbers, key and seal take.
#define INTENT_BYTES (TLO_RECORD_HEAD_MAX + 4 + TLO_KEY_BYTES + TILLONCE_SEAL_OVERHEAD)

typedef struct submission {
    const tillonce_operation *operation;
    uint32_t path_size; // with its NUL
    uint32_t body_size;
    tlo_record record;
} submission;

static bool is_path(const char *path, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (path[i] <= ' ' || path[i] > '~' || path[i] == '#') {
            return false;
        }
    }
    return size - 1 < TILLONCE_PATH_MAX && path[0] == '/';
}

// Three capitals in one number; 0 for none, and UINT32_MAX for anything else.
uint32_t tlo_currency_code(const char *currency) {
    size_t size = tlo_length(currency);
    uint32_t code = 0;
    for (size_t i = size; i-- > 0;) {
        if (size != 3 || !tlo_is_letter((uint8_t)currency[i])) {
            return UINT32_MAX;
        }
        code = code << 8U | ((uint8_t)currency[i] & 0x5FU);
    }
    return code;
}

static tillonce_error check(const tillonce_core *core, submission *given, uint32_t send_within) {
    const tillonce_operation *operation = given->operation;
    size_t path_size = tlo_length(operation->path);
    size_t body_size = operation->body_size;
    body_size = body_size != 0 && operation->body != NULL ? body_size : tlo_length(operation->body);
    uint32_t *value = given->record.value;
    value[TLO_CURRENCY] = tlo_currency_code(operation->currency);
    if (!is_path(operation->path, path_size)) {
        return TILLONCE_ERR_BAD_PATH;
    }
    if ((unsigned)operation->kind > TILLONCE_ACTION ||
        (unsigned)operation->method > TILLONCE_DELETE) {
        return TILLONCE_ERR_BAD_KIND;
    }
    if (!tlo_is_text(operation->tag, TILLONCE_TAG_MAX)) {
        return TILLONCE_ERR_BAD_TAG;
    }
    if (operation->amount < 0 || value[TLO_CURRENCY] == UINT32_MAX) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    if (send_within - 1 >= TILLONCE_DURATION_MAX_MS) {
        return TILLONCE_ERR_BAD_DURATION;
    }
    uint32_t max = core->counters.request_max;
    if (body_size > max || path_size + body_size > max) {
        return TILLONCE_ERR_TOO_LARGE;
    }
    given->path_size = (uint32_t)path_size + 1;
    given->body_size = (uint32_t)body_size;
    value[TLO_TRAITS] |= operation->kind | (unsigned)operation->method << TLO_METHOD_SHIFT;
    value[TLO_SEND_WITHIN] = send_within ^ TLO_USUAL_SEND_WITHIN;
    value[TLO_AMOUNT] = (uint32_t)operation->amount;
    value[TLO_AMOUNT_HIGH] = (uint32_t)(operation->amount >> 32);
    value[TLO_ENDPOINT_HASH] = core->endpoint ^ core->home;
    return TILLONCE_OK;
}

static bool has_same_bytes(const submission *given, const tlo_record *known) {
    const char *stored = known->text[TLO_SECRET];
    uint32_t size = known->value[TLO_SECRET];
    // Salvage leaves none where it could not read them.
    return size == 0 ||
           (size == given->path_size + given->body_size &&
            memcmp(stored, given->operation->path, given->path_size) == 0 &&
            (given->body_size == 0 ||
             memcmp(stored + given->path_size, given->operation->body, given->body_size) == 0));
}

// By its reference, which may have a newer attempt by now. A forgotten parent cannot be compared.
static bool is_parent(tillonce_core *core, uint32_t id, const char *ref) {
    if (id == 0 || ref == NULL) {
        return id == 0 && ref == NULL;
    }
    const tlo_record *parent = tlo_journal_load(core, tlo_search_id(core, id).intent_at);
    size_t size = strlen(ref);
    return parent->type == 0 || (parent->value[TLO_NAME] == TLO_KEY_BYTES + size &&
                                 memcmp(parent->text[TLO_NAME] + TLO_KEY_BYTES, ref, size) == 0);
}

static tillonce_error join(tillonce_core *core, submission *given, tillonce_intent *intent) {
    const tillonce_operation *operation = given->operation;
    if (intent->acknowledged) {
        return TILLONCE_ERR_ACKNOWLEDGED;
    }
    uint32_t traits = given->record.value[TLO_TRAITS];
    uint32_t currency = given->record.value[TLO_CURRENCY];
    if (!is_parent(core, intent->parent, operation->parent_ref)) {
        return TILLONCE_ERR_CONFLICT;
    }
    const tlo_record *known = tlo_secret_load(core, tlo_slot_find(core, intent->id)->intent_at);
    if (core->error != TILLONCE_OK) {
        return tlo_error(core);
    }

    if (intent->other_endpoint || intent->amount != operation->amount ||
        (operation->key != NULL && strcmp(operation->key, intent->key) != 0) ||
        known->value[TLO_CURRENCY] != currency ||
        ((known->value[TLO_TRAITS] ^ traits) & (TLO_KIND_MASK | TLO_METHOD_MASK)) != 0 ||
        !has_same_bytes(given, known)) {
        return TILLONCE_ERR_CONFLICT;
    }
    intent->duplicate = true;
    core->counters.duplicates++;
    return TILLONCE_OK;
}

static uint32_t copy_request(tillonce_core *core, const submission *given) {
    memcpy(core->work, given->operation->path, given->path_size);
    if (given->body_size != 0) {
        memcpy(core->work + given->path_size, given->operation->body, given->body_size);
    }
    return given->path_size + given->body_size;
}

// A dry run, with the room that the real request will have at the least.
static bool profile_accepts(tillonce_core *core, const submission *given) {
    const tillonce_profile *profile = core->profile;
    if (profile->rewrite == NULL) {
        return true;
    }
    char key[TILLONCE_KEY_LENGTH + 1];
    tlo_format_key(core->seal_check, key);
    tillonce_draft draft = {
        .text = (char *)core->work,
        .size = copy_request(core, given),
        .capacity = core->config->limits.record_bytes - 280,
        .kind = given->operation->kind,
        .key = key + (profile->key_length != 0 ? TILLONCE_KEY_LENGTH - profile->key_length : 0),
        .ref = given->operation->ref,
        .ref_size = strlen(given->operation->ref),
        .operation = (const char *)core->work,
    };
    draft.operation_size = draft.size;
    return profile->rewrite(profile, &draft);
}

static tillonce_error admit(tillonce_core *core, submission *given, tillonce_intent *intent) {
    const tillonce_operation *operation = given->operation;
    uint32_t *value = given->record.value;
    if (core->config->seal == NULL && tlo_holds_card_data(operation->body, given->body_size)) {
        return TILLONCE_ERR_CARD_DATA;
    }
    if (!profile_accepts(core, given)) {
        return TILLONCE_ERR_BAD_BODY;
    }
    if (operation->parent_ref != NULL) {
        if (tillonce_core_find(core, operation->parent_ref, NULL, intent) != TILLONCE_OK) {
            return TILLONCE_ERR_NO_PARENT;
        }
        if (intent->other_endpoint) {
            return TILLONCE_ERR_OTHER_ENDPOINT;
        }
        value[TLO_PARENT] = intent->id;
        value[TLO_TRAITS] |= TLO_AWAITS_PARENT;
    }
    const tlo_slot *finished = tlo_slot_find(core, operation->acknowledges);
    if (finished != NULL && !tlo_is_settled(finished->state)) {
        return TILLONCE_ERR_NOT_SETTLED;
    }
    value[TLO_ACKNOWLEDGES] = finished != NULL ? finished->id : 0;
    uint32_t size = INTENT_BYTES + given->path_size + given->body_size + value[TLO_LABEL] +
                    (uint32_t)strlen(operation->ref);
    // What is acknowledged in the same write leaves its slot, and its room for a verdict.
    bool fits = finished != NULL
                    ? tlo_ledger_affords(core, size - tlo_min(size, finished->intent_size))
                    : core->counters.live < core->config->limits.intents &&
                          tlo_ledger_affords(core, size + TLO_VERDICT_BYTES);
    // Parking must not open a block: that would commit an intent which may yet be refused.
    size += (value[TLO_TRAITS] & (TLO_FORWARDED | TLO_AWAITS_PARENT)) != 0 ? TLO_VERDICT_BYTES : 0;
    return fits && core->next_id <= INT32_MAX && tlo_endpoint_record(core) &&
                   tlo_journal_make_room(core, size, core->counters.live == 0)
               ? TILLONCE_OK
               : TILLONCE_ERR_FULL;
}

// Fills `key`, which starts as zeros, with a new key or the caller's own.
static tillonce_error key_choose(const tillonce_core *core, const char *own, uint8_t *key) {
    const tillonce_entropy *entropy = core->config->entropy;
    // Sixteen equal bytes come from a generator that is stuck, whatever it says.
    if (own == NULL &&
        (!entropy->fill(entropy->context, key) || memcmp(key, key + 1, TLO_KEY_BYTES - 1) == 0)) {
        return TILLONCE_ERR_ENTROPY;
    }
    // Any text is read. Only a well-formed key is spelt the same way again.
    unsigned digit = 0;
    for (const char *at = own; at != NULL && *at != '\0' && digit < 2 * TLO_KEY_BYTES; at++) {
        if (*at != '-') {
            uint8_t *byte = &key[digit++ / 2];
            *byte = (uint8_t)(*byte << 4U | ((*at > '9' ? *at + 9 : *at) & 0x0F));
        }
    }
    key[6] = (key[6] & 0x0FU) | 0x40U; // a version 4 UUID
    key[8] = (key[8] & 0x3FU) | 0x80U;
    char text[TILLONCE_KEY_LENGTH + 1];
    tlo_format_key(key, text);
    return own == NULL || strcmp(own, text) == 0 ? TILLONCE_OK : TILLONCE_ERR_BAD_KEY;
}

static tillonce_error create(tillonce_core *core, submission *given, tillonce_intent *intent) {
    tlo_record *record = &given->record;
    uint8_t name[TLO_KEY_BYTES + TILLONCE_REF_MAX] = {0};
    tillonce_error error = key_choose(core, given->operation->key, name);
    if (error != TILLONCE_OK) {
        return error;
    }
    size_t ref_size = strlen(given->operation->ref);
    memcpy(name + TLO_KEY_BYTES, given->operation->ref, ref_size);
    record->text[TLO_NAME] = (const char *)name;
    record->value[TLO_NAME] = TLO_KEY_BYTES + (uint32_t)ref_size;
    record->value[TLO_ID] = core->next_id;
    record->value[TLO_KEY_TTL] = (core->profile->unkeyed_kinds >> given->operation->kind & 1) != 0
                                     ? 1
                                     : tlo_stated_key_ttl(core) + 1;
    tlo_stamp(record);
    tlo_secret_seal(record, copy_request(core, given));
    tlo_ledger_write(record);
    tlo_describe_request(record, intent);
    record->text[TLO_NAME] = NULL;
    return tlo_error(core);
}

tillonce_error tlo_submit(tillonce_core *core, const tillonce_operation *operation,
                          uint32_t send_within, uint32_t traits, tillonce_intent *intent) {
    submission given = {.operation = operation, .record = {.type = TLO_INTENT, .core = core}};
    given.record.value[TLO_TRAITS] = traits;
    tlo_record_set_text(&given.record, TLO_LABEL, operation->tag);
    tillonce_error error = core->endpoint == 0 ? TILLONCE_ERR_CONFIG : tlo_ledger_writable(core);
    if (error != TILLONCE_OK || (error = check(core, &given, send_within)) != TILLONCE_OK) {
        return error;
    }
    const char *replaces = operation->replaces;
    if (replaces != NULL &&
        (error = tillonce_core_find(core, operation->ref, replaces, intent)) != TILLONCE_OK) {
        return error;
    }
    error = tillonce_core_find(core, operation->ref, NULL, intent);
    if (error == TILLONCE_OK) {
        if (replaces == NULL || !tlo_one_of(intent->key, replaces)) {
            return join(core, &given, intent);
        }
        if (intent->state != TILLONCE_FAILED) {
            return TILLONCE_ERR_NOT_FAILED;
        }
        if (operation->key != NULL && tlo_search_ref(core, operation->ref, operation->key) != 0) {
            return TILLONCE_ERR_BAD_KEY;
        }
    } else if (error != TILLONCE_ERR_NOT_FOUND) {
        return error;
    }
    if ((error = admit(core, &given, intent)) != TILLONCE_OK ||
        (error = create(core, &given, intent)) != TILLONCE_OK) {
        return core->error != TILLONCE_OK ? tlo_error(core) : error;
    }
    tlo_slot *slot = tlo_slot_find(core, intent->id);
    slot->dated = true;
    core->counters.submitted++;
    tlo_pace_favour(slot);
    if (slot->waiting) {
        intent->reason = TILLONCE_REASON_AWAITING_PARENT;
        slot->reason = TILLONCE_REASON_AWAITING_PARENT;
    }
    // This store cannot prove that nobody has sent a key that it did not make.
    if (operation->key != NULL) {
        slot->sent = true;
        slot->lost = true;
        slot->ask_first = true;
        intent->state = TILLONCE_UNKNOWN;
        slot->state = TILLONCE_UNKNOWN;
    }
    return TILLONCE_OK;
}

tillonce_error tlo_submit_finish(tillonce_core *core, const tillonce_operation *operation,
                                 const tillonce_intent *intent, tillonce_durability durability) {
    if (intent->duplicate && operation->acknowledges != 0) {
        return tillonce_core_acknowledge(core, operation->acknowledges, TILLONCE_SYNC);
    }
    tlo_slot *slot = tlo_slot_find(core, intent->id);
    // These are meant to wait, so their proof of a non-send is written at once.
    if (!intent->duplicate && (slot->waiting || slot->stored_sale)) {
        tlo_park(slot);
    }
    return durability == TILLONCE_SYNC ? tillonce_core_commit(core) : tlo_error(core);
}

tillonce_error tillonce_core_submit(tillonce_core *core, const tillonce_time *now,
                                    const tillonce_operation *operation,
                                    tillonce_durability durability, tillonce_intent *intent) {
    tlo_clock_advance(core, now);
    uint32_t send_within = operation->send_within_ms != 0 ? operation->send_within_ms
                                                          : core->config->settings.send_within_ms;
    tillonce_error error = tlo_submit(core, operation, send_within, 0, intent);
    return error == TILLONCE_OK ? tlo_submit_finish(core, operation, intent, durability) : error;
}
