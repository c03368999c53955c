// Tells a repeat, which joins its intent, from a new operation.
#include "admit.h"
#include "endpoint.h"
#include "join.h"
#include "slots.h"
#include "timing.h"

// `found` is the result of looking for the reference's latest attempt. A second tap adds no risk,
// so it joins its sale before any limit is asked.
static tillonce_error join_or_admit(tillonce_core *core, const tlo_submission *given,
                                    tillonce_error found, tillonce_intent *intent) {
    if (found == TILLONCE_ERR_NOT_FOUND) {
        return tlo_admit(core, given, intent);
    }
    return found == TILLONCE_OK ? tlo_join(core, given, intent) : found;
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
    tillonce_error error =
        tlo_submission_read(&given, operation, forward, core->config, core->ledger.request_max);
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
    error = tlo_core_error_or(core, submit_operation(core, operation, forward, intent));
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
