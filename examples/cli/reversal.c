#include "reversal.h"

#include <stdio.h>

// Named after the key, so that it always fits and belongs to one attempt.
static void reversal_name(const tillonce_intent *payment, char ref[TILLONCE_REF_MAX + 1]) {
    snprintf(ref, TILLONCE_REF_MAX + 1, "reversal/%s", payment->key);
}

tillonce_error reversal_submit(struct session *session, const tillonce_intent *payment,
                               tillonce_intent *reversal) {
    char ref[TILLONCE_REF_MAX + 1];
    reversal_name(payment, ref);
    tillonce_operation operation = {
        .ref = ref,
        .kind = session->options.reverse_kind,
        .path = session->options.reverse_path,
        .body = session->body,
        .amount = payment->amount,
        .currency = *payment->currency ? payment->currency : NULL,
        .tag = *payment->tag ? payment->tag : NULL,
        // The payment may first spend days in review.
        .send_within_ms = TILLONCE_DURATION_MAX_MS,
        .parent_ref = payment->ref,
    };
    return tillonce_submit(session->client, &operation, reversal);
}

tillonce_error reversal_find(tillonce_client *client, const tillonce_intent *payment,
                             tillonce_intent *reversal) {
    *reversal = (tillonce_intent){0};
    if (payment->state != TILLONCE_SUCCEEDED) {
        return TILLONCE_OK;
    }
    char ref[TILLONCE_REF_MAX + 1];
    reversal_name(payment, ref);
    tillonce_error error = tillonce_find(client, ref, NULL, reversal);
    return error == TILLONCE_ERR_NOT_FOUND ? TILLONCE_OK : error;
}

const char *reversal_advice(const tillonce_intent *reversal) {
    if (reversal->state == TILLONCE_SUCCEEDED) {
        return "It went through and has been reversed. Do not hand over the goods.";
    }
    if (tillonce_is_over(reversal->state)) {
        return "It went through, and its reversal is not confirmed. Ask a supervisor to check that "
               "the customer gets the money back.";
    }
    return "It went through and is being reversed. Do not hand over the goods.";
}

int reversal_exit_code(const tillonce_intent *reversal) {
    if (reversal->state == TILLONCE_SUCCEEDED) {
        return EXIT_INTENT_FAILED;
    }
    return tillonce_is_over(reversal->state) ? EXIT_INTENT_REVIEW : EXIT_INTENT_OPEN;
}
