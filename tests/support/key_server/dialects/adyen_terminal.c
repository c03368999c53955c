// Adyen's Terminal API. A repeated ServiceID is refused, never replayed.
#include "provider.h"

#include <string.h>

#define HEADER(category, type)                                                                     \
    "'MessageHeader':{'MessageClass':'Service','MessageCategory':'" category                       \
    "',"                                                                                           \
    "'MessageType':'" type "','SaleID':'Till1','POIID':'V400m-1'"
#define STATUS_RESPONSE                                                                            \
    "{'SaleToPOIResponse':{" HEADER("TransactionStatus", "Response") "},"                          \
    "'TransactionStatusResponse':{"
#define EVENT                                                                                      \
    "{'SaleToPOIRequest':{" HEADER("Event", "Notification") "},"                                   \
    "'EventNotification':{'EventToNotify':'Reject','EventDetails':'message=No+response'}}}"

static void compose(const order *wanted, order_text *text) {
    snprintf(text->path, sizeof text->path, "/sync");
    order_json(text,
               "{'SaleToPOIRequest':{" HEADER("Payment", "Request") "},'PaymentRequest':{"
               "'SaleData':{'SaleTransactionID':{'TransactionID':'%s'}},'PaymentTransaction':{"
               "'AmountsReq':{'Currency':'%s','RequestedAmount':%s}}}}}",
               wanted->ref, wanted->currency,
               figure_of(wanted->amount, wanted->currency, AS_DECIMAL).text);
}

static bool find_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    const char *named = request->purpose == TILLONCE_SEND
                            ? request->body
                            : strstr(request->body, "\"MessageReference\":");
    return key_after(named, "\"ServiceID\":\"", key);
}

static void word_takings(const takings *took, answer *out) {
    if (took->sale) {
        answer_json(out, 200, ",'SaleData':{'SaleTransactionID':{'TransactionID':'%s'}}",
                    took->sale);
    }
    if (!is_stated(took)) {
        return;
    }
    answer_json(out, 200, ",'PaymentResult':{'AmountsResp':{'Currency':'%s','AuthorizedAmount':%s",
                took->currency, figure_taken(took, AS_DECIMAL).text);
    if (took->tip) {
        answer_json(out, 200, ",'TipAmount':%s",
                    figure_of(took->tip, took->currency, AS_DECIMAL).text);
    }
    answer_print(out, "}}");
}

static void word_payment(const key_reply *said, bool repeated, answer *out) {
    static const char *const responses[RESULT_COUNT] = {
        [RESULT_DONE] = "'Success'",
        [RESULT_PARTIAL] = "'Partial'",
        [RESULT_DECLINED] = "'Failure','ErrorCondition':'Refusal'",
        [RESULT_REJECTED] = "'Failure','ErrorCondition':'MessageFormat'",
        [RESULT_STRANGE] = "'Failure','ErrorCondition':'InsertedCard'",
    };
    answer_json(out, 200,
                HEADER("Payment", "Response") ",'ServiceID':'%s'},%s'PaymentResponse':{'POIData':{"
                "'POITransactionID':{'TransactionID':'%s'}},'Response':{'Result':%s}",
                said->key, repeated ? "'RepeatedResponseMessageBody':{" : "", said->id,
                responses[said->outcome]);
    word_takings(&said->took, out);
    answer_print(out, "%s", repeated ? "}}" : "}");
}

static void word_status(const key_reply *said, answer *out) {
    if (said->type == REPLY_ABSENT || said->type == REPLY_RUNNING) {
        answer_json(out, 200,
                    STATUS_RESPONSE "'Response':{'Result':'Failure','ErrorCondition':'%s'}}}}",
                    said->type == REPLY_ABSENT ? "NotFound" : "InProgress");
        return;
    }
    answer_json(out, 200,
                STATUS_RESPONSE "'Response':{'Result':'Success'},'RepeatedMessageResponse':{");
    word_payment(said, true, out);
    answer_json(out, 200, "}}}}");
}

static void word(const key_reply *said, answer *out) {
    static const fixed_answers fixed = {
        [REPLY_KEY_REUSED] = {200,
                              "{'SaleToPOIResponse':{'PaymentResponse':{'Response':{"
                              "'Result':'Failure','ErrorCondition':'NotAllowed'}}}}"},
        [REPLY_NO_ROUTE] = {404, "Not Found"},
        [REPLY_UNAUTHORIZED] = {401, "{'status':401,'errorCode':'000','errorType':'security'}"},
        [REPLY_BUSY] = {503, "Service Unavailable"},
        [REPLY_ERROR] = {500, "{'status':500,'errorCode':'903','errorType':'internal'}"},
    };
    if (said->type == REPLY_RUNNING && said->purpose == TILLONCE_SEND && said->variant) {
        answer_json(out, 200, EVENT);
    } else if (fixed[said->type].status != 0) {
        answer_fixed(out, &fixed[said->type]);
    } else if (said->purpose == TILLONCE_CLOSE) {
        out->status = 200;
    } else if (said->purpose == TILLONCE_LOOKUP) {
        word_status(said, out);
    } else if (said->type != REPLY_RESULT || said->replayed) {
        answer_json(out, 200,
                    "{'SaleToPOIResponse':{" HEADER("Payment", "Response") "},'PaymentResponse':{"
                    "'Response':{'Result':'Failure','ErrorCondition':'NotAllowed'}}}}");
    } else {
        answer_json(out, 200, "{'SaleToPOIResponse':{");
        word_payment(said, false, out);
        answer_json(out, 200, "}}");
    }
}

const dialect dialect_adyen_terminal = {
    .profile = &tillonce_profile_adyen_terminal,
    .kinds = KIND(PAYMENT),
    .results = USUAL_RESULTS | CAN(PARTIAL),
    .answers_queries = HABIT_ALWAYS,
    .stores_declines = HABIT_ALWAYS,
    .marks_replays = HABIT_ALWAYS,
    .close_does_nothing = true,
    .takes_tips = true,
    .names_sale = true,
    .compose = compose,
    .find_key = find_key,
    .word = word,
};
