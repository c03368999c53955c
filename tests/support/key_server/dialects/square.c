// Square's payments and refunds.
#include "provider.h"

#define ERROR(category, code) "{'errors':[{'category':'" category "','code':'" code "'}]}"

static void compose(const order *wanted, order_text *text) {
    bool refund = wanted->kind == TILLONCE_REFUND;
    snprintf(text->path, sizeof text->path, refund ? "/v2/refunds" : "/v2/payments");
    order_json(text, "{'%s':'%s','amount_money':{'amount':%" PRId64 ",'currency':'USD'}}",
               refund ? "payment_id" : "source_id", refund ? wanted->parent : "cnon:card-nonce-ok",
               wanted->amount);
}

static bool find_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    return key_after(request->body, "\"idempotency_key\":\"", key);
}

static void word(const key_reply *said, answer *out) {
    static const fixed_answers fixed = {
        // Unpublished. This is the answer that is most easily mistaken for a failure.
        [REPLY_RUNNING] = {400, ERROR("INVALID_REQUEST_ERROR", "CONFLICT")},
        [REPLY_KEY_REUSED] = {400, ERROR("INVALID_REQUEST_ERROR", "IDEMPOTENCY_KEY_REUSED")},
        [REPLY_NO_ROUTE] = {404, ERROR("INVALID_REQUEST_ERROR", "NOT_FOUND")},
        [REPLY_UNAUTHORIZED] = {401, ERROR("AUTHENTICATION_ERROR", "ACCESS_TOKEN_EXPIRED")},
        [REPLY_BUSY] = {429, ERROR("RATE_LIMIT_ERROR", "RATE_LIMITED")},
        [REPLY_ERROR] = {500, ERROR("API_ERROR", "INTERNAL_SERVER_ERROR")},
    };
    static const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = "COMPLETED",     [RESULT_AUTHORIZED] = "APPROVED",
        [RESULT_PARTIAL] = "APPROVED",   [RESULT_DECLINED] = "FAILED",
        [RESULT_PROCESSING] = "PENDING", [RESULT_STRANGE] = "UNKNOWN",
    };
    operation_result outcome = result_as_stored(said);
    bool refund = said->kind == TILLONCE_REFUND;
    if (said->type != REPLY_RESULT) {
        answer_fixed(out, &fixed[said->type]);
    } else if (outcome == RESULT_REJECTED) {
        answer_json(out, 400, ERROR("INVALID_REQUEST_ERROR", "MISSING_REQUIRED_PARAMETER"));
    } else if (outcome == RESULT_DECLINED && said->purpose == TILLONCE_SEND) {
        answer_json(out, said->variant ? 400 : 402, "%s",
                    refund ? ERROR("REFUND_ERROR", "REFUND_DECLINED")
                           : ERROR("PAYMENT_METHOD_ERROR", "GENERIC_DECLINE"));
    } else {
        answer_json(out, 200,
                    "{'%s':{'id':'%s','status':'%s','%s':{'amount':%" PRId64 ",'currency':'USD'}}}",
                    refund ? "refund" : "payment", said->id, words[outcome],
                    refund ? "amount_money" : "approved_money", said->amount);
    }
}

const dialect dialect_square = {
    .profile = &tillonce_profile_square,
    .kinds = KIND(PAYMENT) | KIND(REFUND),
    .results = USUAL_RESULTS | CAN(PROCESSING) | CAN(AUTHORIZED) | CAN(PARTIAL),
    .stores_declines = HABIT_SOMETIMES,
    .compose = compose,
    .find_key = find_key,
    .word = word,
};
