// Square's payments, and what follows them.
#include "provider.h"

#define ERROR(category, code) "{'errors':[{'category':'" category "','code':'" code "'}]}"

static void compose(const order *wanted, order_text *text) {
    if (wanted->kind == TILLONCE_CAPTURE || wanted->kind == TILLONCE_VOID) {
        snprintf(text->path, sizeof text->path, "/v2/payments/%s/%s", wanted->parent,
                 wanted->kind == TILLONCE_VOID ? "cancel" : "complete");
        order_json(text, "{'version_token':'%" PRId64 "'}", wanted->amount);
        return;
    }
    bool refund = wanted->kind == TILLONCE_REFUND;
    snprintf(text->path, sizeof text->path, refund ? "/v2/refunds" : "/v2/payments");
    order_json(text, "{'%s':'%s','amount_money':{'amount':%" PRId64 ",'currency':'%s'}%s}",
               refund ? "payment_id" : "source_id", refund ? wanted->parent : "cnon:card-nonce-ok",
               wanted->amount, wanted->currency, wanted->holds ? ",'autocomplete':false" : "");
}

static bool find_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    return key_after(request->body, "\"idempotency_key\":\"", key);
}

static void word_money(const takings *took, const char *name, answer *out) {
    answer_money(out, took, name, "currency", "amount", IN_MINOR_UNITS);
}

// A payment's `amount_money` leaves out the tip.
static void word_takings(const key_reply *said, answer *out) {
    takings part = said->took;
    part.amount -= part.tip;
    word_money(&part, "amount_money", out);
    if (said->kind == TILLONCE_REFUND) {
        return;
    }
    if (part.tip) {
        word_money(&(takings){.amount = part.tip, .currency = part.currency}, "tip_money", out);
    }
    word_money(&said->took, "total_money", out);
    word_money(&said->took, "approved_money", out);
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
    const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = said->kind == TILLONCE_VOID ? "CANCELED" : "COMPLETED",
        [RESULT_AUTHORIZED] = "APPROVED",
        [RESULT_PARTIAL] = said->took.held ? "APPROVED" : "COMPLETED",
        [RESULT_DECLINED] = "FAILED",
        [RESULT_PROCESSING] = "PENDING",
        [RESULT_STRANGE] = "UNKNOWN",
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
        answer_json(out, 200, "{'%s':{'id':'%s','status':'%s'", refund ? "refund" : "payment",
                    said->id, words[outcome]);
        word_takings(said, out);
        answer_print(out, "}}");
    }
}

const dialect dialect_square = {
    .profile = &tillonce_profile_square,
    .kinds = KIND(PAYMENT) | KIND(CAPTURE) | KIND(VOID) | KIND(REFUND),
    .results = USUAL_RESULTS | CAN(PROCESSING) | CAN(AUTHORIZED) | CAN(PARTIAL),
    .stores_declines = HABIT_SOMETIMES,
    .never = {[TILLONCE_VOID] = OPEN_RESULTS},
    .needs_amount = KIND(REFUND),
    .takes_no_amount = KIND(CAPTURE) | KIND(VOID),
    .tells_no_amount = KIND(VOID),
    .takes_tips = true,
    .compose = compose,
    .find_key = find_key,
    .word = word,
};
