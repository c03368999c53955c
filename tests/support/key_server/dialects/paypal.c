// PayPal's orders, captures and refunds. A replay shows the current state.
#include "provider.h"

#define ERROR(name, issue) "{'name':'" name "','details':[{'issue':'" issue "'}],'debug_id':'1'}"

static void compose(const order *wanted, order_text *text) {
    bool refund = wanted->kind == TILLONCE_REFUND;
    if (wanted->kind == TILLONCE_PAYMENT) {
        snprintf(text->path, sizeof text->path, "/v2/checkout/orders");
        order_json(text,
                   "{'intent':'CAPTURE','purchase_units':[{'amount':{'currency_code':'JPY',"
                   "'value':'%" PRId64 "'}}],'payment_source':{'card':{'vault_id':'v1'}}}",
                   wanted->amount);
        return;
    }
    snprintf(text->path, sizeof text->path, "/v2/payments/%s/%s/%s",
             refund ? "captures" : "authorizations", wanted->parent, refund ? "refund" : "capture");
    order_json(text, "{'amount':{'currency_code':'JPY','value':'%" PRId64 "'}}", wanted->amount);
}

static bool find_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    return key_after(request_header(request, "PayPal-Request-Id"), "", key);
}

static void word_result(const key_reply *said, answer *out) {
    static const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = "COMPLETED",   [RESULT_AUTHORIZED] = "CREATED",
        [RESULT_DECLINED] = "FAILED",  [RESULT_PROCESSING] = "PENDING",
        [RESULT_STRANGE] = "REVERSED",
    };
    uint32_t status = said->purpose == TILLONCE_SEND && !said->replayed ? 201 : 200;
    if (said->outcome == RESULT_ACTION_REQUIRED) {
        answer_json(out, 200,
                    "{'id':'%s','status':'PAYER_ACTION_REQUIRED','links':[{'rel':'payer-action'}]}",
                    said->id);
    } else if (said->kind == TILLONCE_PAYMENT) {
        answer_json(out, status,
                    "{'id':'%s','status':'COMPLETED','purchase_units':[{'payments':{'%s':[{"
                    "'id':'3C679366','status':'%s'}]}}]}",
                    said->id, said->outcome == RESULT_AUTHORIZED ? "authorizations" : "captures",
                    words[said->outcome]);
    } else {
        answer_json(out, status,
                    "{'id':'%s','status':'%s','amount':{'currency_code':'JPY','value':'%" PRId64
                    "'}}",
                    said->id, words[said->outcome], said->amount);
    }
}

static void word(const key_reply *said, answer *out) {
    static const fixed_answers fixed = {
        [REPLY_RUNNING] = {409, ERROR("RESOURCE_CONFLICT", "PREVIOUS_REQUEST_IN_PROGRESS")},
        [REPLY_KEY_REUSED] = {422,
                              "{'name':'UNPROCESSABLE_ENTITY',"
                              "'details':[{'issue':'DUPLICATE_REQUEST_ID'}]}"},
        [REPLY_NO_ROUTE] = {404, ERROR("RESOURCE_NOT_FOUND", "INVALID_RESOURCE_ID")},
        [REPLY_UNAUTHORIZED] = {401, "{'error':'invalid_token'}"},
        [REPLY_BUSY] = {429, "{'name':'RATE_LIMIT_REACHED'}"},
        [REPLY_ERROR] = {500, "{'name':'INTERNAL_SERVER_ERROR'}"},
    };
    if (said->type == REPLY_RUNNING && said->variant) {
        answer_json(out, 422, ERROR("UNPROCESSABLE_ENTITY", "ORDER_COMPLETION_IN_PROGRESS"));
    } else if (said->type != REPLY_RESULT) {
        answer_fixed(out, &fixed[said->type]);
    } else if (said->outcome == RESULT_REJECTED) {
        answer_json(out, 400, ERROR("INVALID_REQUEST", "MISSING_REQUIRED_PARAMETER"));
    } else if (said->outcome == RESULT_DECLINED && !said->stored) {
        answer_json(out, 422, ERROR("UNPROCESSABLE_ENTITY", "INSTRUMENT_DECLINED"));
    } else {
        word_result(said, out);
    }
}

const dialect dialect_paypal = {
    .profile = &tillonce_profile_paypal,
    .kinds = KIND(PAYMENT) | KIND(CAPTURE) | KIND(REFUND),
    .results = USUAL_RESULTS | OPEN_RESULTS | CAN(AUTHORIZED),
    .stores_declines = HABIT_SOMETIMES,
    .marks_replays = HABIT_ALWAYS,
    .compose = compose,
    .find_key = find_key,
    .word = word,
};
