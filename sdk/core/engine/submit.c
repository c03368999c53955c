// Checks an operation, and tells a repeat, which joins its intent, from a new one.
#include "submit.h"

#include <string.h>

#include "../ledger/ledger.h"
#include "../text/text.h"
#include "../text/utf8.h"
#include "clock.h"

// Three capitals in one number, which stays 0 for none.
static bool currency_read(const char *currency, uint32_t *code) {
    size_t size = tlo_length(currency);
    for (size_t i = size; i-- > 0;) {
        unsigned capital = (uint8_t)currency[i] & ~0x20U;
        if (capital < 'A' || capital > 'Z' || size != 3) {
            return false;
        }
        *code = *code << 8U | capital;
    }
    return true;
}

static tillonce_error path_and_body_read(tlo_submission *given,
                                         const tillonce_operation *operation) {
    const char *path = operation->path;
    if (path == NULL || path[0] != '/') {
        return TILLONCE_ERR_BAD_PATH;
    }
    size_t length = 0;
    for (; path[length] != '\0'; length++) {
        unsigned letter = (uint8_t)path[length];
        if (letter <= ' ' || letter > '~' || letter == '#' || length == TILLONCE_PATH_MAX) {
            return TILLONCE_ERR_BAD_PATH;
        }
    }
    given->path_size = length + 1;
    given->body = path; // stands in for an absent body, of which no byte is read
    if (operation->body != NULL) {
        given->body = operation->body;
        given->body_size = operation->body_size != 0 ? operation->body_size : strlen(given->body);
    }
    size_t size = length + given->body_size;
    if (size < length || size > given->record.core->counters.request_max) {
        return TILLONCE_ERR_TOO_LARGE;
    }
    given->record.value[TLO_SECRET] = (uint32_t)size + 1;
    return TILLONCE_OK;
}

tillonce_error tlo_submission_init(tillonce_core *core, const tillonce_time *now,
                                   const tillonce_operation *operation, tlo_submission *given) {
    tlo_clock_advance(core, now);
    memset(given, 0, sizeof *given);
    given->record.type = TLO_INTENT;
    given->record.core = core;
    given->operation = operation;
    tillonce_error error = tlo_endpoint_writable(core);
    if (error != TILLONCE_OK) {
        return error;
    }
    uint32_t *value = given->record.value;
    value[TLO_ID] = core->next_id;
    value[TLO_ENDPOINT_HASH] = core->endpoint ^ core->home;
    value[TLO_SEND_WITHIN] = operation->send_within_ms != 0 ? operation->send_within_ms
                                                            : core->config->settings.send_within_ms;
    if ((unsigned)operation->kind > TILLONCE_ACTION ||
        (unsigned)operation->method > TILLONCE_DELETE) {
        return TILLONCE_ERR_BAD_KIND;
    }
    value[TLO_TRAITS] = operation->kind | (unsigned)operation->method << TLO_METHOD_SHIFT;
    bool unkeyed = (core->profile->unkeyed_kinds >> operation->kind & 1) != 0;
    value[TLO_KEY_TTL] = (unkeyed ? 0 : core->key_ttl) + 1;
    if (!tlo_is_text(operation->tag, TILLONCE_TAG_MAX)) {
        return TILLONCE_ERR_BAD_TAG;
    }
    tlo_record_set_text(&given->record, TLO_LABEL, operation->tag);
    value[TLO_AMOUNT] = (uint32_t)operation->amount;
    value[TLO_AMOUNT_HIGH] = (uint32_t)((uint64_t)operation->amount >> 32U);
    if (operation->amount < 0 || !currency_read(operation->currency, &value[TLO_CURRENCY])) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    return path_and_body_read(given, operation);
}

static bool has_same_bytes(const tlo_submission *given, const tlo_record *known) {
    uint32_t size = known->value[TLO_SECRET];
    // Salvage leaves none where it could not read them.
    return size == 0 ||
           (size == given->record.value[TLO_SECRET] &&
            strcmp(known->text[TLO_SECRET], given->operation->path) == 0 &&
            memcmp(known->text[TLO_SECRET] + given->path_size, given->body, given->body_size) == 0);
}

_Static_assert(TLO_CURRENCY == TLO_AMOUNT + 1 && TLO_ENDPOINT_HASH == TLO_AMOUNT + 2 &&
                   TLO_AMOUNT_HIGH == TLO_AMOUNT + 3,
               "join() compares these in one go");

// Takes the operation as a repeat of the intent that was found, if they are the same request.
static tillonce_error join(const tlo_submission *given) {
    tillonce_core *core = given->record.core;
    tillonce_intent *intent = given->intent;
    if (intent->acknowledged) {
        return TILLONCE_ERR_ACKNOWLEDGED;
    }
    // A parent counts by its reference, which may have a newer attempt by now. A forgotten one
    // cannot be compared.
    const char *parent_ref = given->operation->parent_ref;
    tillonce_intent parent;
    if (parent_ref == NULL ? intent->parent != 0
                           : intent->parent == 0 ||
                                 (tillonce_core_get(core, intent->parent, &parent) == TILLONCE_OK &&
                                  strcmp(parent.ref, parent_ref) != 0)) {
        return TILLONCE_ERR_CONFLICT;
    }
    const tlo_record *known = tlo_secret_load(core, tlo_slot_find(core, intent->id)->intent_at);
    const uint32_t *value = given->record.value;
    // The currency and the endpoint stand between the halves of the amount.
    size_t terms_size = (TLO_AMOUNT_HIGH + 1 - TLO_AMOUNT) * sizeof *value;
    if (((known->value[TLO_TRAITS] ^ value[TLO_TRAITS]) & (TLO_KIND_MASK | TLO_METHOD_MASK)) != 0 ||
        memcmp(&known->value[TLO_AMOUNT], &value[TLO_AMOUNT], terms_size) != 0 ||
        !has_same_bytes(given, known)) {
        return TILLONCE_ERR_CONFLICT;
    }
    if (given->operation->key != NULL && strcmp(given->operation->key, intent->key) != 0) {
        return TILLONCE_ERR_CONFLICT;
    }
    intent->duplicate = true;
    core->counters.duplicates++;
    uint32_t finished = given->operation->acknowledges;
    return finished != 0 ? tillonce_core_acknowledge(core, finished, TILLONCE_SYNC) : TILLONCE_OK;
}

// `replaces` frees the reference only while it names the latest attempt. Once there is a newer one,
// the call is a repeat of the one that made it.
TLO_APART static tillonce_error join_or_admit(tlo_submission *given) {
    const tillonce_operation *operation = given->operation;
    tillonce_core *core = given->record.core;
    tillonce_error error =
        tillonce_core_find(core, operation->ref, operation->replaces, given->intent);
    if (operation->replaces != NULL) {
        if (error != TILLONCE_OK) {
            return error;
        }
        uint32_t latest = tlo_search_ref(core, operation->ref, NULL);
        if (latest != given->intent->id) {
            error = tillonce_core_get(core, latest, given->intent);
        } else if (given->intent->state != TILLONCE_FAILED) {
            return TILLONCE_ERR_NOT_FAILED;
        } else if (operation->key != NULL &&
                   tlo_search_ref(core, operation->ref, operation->key) != 0) {
            return TILLONCE_ERR_BAD_KEY;
        } else {
            error = TILLONCE_ERR_NOT_FOUND; // the reference is free again
        }
    }
    if (error == TILLONCE_ERR_NOT_FOUND) {
        return given->refusal != TILLONCE_OK ? (tillonce_error)given->refusal : tlo_admit(given);
    }
    return error == TILLONCE_OK ? join(given) : error;
}

tillonce_error tlo_submit(tlo_submission *given, tillonce_durability durability,
                          tillonce_intent *intent) {
    tillonce_core *core = given->record.core;
    given->intent = intent;
    uint32_t *send_within = &given->record.value[TLO_SEND_WITHIN];
    if (*send_within - 1 >= TILLONCE_DURATION_MAX_MS) {
        return TILLONCE_ERR_BAD_DURATION;
    }
    *send_within ^= TLO_USUAL_SEND_WITHIN;
    tillonce_error error = join_or_admit(given);
    // A failed read can pass for a conflict, a missing parent or a full store. A commit reports it.
    if (core->error != TILLONCE_OK || (error == TILLONCE_OK && durability == TILLONCE_SYNC)) {
        error = tillonce_core_commit(core);
    }
    return error;
}

tillonce_error tillonce_core_submit(tillonce_core *core, const tillonce_time *now,
                                    const tillonce_operation *operation,
                                    tillonce_durability durability, tillonce_intent *intent) {
    tlo_submission given;
    tillonce_error error = tlo_submission_init(core, now, operation, &given);
    return error == TILLONCE_OK ? tlo_submit(&given, durability, intent) : error;
}
