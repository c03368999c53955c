// Checks an operation, and tells a repeat, which joins its intent, from a new one.
#include "submit.h"

#include <string.h>

#include "clock.h"
#include "ledger.h"
#include "text.h"

// Three capitals in one number, or 0 for none.
static uint32_t currency_code(const char *currency) {
    size_t size = tlo_length(currency);
    uint32_t code = 0;
    for (size_t i = size; i-- > 0;) {
        unsigned capital = (uint8_t)currency[i] & ~0x20U;
        if (capital < 'A' || capital > 'Z' || size != 3) {
            return TLO_BAD_CURRENCY;
        }
        code = code << 8U | capital;
    }
    return code;
}

void tlo_submission_init(tillonce_core *core, const tillonce_time *now,
                         const tillonce_operation *operation, tlo_submission *given) {
    tlo_clock_advance(core, now);
    memset(given, 0, sizeof *given);
    given->record.type = TLO_INTENT;
    given->record.core = core;
    given->operation = operation;
    given->send_within = operation->send_within_ms != 0 ? operation->send_within_ms
                                                        : core->config->settings.send_within_ms;
    tlo_record_set_text(&given->record, TLO_LABEL, operation->tag);
    uint32_t *value = given->record.value;
    value[TLO_TRAITS] = operation->kind | (unsigned)operation->method << TLO_METHOD_SHIFT;
    value[TLO_AMOUNT] = (uint32_t)operation->amount;
    value[TLO_AMOUNT_HIGH] = (uint32_t)((uint64_t)operation->amount >> 32U);
    value[TLO_ENDPOINT_HASH] = core->endpoint ^ core->home;
    value[TLO_CURRENCY] = currency_code(operation->currency);
    given->body = operation->path; // stands in for an absent body, of which no byte is read
    if (operation->body != NULL) {
        given->body = operation->body;
        given->body_size = operation->body_size != 0 ? operation->body_size : strlen(given->body);
    }
}

static tillonce_error check(tlo_submission *given) {
    const tillonce_operation *operation = given->operation;
    const char *path = operation->path;
    if (path == NULL || path[0] != '/') {
        return TILLONCE_ERR_BAD_PATH;
    }
    size_t length = 0;
    for (; path[length] != '\0'; length++) {
        if (path[length] <= ' ' || path[length] > '~' || path[length] == '#' ||
            length == TILLONCE_PATH_MAX) {
            return TILLONCE_ERR_BAD_PATH;
        }
    }
    given->path_size = length + 1;
    if ((unsigned)operation->kind > TILLONCE_ACTION ||
        (unsigned)operation->method > TILLONCE_DELETE) {
        return TILLONCE_ERR_BAD_KIND;
    }
    if (!tlo_is_text(operation->tag, TILLONCE_TAG_MAX)) {
        return TILLONCE_ERR_BAD_TAG;
    }
    uint32_t *value = given->record.value;
    if (operation->amount < 0 || value[TLO_CURRENCY] == TLO_BAD_CURRENCY) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    if (given->send_within - 1 >= TILLONCE_DURATION_MAX_MS) {
        return TILLONCE_ERR_BAD_DURATION;
    }
    uint32_t max = given->record.core->counters.request_max;
    value[TLO_SECRET] = (uint32_t)(given->path_size + given->body_size);
    if (given->body_size > max || value[TLO_SECRET] - 1 > max) {
        return TILLONCE_ERR_TOO_LARGE;
    }
    return TILLONCE_OK;
}

// By its reference, which may have a newer attempt by now. A parent that is gone from the store
// cannot be compared.
static bool is_parent(tillonce_core *core, uint32_t id, const char *ref) {
    if (id == 0) {
        return ref == NULL;
    }
    if (ref == NULL) {
        return false;
    }
    tillonce_intent parent;
    parent.id = 0;
    (void)tillonce_core_get(core, id, &parent);
    return parent.id == 0 || strcmp(parent.ref, ref) == 0;
}

static bool has_same_bytes(const tlo_submission *given, const tlo_record *known) {
    const char *stored = known->text[TLO_SECRET];
    uint32_t size = known->value[TLO_SECRET];
    // Salvage leaves none where it could not read them.
    return size == 0 || (size == given->record.value[TLO_SECRET] &&
                         strcmp(stored, given->operation->path) == 0 &&
                         memcmp(stored + given->path_size, given->body, given->body_size) == 0);
}

static tillonce_error join(const tlo_submission *given) {
    tillonce_intent *intent = given->intent;
    if (intent->acknowledged) {
        return TILLONCE_ERR_ACKNOWLEDGED;
    }
    if (!is_parent(given->record.core, intent->parent, given->operation->parent_ref)) {
        return TILLONCE_ERR_CONFLICT;
    }
    const tlo_record *known = tlo_secret_load(
        given->record.core, tlo_slot_find(given->record.core, intent->id)->intent_at);
    const uint32_t *value = given->record.value;
    // The currency and the endpoint stand between the halves of the amount.
    size_t terms_size = (TLO_AMOUNT_HIGH + 1 - TLO_AMOUNT) * sizeof *value;
    if (((known->value[TLO_TRAITS] ^ value[TLO_TRAITS]) & (TLO_KIND_MASK | TLO_METHOD_MASK)) != 0 ||
        memcmp(&known->value[TLO_AMOUNT], &value[TLO_AMOUNT], terms_size) != 0 ||
        !has_same_bytes(given, known) ||
        (given->operation->key != NULL && strcmp(given->operation->key, intent->key) != 0)) {
        return TILLONCE_ERR_CONFLICT;
    }
    intent->duplicate = true;
    return TILLONCE_OK;
}

TLO_APART static tillonce_error join_or_admit(tlo_submission *given) {
    const tillonce_operation *operation = given->operation;
    tillonce_intent *intent = given->intent;
    tillonce_core *core = given->record.core;
    tillonce_error error = tillonce_core_find(core, operation->ref, operation->replaces, intent);
    if (operation->replaces != NULL) {
        if (error != TILLONCE_OK) {
            return error;
        }
        uint32_t latest = tlo_search_ref(core, operation->ref, NULL);
        if (latest != intent->id) {
            error = tillonce_core_get(core, latest, intent);
        } else if (intent->state != TILLONCE_FAILED) {
            return TILLONCE_ERR_NOT_FAILED;
        } else if (operation->key != NULL &&
                   tlo_search_ref(core, operation->ref, operation->key) != 0) {
            return TILLONCE_ERR_BAD_KEY;
        } else {
            return tlo_admit(given);
        }
    }
    if (error == TILLONCE_ERR_NOT_FOUND) {
        return tlo_admit(given);
    }
    return error == TILLONCE_OK ? join(given) : error;
}

tillonce_error tlo_submit(tlo_submission *given, tillonce_durability durability,
                          tillonce_intent *intent) {
    tillonce_core *core = given->record.core;
    given->intent = intent;
    tillonce_error error = tlo_endpoint_writable(core);
    if (error != TILLONCE_OK || (error = check(given)) != TILLONCE_OK) {
        return error;
    }
    error = join_or_admit(given);
    // A failed read can pass for a conflict, a missing parent or a full store.
    if (core->error != TILLONCE_OK) {
        return tlo_error(core);
    }
    if (error != TILLONCE_OK) {
        return error;
    }
    if (given->intent->duplicate) {
        core->counters.duplicates++;
        if (given->operation->acknowledges != 0) {
            return tillonce_core_acknowledge(core, given->operation->acknowledges, TILLONCE_SYNC);
        }
    } else {
        core->counters.submitted++;
    }
    return durability == TILLONCE_SYNC ? tillonce_core_commit(core) : TILLONCE_OK;
}

tillonce_error tillonce_core_submit(tillonce_core *core, const tillonce_time *now,
                                    const tillonce_operation *operation,
                                    tillonce_durability durability, tillonce_intent *intent) {
    tlo_submission given;
    tlo_submission_init(core, now, operation, &given);
    return tlo_submit(&given, durability, intent);
}
