// Tells a repeat, which joins its intent, from a new operation.
#include "admit.h"
#include "endpoint.h"
#include "slots.h"
#include "timing.h"

// A parent counts by its reference, which may have a newer attempt by now. A forgotten one cannot
// be compared.
static bool has_same_parent(tillonce_core *core, const char *parent_ref, uint32_t parent_id) {
    if (parent_ref == NULL || parent_id == 0) {
        return parent_ref == NULL && parent_id == 0;
    }
    tillonce_intent parent;
    return tillonce_core_get(core, parent_id, &parent) != TILLONCE_OK ||
           strcmp(parent.ref, parent_ref) == 0;
}

static bool has_same_bytes(const tlo_submission *given, tlo_text request) {
    // Salvage leaves none where it could not read them.
    if (request.size == 0) {
        return true;
    }
    size_t path_size = given->path.size + 1;
    return request.size == tlo_submission_size(given) &&
           memcmp(request.bytes, given->path.bytes, path_size) == 0 &&
           memcmp(request.bytes + path_size, given->body.bytes, given->body.size) == 0;
}

static bool has_same_terms(tillonce_core *core, const tlo_submission *given, uint32_t id) {
    tlo_terms known;
    return tlo_ledger_load_terms(&core->ledger, tlo_ledger_locate(&core->ledger, id).terms_at,
                                 TLO_OPENED, &known) &&
           known.kind == given->operation->kind && known.method == given->operation->method &&
           known.amount == given->amount && strcmp(known.currency, given->currency) == 0 &&
           known.endpoint == core->ledger.endpoint && has_same_bytes(given, known.request);
}

// Takes the operation as a repeat of the intent that was found, if they are the same request.
static tillonce_error join_intent(tillonce_core *core, const tlo_submission *given,
                                  tillonce_intent *intent) {
    const tillonce_operation *operation = given->operation;
    if (intent->acknowledged) {
        return TILLONCE_ERR_ACKNOWLEDGED;
    }
    if (!has_same_parent(core, operation->parent_ref, intent->parent) ||
        !has_same_terms(core, given, intent->id) ||
        (operation->key != NULL && strcmp(operation->key, intent->key) != 0)) {
        return TILLONCE_ERR_CONFLICT;
    }
    intent->duplicate = true;
    core->counters.duplicates++;
    if (operation->acknowledges != 0) {
        return tillonce_core_acknowledge(core, operation->acknowledges, TILLONCE_SYNC);
    }
    return TILLONCE_OK;
}

// `found` is the result of looking for the reference's latest attempt. A second tap adds no risk,
// so it joins its sale before any limit is asked.
static tillonce_error join_or_admit(tillonce_core *core, const tlo_submission *given,
                                    tillonce_error found, tillonce_intent *intent) {
    if (found == TILLONCE_ERR_NOT_FOUND) {
        return tlo_admit(core, given, intent);
    }
    return found == TILLONCE_OK ? join_intent(core, given, intent) : found;
}

// `replaces` frees the reference only while it names the latest attempt. Once there is a newer one,
// the call is a repeat of the one that made it.
static tillonce_error replace_attempt(tillonce_core *core, const tlo_submission *given,
                                      tillonce_intent *replaced) {
    const tillonce_operation *operation = given->operation;
    uint32_t latest = tlo_ledger_find_ref(&core->ledger, operation->ref, NULL);
    if (latest != replaced->id) {
        return join_or_admit(core, given, tillonce_core_get(core, latest, replaced), replaced);
    }
    if (replaced->state != TILLONCE_FAILED) {
        return TILLONCE_ERR_NOT_FAILED;
    }
    if (operation->key != NULL &&
        tlo_ledger_find_ref(&core->ledger, operation->ref, operation->key) != 0) {
        return TILLONCE_ERR_BAD_KEY;
    }
    return tlo_admit(core, given, replaced);
}

static tillonce_error submit_operation(tillonce_core *core, const tillonce_operation *operation,
                                       const tillonce_forward_limits *forward,
                                       tillonce_intent *intent) {
    tlo_submission given;
    tillonce_error error = tlo_submission_read(&given, operation, forward, &core->config->settings,
                                               core->ledger.request_max);
    if (error != TILLONCE_OK) {
        return error;
    }
    tillonce_error found = tillonce_core_find(core, operation->ref, operation->replaces, intent);
    if (operation->replaces == NULL) {
        return join_or_admit(core, &given, found, intent);
    }
    return found == TILLONCE_OK ? replace_attempt(core, &given, intent) : found;
}

static tillonce_error submit_and_commit(tillonce_core *core, const tillonce_operation *operation,
                                        const tillonce_forward_limits *forward,
                                        tillonce_durability durability, tillonce_intent *intent) {
    tillonce_error error = tlo_endpoint_writable(core);
    if (error != TILLONCE_OK) {
        return error;
    }
    error = submit_operation(core, operation, forward, intent);
    // A failed read can pass for a conflict, a missing parent or a full store.
    if (tlo_core_error(core) != TILLONCE_OK) {
        return tlo_core_error(core);
    }
    return error == TILLONCE_OK && durability == TILLONCE_SYNC ? tlo_core_commit(core) : error;
}

tillonce_error tillonce_core_submit(tillonce_core *core, const tillonce_time *now,
                                    const tillonce_operation *operation,
                                    tillonce_durability durability, tillonce_intent *intent) {
    tlo_timing_advance(core, now);
    return submit_and_commit(core, operation, NULL, durability, intent);
}

tillonce_error tillonce_core_forward(tillonce_core *core, const tillonce_time *now,
                                     const tillonce_operation *operation,
                                     const tillonce_forward_limits *limits,
                                     tillonce_intent *intent) {
    tlo_timing_advance(core, now);
    return submit_and_commit(core, operation, limits, TILLONCE_SYNC, intent);
}
