#include "reversal.h"

tillonce_error reversal_find(tillonce_client *client, const tillonce_intent *payment,
                             tillonce_intent *reversal) {
    *reversal = (tillonce_intent){0};
    return payment->state == TILLONCE_SUCCEEDED ? tillonce_find_reversal(client, payment, reversal)
                                                : TILLONCE_OK;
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
