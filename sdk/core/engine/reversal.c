// Undoing a payment that goes through after its customer has left. The reversal is a child intent,
// so it survives a restart, and fails unsent if the payment does.
#include "submit.h"

// The texts of a payment that its reversal needs.
typedef struct reversal_names {
    char own_ref[TLO_REVERSAL_REF_LENGTH + 1];
    char payment_ref[TILLONCE_REF_MAX + 1];
    char tag[TILLONCE_TAG_MAX + 1];
} reversal_names;

// `scratch` is overwritten. The name stays empty if the payment has failed.
static tillonce_error name_reversal(tillonce_core *core, uint32_t id, tillonce_intent *scratch,
                                    reversal_names *names) {
    memset(names, 0, sizeof *names);
    tillonce_error error = tillonce_core_get(core, id, scratch);
    if (error == TILLONCE_OK && scratch->state != TILLONCE_FAILED) {
        tlo_reversal_ref(names->own_ref, scratch->key);
        memcpy(names->payment_ref, scratch->ref, sizeof names->payment_ref);
        memcpy(names->tag, scratch->tag, sizeof names->tag);
    }
    return error;
}

tillonce_error tillonce_core_cancel_or_reverse(tillonce_core *core, const tillonce_time *now,
                                               uint32_t id, const tillonce_operation *undo,
                                               tillonce_intent *reversal) {
    reversal_names names;
    tillonce_error error =
        tlo_is_undo(undo->kind) ? name_reversal(core, id, reversal, &names) : TILLONCE_ERR_BAD_KIND;
    memset(reversal, 0, sizeof *reversal);
    if (error != TILLONCE_OK) {
        return error;
    }
    // A failed attempt must not reverse the attempt that replaced it.
    if (names.own_ref[0] == '\0') {
        return tillonce_core_find_reversal(core, id, reversal);
    }
    tillonce_operation operation = {
        .ref = names.own_ref,
        .kind = undo->kind,
        .method = undo->method,
        .path = undo->path,
        .body = undo->body,
        .body_size = undo->body_size,
        .tag = names.tag,
        .parent_ref = names.payment_ref,
        // The payment may first spend days in review.
        .send_within_ms = TILLONCE_DURATION_MAX_MS,
    };
    memcpy(operation.reserved, undo->reserved, sizeof operation.reserved);
    // It is stored first, so that no crash leaves a cancel without it.
    error = tlo_submit(core, now, &operation, NULL, TILLONCE_SYNC, reversal);
    if (error != TILLONCE_OK) {
        return error;
    }
    error = tillonce_core_cancel(core, id);
    return error == TILLONCE_ERR_STORAGE ? TILLONCE_ERR_IN_DOUBT : error;
}

tillonce_error tillonce_core_find_reversal(tillonce_core *core, uint32_t id,
                                           tillonce_intent *reversal) {
    tillonce_error error = tillonce_core_get(core, id, reversal);
    if (error == TILLONCE_OK) {
        char ref[TLO_REVERSAL_REF_LENGTH + 1];
        tlo_reversal_ref(ref, reversal->key);
        error = tillonce_core_find(core, ref, NULL, reversal);
    }
    if (error != TILLONCE_OK) {
        memset(reversal, 0, sizeof *reversal);
    }
    return error == TILLONCE_ERR_NOT_FOUND ? TILLONCE_OK : error;
}
