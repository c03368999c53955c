// Adyen's Checkout API.
#include "provider.h"

#define ERROR(status, code, type)                                                                  \
    status, "{'status':" #status ",'errorCode':'" code                                             \
            "','message':'See the code.',"                                                         \
            "'errorType':'" type "'}"

static void compose(const order *wanted, order_text *text) {
    snprintf(text->path, sizeof text->path, "/v72/payments");
    order_json(text,
               "{'merchantAccount':'Shop','reference':'%s','amount':{'currency':'EUR',"
               "'value':%" PRId64 "},'paymentMethod':{'type':'scheme'}}",
               wanted->ref, wanted->amount);
}

static void word(const key_reply *said, answer *out) {
    static const fixed_answers fixed = {
        [REPLY_RUNNING] = {ERROR(409, "704", "validation")},
        [REPLY_KEY_REUSED] = {422, "{'status':422,'errorCode':'000','errorType':'validation'}"},
        [REPLY_NO_ROUTE] = {ERROR(404, "000", "security")},
        [REPLY_UNAUTHORIZED] = {ERROR(401, "000", "security")},
        [REPLY_BUSY] = {ERROR(503, "703", "internal"), {"transient-error", "true"}},
        [REPLY_ERROR] = {ERROR(500, "903", "internal")},
    };
    static const char *const codes[RESULT_COUNT] = {
        [RESULT_DONE] = "Authorised",
        [RESULT_PARTIAL] = "PartiallyAuthorised",
        [RESULT_DECLINED] = "Refused",
        [RESULT_PROCESSING] = "Received",
        [RESULT_ACTION_REQUIRED] = "RedirectShopper",
        [RESULT_STRANGE] = "Success",
    };
    if (said->type == REPLY_RUNNING && said->variant) {
        answer_json(out, ERROR(422, "704", "validation"));
    } else if (said->type != REPLY_RESULT) {
        answer_fixed(out, &fixed[said->type]);
    } else if (said->first_outcome == RESULT_REJECTED) {
        answer_json(out, ERROR(422, "130", "validation"));
    } else {
        answer_json(out, 200,
                    "{'pspReference':'%s','resultCode':'%s','amount':{'currency':'EUR',"
                    "'value':%" PRId64 "}}",
                    said->id, codes[said->first_outcome], said->amount);
    }
    if (said->type == REPLY_ERROR && said->variant) {
        answer_header(out, "transient-error", "true");
    }
}

const dialect dialect_adyen = {
    .profile = &tillonce_profile_adyen,
    .kinds = KIND(PAYMENT),
    .results = USUAL_RESULTS | OPEN_RESULTS | CAN(PARTIAL),
    .stores_declines = HABIT_ALWAYS,
    .compose = compose,
    .find_key = key_in_usual_header,
    .word = word,
};
