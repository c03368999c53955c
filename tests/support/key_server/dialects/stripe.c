// Stripe's PaymentIntents and refunds.
#include "provider.h"

#include <ctype.h>

#define ERROR(type, code)                                                                          \
    "{'error':{'type':'" type "','code':'" code "','message':'See the code.'}}"

typedef struct small_letters {
    char text[4];
} small_letters;

static small_letters in_small_letters(const char *currency) {
    small_letters code = {0};
    for (size_t i = 0; i < 3; i++) {
        code.text[i] = (char)tolower(currency[i]);
    }
    return code;
}

static void compose(const order *wanted, order_text *text) {
    static const char *const fields[] = {
        [TILLONCE_PAYMENT] = "amount",
        [TILLONCE_CAPTURE] = "amount_to_capture",
        [TILLONCE_VOID] = "metadata[amount]",
        [TILLONCE_REFUND] = "amount",
    };
    answer body = answer_in(text->body, sizeof text->body);
    answer_print(&body, "metadata[till]=1");
    if (wanted->amount) {
        answer_print(&body, "&%s=%" PRId64, fields[wanted->kind], wanted->amount);
    }
    if (wanted->kind == TILLONCE_PAYMENT) {
        snprintf(text->path, sizeof text->path, "/v1/payment_intents");
        answer_print(&body, "&currency=%s&confirm=true&payment_method=pm_card_visa%s",
                     in_small_letters(wanted->currency).text,
                     wanted->holds ? "&capture_method=manual" : "");
    } else if (wanted->kind == TILLONCE_REFUND) {
        snprintf(text->path, sizeof text->path, "/v1/refunds");
        answer_print(&body, "&payment_intent=%s", wanted->parent);
    } else {
        snprintf(text->path, sizeof text->path, "/v1/payment_intents/%s/%s", wanted->parent,
                 wanted->kind == TILLONCE_VOID ? "cancel" : "capture");
    }
}

static void word_takings(const key_reply *said, operation_result outcome, answer *out) {
    const takings *took = &said->took;
    figure taken = figure_taken(took, IN_MINOR_UNITS);
    answer_json(out, 200, ",'currency':'%s','amount':%s", in_small_letters(took->currency).text,
                outcome == RESULT_PARTIAL ? figure_of(said->asked, "", IN_MINOR_UNITS).text
                                          : taken.text);
    if (said->kind == TILLONCE_REFUND) {
        return;
    }
    bool moved = said->kind != TILLONCE_VOID && operation_ends_as(outcome).has_effect;
    answer_json(out, 200, ",'amount_capturable':%s,'amount_received':%s",
                moved && took->held ? taken.text : "0", moved && !took->held ? taken.text : "0");
    if (took->tip) {
        answer_json(out, 200, ",'amount_details':{'tip':{'amount':%" PRId64 "}}", took->tip);
    }
}

static void word_object(const key_reply *said, operation_result outcome, answer *out) {
    bool refund = said->kind == TILLONCE_REFUND;
    bool voids = said->kind == TILLONCE_VOID;
    const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = voids ? "canceled" : "succeeded",
        [RESULT_AUTHORIZED] = "requires_capture",
        [RESULT_PARTIAL] = said->took.held ? "requires_capture" : "succeeded",
        [RESULT_DECLINED] = refund || voids ? "failed" : "canceled",
        [RESULT_PROCESSING] = refund ? "pending" : "processing",
        [RESULT_ACTION_REQUIRED] = "requires_action",
        [RESULT_STRANGE] = "requires_review",
    };
    answer_json(out, 200, "{'id':'%s','object':'%s'", said->id,
                refund ? "refund" : "payment_intent");
    if (is_stated(&said->took)) {
        word_takings(said, outcome, out);
    }
    answer_json(out, 200, ",'status':'%s'}", words[outcome]);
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
    .takes_no_amount = KIND(VOID),
    .tells_no_amount = KIND(VOID),
    .takes_tips = true,
    .compose = compose,
    .find_key = key_in_usual_header,
    .word = word,
};
