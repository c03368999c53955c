// Stripe's PaymentIntents and refunds.
#include "provider.h"

#define ERROR(type, code)                                                                          \
    "{'error':{'type':'" type "','code':'" code "','message':'See the code.'}}"

static void compose(const order *wanted, order_text *text) {
    static const char *const fields[] = {
        [TILLONCE_PAYMENT] = "currency=eur&confirm=true&payment_method=pm_card_visa&amount",
        [TILLONCE_CAPTURE] = "amount_to_capture",
        [TILLONCE_VOID] = "metadata[amount]",
        [TILLONCE_REFUND] = "amount",
    };
    bool refund = wanted->kind == TILLONCE_REFUND;
    snprintf(text->path, sizeof text->path, refund ? "/v1/refunds" : "/v1/payment_intents");
    if (wanted->kind == TILLONCE_CAPTURE || wanted->kind == TILLONCE_VOID) {
        snprintf(text->path, sizeof text->path, "/v1/payment_intents/%s/%s", wanted->parent,
                 wanted->kind == TILLONCE_VOID ? "cancel" : "capture");
    }
    snprintf(text->body, sizeof text->body, "%s=%" PRId64 "%s%s", fields[wanted->kind],
             wanted->amount, refund ? "&payment_intent=" : "", refund ? wanted->parent : "");
}

static void word_object(const key_reply *said, operation_result outcome, answer *out) {
    bool refund = said->kind == TILLONCE_REFUND;
    bool voids = said->kind == TILLONCE_VOID;
    bool held = outcome == RESULT_AUTHORIZED || outcome == RESULT_PARTIAL;
    const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = voids ? "canceled" : "succeeded",
        [RESULT_AUTHORIZED] = "requires_capture",
        [RESULT_PARTIAL] = "requires_capture",
        [RESULT_DECLINED] = refund || voids ? "failed" : "canceled",
        [RESULT_PROCESSING] = refund ? "pending" : "processing",
        [RESULT_ACTION_REQUIRED] = "requires_action",
        [RESULT_STRANGE] = "requires_review",
    };
    answer_json(out, 200, "{'id':'%s','object':'%s','amount':%" PRId64, said->id,
                refund ? "refund" : "payment_intent", said->amount);
    if (!refund) {
        answer_json(out, 200, ",'amount_capturable':%" PRId64 ",'amount_received':%" PRId64,
                    held ? said->amount : 0, outcome == RESULT_DONE && !voids ? said->amount : 0);
    }
    answer_json(out, 200, ",'currency':'eur','status':'%s'}", words[outcome]);
}

static void word(const key_reply *said, answer *out) {
    static const fixed_answers fixed = {
        [REPLY_RUNNING] = {409,
                           ERROR("invalid_request_error", "idempotency_key_in_use"),
                           {"Stripe-Should-Retry", "true"}},
        [REPLY_KEY_REUSED] = {400, "{'error':{'type':'idempotency_error'}}"},
        [REPLY_NO_ROUTE] = {404, ERROR("invalid_request_error", "resource_missing")},
        [REPLY_UNAUTHORIZED] = {401, ERROR("invalid_request_error", "api_key_expired")},
        [REPLY_BUSY] = {429, ERROR("invalid_request_error", "lock_timeout")},
        [REPLY_ERROR] = {500, "{'error':{'type':'api_error','message':'An unknown error.'}}"},
    };
    operation_result outcome = result_as_stored(said);
    if (said->type != REPLY_RESULT) {
        answer_fixed(out, &fixed[said->type]);
    } else if (outcome == RESULT_REJECTED) {
        answer_json(out, 400, ERROR("invalid_request_error", "parameter_missing"));
    } else if (outcome == RESULT_DECLINED && said->purpose == TILLONCE_SEND) {
        answer_json(out, 402, ERROR("card_error", "card_declined"));
    } else {
        word_object(said, outcome, out);
    }
    if (said->type == REPLY_ERROR && said->variant) {
        answer_header(out, "Stripe-Should-Retry", "false");
    }
    if (said->replayed && said->purpose == TILLONCE_SEND) {
        answer_header(out, "Idempotent-Replayed", "true");
    }
}

const dialect dialect_stripe = {
    .profile = &tillonce_profile_stripe,
    .kinds = KIND(PAYMENT) | KIND(CAPTURE) | KIND(VOID) | KIND(REFUND),
    .results = USUAL_RESULTS | OPEN_RESULTS | CAN(AUTHORIZED) | CAN(PARTIAL),
    .stores_declines = HABIT_ALWAYS,
    .marks_replays = HABIT_ALWAYS,
    .compose = compose,
    .find_key = key_in_usual_header,
    .word = word,
};
