// The generic protocol's results: each kind's words, and what is kept of an answer.
#include "rig.h"

static uint32_t operation_answered(tillonce_kind kind, uint32_t status, const char *body) {
    rig_case("kind %d, %lu %.60s", (int)kind, (unsigned long)status, body);
    server_refuses_with(status, body);
    tillonce_operation operation = rig_sale("A104");
    operation.kind = kind;
    uint32_t id = rig_accept(operation);
    rig_wait(SECOND);
    return id;
}

STORY(each_kind_has_its_own_words_in_any_letter_case) {
#define MEANS(state, reason) TILLONCE_##state, TILLONCE_REASON_##reason
    static const struct {
        const char *words;
        tillonce_kind kind;
        tillonce_state state;
        tillonce_reason reason;
    } rows[] = {
        {"succeeded PAID Completed captured approved", TILLONCE_PAYMENT,
         MEANS(SUCCEEDED, COMPLETED)},
        {"authorized", TILLONCE_PAYMENT, MEANS(SUCCEEDED, AUTHORIZED)},
        {"failed declined REFUSED cancelled canceled", TILLONCE_PAYMENT, MEANS(FAILED, DECLINED)},
        {"pending processing", TILLONCE_PAYMENT, MEANS(PENDING, PROCESSING)},
        {"requires_action", TILLONCE_PAYMENT, MEANS(PENDING, ACTION_REQUIRED)},
        {"success ok refunded pai paid|paid {key}", TILLONCE_PAYMENT, MEANS(REVIEW, UNRECOGNISED)},
        {"partially_approved", TILLONCE_PAYMENT, MEANS(REVIEW, PARTIAL_APPROVAL)},
        {"captured", TILLONCE_CAPTURE, MEANS(SUCCEEDED, COMPLETED)},
        {"authorized", TILLONCE_CAPTURE, MEANS(REVIEW, UNRECOGNISED)},
        {"cancelled voided", TILLONCE_VOID, MEANS(SUCCEEDED, COMPLETED)},
        {"paid", TILLONCE_VOID, MEANS(REVIEW, UNRECOGNISED)},
        {"refunded succeeded", TILLONCE_REFUND, MEANS(SUCCEEDED, COMPLETED)},
        {"cancelled", TILLONCE_REFUND, MEANS(FAILED, DECLINED)},
        {"reserved", TILLONCE_RESERVATION, MEANS(SUCCEEDED, COMPLETED)},
        {"unavailable", TILLONCE_RESERVATION, MEANS(FAILED, DECLINED)},
        {"ok sent", TILLONCE_ACTION, MEANS(SUCCEEDED, COMPLETED)},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        for (const char *word = rows[i].words; *word != '\0'; word += strspn(word, " ")) {
            char body[64];
            size_t size = strcspn(word, " ");
            snprintf(body, sizeof body, "{\"status\":\"%.*s\"}", (int)size, word);
            word += size;
            uint32_t id = operation_answered(rows[i].kind, 201, body);
            rig_expect(id, rows[i].state, (int)rows[i].reason, __LINE__);
        }
    }
}

STORY(only_the_top_level_status_counts) {
    const char *body = "{\"last\":{\"status\":\"paid\"},\"all\":[{\"status\":\"paid\"}]}";
    expect_reason(operation_answered(TILLONCE_PAYMENT, 200, body), REVIEW, UNRECOGNISED);
}

STORY(empty_204_is_success_for_an_action_only) {
    expect_state(operation_answered(TILLONCE_ACTION, 204, ""), SUCCEEDED);
    rig_reset();
    net_everything(INTERCEPTED(204, ""));
    uint32_t id = rig_pay("A104");
    rig_wait(MINUTE);
    expect_state(id, UNKNOWN);
}

STORY(json_400_404_or_422_to_the_only_send_is_rejected) {
    static const uint32_t statuses[] = {400, 404, 422};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        expect_failed(operation_answered(TILLONCE_PAYMENT, statuses[i], "{\"e\":1}"), REJECTED);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
        assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
    }
}

STORY(refusal_that_the_protocol_does_not_name_closes_the_key) {
    net_always(TILLONCE_SEND, INTERCEPTED(413, "{\"error\":\"too large\"}"));
    uint32_t id = rig_pay("A104");
    expect_failed(id, REJECTED);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
    assert_int_equal(rig.intent.http_status, 413);
}

STORY(no_rule_can_make_a_busy_server_a_failure) {
    static const tillonce_rule rash = {.status_min = 300,
                                       .status_max = 599,
                                       .purposes = TILLONCE_BIT(TILLONCE_SEND),
                                       .meaning = TILLONCE_MEANS_DECLINED,
                                       .proof = TILLONCE_PROOF_KEY};
    static const uint32_t statuses[] = {302, 408, 409, 425, 429, 503};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        rig_case("status %lu", (unsigned long)statuses[i]);
        rig.profile.rules = &rash;
        rig.profile.rule_count = 1;
        net_everything(REPLACED(statuses[i], "{}"));
        uint32_t id = rig_pay("A104");
        rig_wait(MINUTE);
        expect_state(id, UNKNOWN);
    }
}

STORY(partial_approval_goes_to_review_with_its_amount) {
    const char *partial = "{\"status\":\"approved\",\"approved_amount\":500}";
    expect_reason(operation_answered(TILLONCE_PAYMENT, 201, partial), REVIEW, PARTIAL_APPROVAL);
    uint32_t id = rig.intent.id;
    rig_reboot(SECOND);
    assert_int_equal(rig_get(id)->approved_amount, 500);
    const char *whole = "{\"status\":\"approved\",\"approved_amount\":1250}";
    expect_state(operation_answered(TILLONCE_PAYMENT, 201, whole), SUCCEEDED);
}

STORY(action_hands_over_its_payload_and_each_new_one) {
    const char *first = "{\"status\":\"requires_action\",\"url\":\"https://bank.example/1\"}";
    const char *second = "{\"status\":\"requires_action\",\"url\":\"https://bank.example/2\"}";
    uint32_t id = operation_answered(TILLONCE_PAYMENT, 201, first);
    uint32_t writes = store_writes();
    rig_wait(MINUTE);
    assert_int_equal(store_writes(), writes);
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), first);
    server_settle(rig_get(id)->key, second, false);
    rig_wait(MINUTE);
    rig_reboot(SECOND);
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), second);
    server_settle(rig_get(id)->key, "{\"status\":\"paid\"}", true);
    expect_paid_once(id);
}

STORY(looked_up_result_is_kept_as_if_it_had_come_directly) {
    const char *paid = "{\"id\":\"pay_9\",\"status\":\"paid\"}";
    server_charges_with(201, paid);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    expect_paid_once(id);
    assert_int_equal(rig.intent.http_status, 201);
    assert_string_equal(rig.intent.provider_id, "pay_9");
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), paid);
}

STORY(stored_error_goes_to_review) {
    server_charges_with(500, "{\"error\":\"half done\"}");
    expect_review(rig_pay("A104"), SERVER_ERROR);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(provider_id_that_would_need_escaping_is_not_taken) {
    static const char *const ids[] = {"\"../admin\"", "\"a b\"", "\"a\\\"b\"",
                                      "\"\"",         "null",    "{}"};
    for (size_t i = 0; i < COUNT(ids); i++) {
        char body[64];
        snprintf(body, sizeof body, "{\"id\":%s,\"status\":\"paid\"}", ids[i]);
        assert_string_equal(rig_get(operation_answered(TILLONCE_PAYMENT, 201, body))->provider_id,
                            "");
    }
}

static const char *long_answer(size_t size) {
    static char body[TILLONCE_ANSWER_MAX + 64];
    memset(body, ' ', size);
    body[0] = '{';
    snprintf(body + size, 64, "\"status\":\"paid\"}");
    return body;
}

STORY(answer_too_long_to_keep_is_judged_whole_and_marked_as_cut) {
    for (unsigned row = 0; row < 4; row++) {
        rig_case("row %u", row);
        net.keeps = row % 2 == 0 ? SIZE_MAX : 40;
        if (row >= 2) {
            net_once(TILLONCE_SEND, LOSE_ANSWER);
        }
        server_charges_with(201, long_answer(9000));
        uint32_t id = rig_pay("A104");
        expect_paid_once(id);
        assert_true(rig.intent.response_cut);
        assert_true(strlen(rig_read(id, TILLONCE_PART_RESPONSE)) < 9000);
    }
}

STORY(answer_past_the_limit_says_nothing) {
    net.chunk = 1U << 20U;
    net_once(TILLONCE_SEND, INTERCEPTED(201, long_answer(TILLONCE_ANSWER_MAX)));
    net_queries(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    expect_state(id, UNKNOWN);
    net_heal();
    expect_paid_once(id);
}

STORY(transport_without_headers_still_settles_everything) {
    net.has_headers = false;
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    expect_paid_once(rig_pay("A104"));
    server_refuses_with(402, "{}");
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    expect_failed(rig_pay("A105"), DECLINED);
}
