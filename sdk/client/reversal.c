// Undoing a payment that succeeds after its customer has left. The reversal is an ordinary child
// intent, so it survives a restart, and fails unsent if the payment does.
#include "reversal.h"

#include "../core/basics.h"
#include "../report/report.h"

#include <stdio.h>
#include <string.h>
#include <tillonce/tillonce.h>

// Named after the key, so that it always fits and belongs to one attempt.
static void reversal_name(const tillonce_intent *payment, char ref[TILLONCE_REF_MAX + 1]) {
    snprintf(ref, TILLONCE_REF_MAX + 1, "reversal/%s", payment->key);
}

bool tl_is_reversal(const tillonce_intent *child, const tillonce_intent *payment) {
    char ref[TILLONCE_REF_MAX + 1];
    reversal_name(payment, ref);
    return strcmp(child->ref, ref) == 0;
}

static tillonce_error reversal_submit(tillonce_client *client, const tillonce_intent *payment,
                                      const tillonce_operation *undo, tillonce_intent *reversal) {
    char ref[TILLONCE_REF_MAX + 1];
    reversal_name(payment, ref);
    tillonce_operation operation = {
        .ref = ref,
        .kind = undo->kind,
        .method = undo->method,
        .path = undo->path,
        .body = undo->body,
        .body_size = undo->body_size,
        .amount = payment->amount,
        .currency = *payment->currency ? payment->currency : NULL,
        .tag = *payment->tag ? payment->tag : NULL,
        // The payment may first spend days in review.
        .send_within_ms = TILLONCE_DURATION_MAX_MS,
        .parent_ref = payment->ref,
    };
    return tillonce_submit(client, &operation, reversal);
}

tillonce_error tillonce_cancel_or_reverse(tillonce_client *client, tillonce_intent *payment,
                                          const tillonce_operation *undo,
                                          tillonce_intent *reversal) {
    *reversal = (tillonce_intent){0};
    if (!TLO_RESERVED_IS_ZERO(undo)) {
        return TL_FAIL_RESERVED("tillonce_operation");
    }
    if (undo->kind != TILLONCE_VOID && undo->kind != TILLONCE_REFUND) {
        return TL_FAIL(TILLONCE_ERR_BAD_KIND, "a reversal's kind must be void or refund");
    }
    // A stale copy of a failed attempt must not reverse the attempt that replaced it.
    tillonce_error error = tillonce_wait(client, payment, 0);
    // The reversal is stored first, so that no crash leaves a cancel without it.
    if (error == TILLONCE_OK && payment->state != TILLONCE_FAILED) {
        error = reversal_submit(client, payment, undo, reversal);
    }
    return error == TILLONCE_OK ? tillonce_cancel(client, payment) : error;
}

tillonce_error tillonce_find_reversal(tillonce_client *client, const tillonce_intent *payment,
                                      tillonce_intent *reversal) {
    *reversal = (tillonce_intent){0};
    char ref[TILLONCE_REF_MAX + 1];
    reversal_name(payment, ref);
    tillonce_error error = tillonce_find(client, ref, NULL, reversal);
    return error == TILLONCE_ERR_NOT_FOUND ? TILLONCE_OK : error;
}
