// Moyasar's payments. Their id is their key.
#include "provider.h"

#define ERROR(type, message) "{'type':'" type "','message':'" message "','errors':null}"
#define EXISTS 400, ERROR("invalid_request_error", "Payment is already created")

static const struct {
    const char *route;
    const char *done;
} kinds[] = {
    [TILLONCE_PAYMENT] = {"", "paid"},
    [TILLONCE_CAPTURE] = {"capture", "captured"},
    [TILLONCE_VOID] = {"void", "voided"},
    [TILLONCE_REFUND] = {"refund", "refunded"},
};

static void compose_follow_up(const order *wanted, order_text *text) {
    snprintf(text->path, sizeof text->path, "/v1/payments/%s/%s", wanted->parent,
             kinds[wanted->kind].route);
    bool has_amount = wanted->amount && wanted->kind != TILLONCE_VOID;
    order_json(text, "{'%s':%" PRId64 "}", has_amount ? "amount" : "note", wanted->amount);
}

static void compose(const order *wanted, order_text *text) {
    if (wanted->kind != TILLONCE_PAYMENT) {
        compose_follow_up(wanted, text);
        return;
    }
    snprintf(text->path, sizeof text->path, "/v1/payments");
    order_json(text,
               "{'amount':%" PRId64
               ",'currency':'%s','description':'%s',"
               "'source':{'type':'token','token':'token_1'%s}}",
               wanted->amount, wanted->currency, wanted->ref,
               wanted->holds ? ",'manual':true" : "");
}

static bool find_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    return request->purpose == TILLONCE_SEND ? key_after(request->body, "\"given_id\":\"", key)
                                             : key_after(request->path, "/v1/payments/", key);
}

static void word(const key_reply *said, answer *out) {
    static const fixed_answers fixed = {
        [REPLY_ABSENT] = {404, ERROR("record_not_found", "The payment was not found")},
        [REPLY_RUNNING] = {EXISTS},
        [REPLY_KEY_REUSED] = {400, "{'type':'invalid_request_error','errors':null}"},
        [REPLY_NO_ROUTE] = {404, "<h1>Not Found</h1>"},
        [REPLY_UNAUTHORIZED] = {401, ERROR("authentication_error", "Invalid authorization")},
        [REPLY_BUSY] = {429, ERROR("rate_limit_error", "Too many requests")},
        [REPLY_ERROR] = {500, ERROR("api_error", "Something went wrong")},
    };
    const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = kinds[said->kind].done, [RESULT_AUTHORIZED] = "authorized",
        [RESULT_DECLINED] = "failed",           [RESULT_ACTION_REQUIRED] = "initiated",
        [RESULT_STRANGE] = "verified",
    };
    bool send = said->purpose == TILLONCE_SEND;
    // A request that was invalid made no payment, and one that is running has not yet.
    bool invalid = said->type == REPLY_RESULT && said->outcome == RESULT_REJECTED;
    if (!send && (invalid || said->type == REPLY_RUNNING)) {
        answer_fixed(out, &fixed[REPLY_ABSENT]);
    } else if (said->type != REPLY_RESULT) {
        answer_fixed(out, &fixed[said->type]);
    } else if (invalid) {
        answer_json(out, 400,
                    "{'type':'invalid_request_error','message':'Validation Failed',"
                    "'errors':{'amount':['must be positive']}}");
    } else if (send && said->replayed && said->variant) {
        answer_json(out, EXISTS);
    } else {
        answer_json(out, send ? 201 : 200, "{'id':'%s','status':'%s'", said->key,
                    words[said->outcome]);
        if (is_stated(&said->took)) {
            answer_json(out, out->status, ",'%s':%s,'currency':'%s'",
                        said->kind == TILLONCE_CAPTURE ? "captured" : "amount",
                        figure_taken(&said->took, IN_MINOR_UNITS).text, said->took.currency);
        }
        answer_print(out, "}");
    }
}

const dialect dialect_moyasar = {
    .profile = &tillonce_profile_moyasar,
    .kinds = KIND(PAYMENT) | KIND(CAPTURE) | KIND(VOID) | KIND(REFUND),
    .results = USUAL_RESULTS | CAN(ACTION_REQUIRED) | CAN(AUTHORIZED),
    .answers_queries = HABIT_ALWAYS,
    .stores_declines = HABIT_ALWAYS,
    .marks_replays = HABIT_ALWAYS,
    .never = {[TILLONCE_CAPTURE] = CAN(DECLINED),
              [TILLONCE_VOID] = CAN(DECLINED),
              [TILLONCE_REFUND] = CAN(DECLINED)},
    .takes_no_amount = KIND(VOID),
    .tells_no_amount = KIND(VOID) | KIND(REFUND),
    .voids_charges = true,
    .compose = compose,
    .find_key = find_key,
    .word = word,
};
