// What counts as evidence.
#include "rig.h"

#define PAID "{\"id\":\"pay_7\",\"status\":\"succeeded\"}"
#define DECLINE "{\"error\":{\"code\":\"card_declined\"}}"
#define OTHER_KEY "0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b44"

// While every request gets this answer the intent stays unknown; afterwards it is paid once.
static void expect_answer_says_nothing(uint32_t status, const char *body) {
    for (uint32_t ran = 0; ran <= 1; ran++) {
        rig_case("%lu %.60s, ran %lu", (unsigned long)status, body, (unsigned long)ran);
        rig.profile.atomic = true; // a 404 takes the queries away
        net_everything(INTERCEPTED(status, body));
        if (ran) {
            net_once(TILLONCE_SEND, REPLACED(status, body));
        }
        uint32_t id = rig_pay("A104");
        rig_wait(MINUTE);
        expect_state(id, UNKNOWN);
        assert_int_equal(server.charges, ran);
        net_heal();
        expect_paid_once(id);
    }
}

STORY(login_page_says_nothing) {
    expect_answer_says_nothing(200, "<html>Sign in to the Wi-Fi</html>");
    expect_answer_says_nothing(511, "<html>Sign in to the Wi-Fi</html>");
}

STORY(a_2xx_alone_is_not_payment) {
    expect_answer_says_nothing(200, "");
    expect_answer_says_nothing(201, "OK");
    expect_answer_says_nothing(204, "");
}

STORY(redirect_says_nothing_whatever_its_body) {
    const uint32_t statuses[] = {301, 302, 303, 307, 308};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        expect_answer_says_nothing(statuses[i], PAID);
        expect_answer_says_nothing(statuses[i], "{\"status\":\"failed\"}");
    }
}

STORY(redirect_is_never_followed) {
    net_once(TILLONCE_SEND, INTERCEPTED(307, "", "Location", "/elsewhere"));
    expect_paid_once(rig_pay("A104"));
    for (size_t i = 0; i < net.count; i++) {
        assert_null(strstr(net.log[i]->path, "elsewhere"));
    }
}

STORY(proxys_error_page_says_nothing) {
    expect_answer_says_nothing(404, "<h1>Not Found</h1>");
    expect_answer_says_nothing(400, "<h1>Bad Request</h1>");
    expect_answer_says_nothing(402, "Payment Required");
    expect_answer_says_nothing(422, "");
    expect_answer_says_nothing(410, "<h1>Gone</h1>");
}

STORY(malformed_body_says_nothing) {
    expect_answer_says_nothing(201, "{\"status\":\"succeeded\"");
    expect_answer_says_nothing(201, "{\"status\":\"succeeded\",}");
    expect_answer_says_nothing(201, "{\"status\":\"succeeded\"}{}");
    expect_answer_says_nothing(201, "{\"status\":\"succeeded\",\"\xff\":1}");
    expect_answer_says_nothing(201, "{\"status\":\"succeeded\xff\"}");
    expect_answer_says_nothing(402, "{\"error\":");
}

STORY(half_an_answer_is_no_answer_even_if_it_parses) {
    fate half = INTERCEPTED(201, PAID "                                              ");
    half.truncated = true;
    net_once(TILLONCE_SEND, half);
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net_sent(TILLONCE_SEND), 2);
}

STORY(busy_and_broken_servers_never_mean_failed) {
    const uint32_t statuses[] = {408, 409, 425, 429, 500, 502, 503, 504, 599};
    for (size_t i = 0; i < COUNT(statuses); i++) {
        expect_answer_says_nothing(statuses[i], "{\"status\":\"failed\",\"error\":{}}");
    }
}

STORY(time_out_never_means_failed) {
    net_everything(SWALLOW_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(2 * MINUTE);
    assert_true(net_request(TILLONCE_SEND, 0)->aborted);
    expect_reason(id, UNKNOWN, NO_ANSWER);
    net_heal();
    expect_paid_once(id);
}

STORY(reset_never_means_failed) {
    net_everything(LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(2 * MINUTE);
    expect_reason(id, UNKNOWN, NO_ANSWER);
    net_heal();
    expect_paid_once(id);
}

STORY(unclear_answer_is_named_as_the_reason) {
    net_everything(DOWN);
    uint32_t id = rig_pay("A104");
    rig_wait(10 * SECOND);
    expect_reason(id, UNKNOWN, UNCLEAR_ANSWER);
}

STORY(status_document_about_another_key_or_none_is_ignored) {
    const char *const documents[] = {
        "{\"key\":\"" OTHER_KEY
        "\",\"state\":\"completed\","
        "\"response\":{\"status\":201,\"body\":" PAID "}}",
        "{\"key\":\"" OTHER_KEY "\",\"state\":\"cancelled\"}",
        "{\"key\":\"{key}0\",\"state\":\"cancelled\"}",
        "{\"key\":\"\",\"state\":\"cancelled\"}",
        "{\"state\":\"cancelled\"}",
        "{\"echo\":{\"key\":\"{key}\"},\"state\":\"cancelled\"}",
        "{\"key\":\"" OTHER_KEY "\",\"state\":\"processing\"}",
        "{\"key\":\"{key}\",\"state\":\"completed\"",
        PAID,
    };
    for (size_t i = 0; i < COUNT(documents); i++) {
        rig_case("%s", documents[i]);
        net_once(TILLONCE_SEND, LOSE_REQUEST);
        net_always(TILLONCE_SEND, OFFLINE);
        net_queries(INTERCEPTED(200, documents[i]));
        uint32_t id = rig_pay("A104");
        rig_wait(10 * MINUTE);
        expect_state(id, UNKNOWN);
    }
}

STORY(retention_in_another_keys_document_is_ignored) {
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    net_once(TILLONCE_LOOKUP,
             INTERCEPTED(404, "{\"key\":\"" OTHER_KEY "\",\"state\":\"absent\",\"retention\":1}"));
    expect_paid_once(rig_pay("A104"));
}

STORY(a_410_about_another_key_is_not_a_cancellation) {
    net_once(TILLONCE_SEND, REPLACED(410, "{\"key\":\"" OTHER_KEY "\",\"state\":\"cancelled\"}"));
    expect_paid_once(rig_pay("A104"));
}

STORY(body_is_judged_and_not_its_content_type) {
    net_once(TILLONCE_SEND, REPLACED(201, PAID, "Content-Type", "text/html"));
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net_sent_in_all(), 1);
}

STORY(byte_order_mark_is_skipped) {
    net.chunk = 1;
    net_once(TILLONCE_SEND, REPLACED(201, "\xEF\xBB\xBF" PAID "\r\n"));
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net_sent_in_all(), 1);
}

STORY(unrecognised_result_goes_to_review_with_its_answer) {
    const char *const bodies[] = {"{\"resultCode\":\"Refused\"}",
                                  "{\"status\":\"success\"}",
                                  "{\"status\":\"succeeded \"}",
                                  "{\"status\":\"succeededly\"}",
                                  "{\"status\":\"succeede\"}",
                                  "{\"status\":\"succeeded|paid\"}",
                                  "{\"status\":\"paid\\u0000not\"}",
                                  "{\"status\":\"\"}",
                                  "{\"status\":true}",
                                  "{\"status\":[\"succeeded\"]}",
                                  "{\"data\":{\"status\":\"succeeded\"}}",
                                  "[{\"status\":\"succeeded\"}]",
                                  "{\"\":{\"status\":\"succeeded\"}}",
                                  "{\"status\\u0000x\":\"succeeded\"}",
                                  "{}"};
    for (size_t i = 0; i < COUNT(bodies); i++) {
        rig_case("%s", bodies[i]);
        server_refuses_with(200, bodies[i]);
        uint32_t id = rig_pay("A104");
        expect_review(id, UNRECOGNISED);
        assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), bodies[i]);
    }
}

STORY(answer_that_says_both_paid_and_failed_settles_nothing) {
    const char *const bodies[] = {"{\"status\":\"failed\",\"status\":\"succeeded\"}",
                                  "{\"status\":\"succeeded\",\"status\":\"failed\"}"};
    for (size_t i = 0; i < COUNT(bodies); i++) {
        rig_case("%s", bodies[i]);
        server_charges_with(200, bodies[i]);
        expect_any_review(rig_pay("A104"));
    }
}

STORY(member_named_like_a_path_is_not_that_path) {
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    net_always(TILLONCE_SEND, OFFLINE);
    net_queries(INTERCEPTED(200,
                            "{\"key\":\"{key}\",\"state\":\"completed\","
                            "\"response.status\":201,\"response.body\":" PAID "}"));
    expect_any_review(rig_pay("A104"));
}

// Refusals and declines.

STORY(decline_of_the_only_send_settles_at_once) {
    net_once(TILLONCE_SEND, INTERCEPTED(402, DECLINE));
    uint32_t id = rig_pay("A104");
    expect_failed(id, DECLINED);
    assert_int_equal(net_sent_in_all(), 1);
    assert_int_equal(rig.intent.http_status, 402);
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), DECLINE);
}

STORY(proven_non_sends_do_not_stop_a_decline_from_settling) {
    net_once(TILLONCE_SEND, OFFLINE);
    net_once(TILLONCE_SEND, INTERCEPTED(402, DECLINE));
    expect_failed(rig_pay("A104"), DECLINED);
    assert_int_equal(net_sent_in_all(), 1);
}

STORY(decline_closes_the_key_while_an_earlier_send_is_unaccounted_for) {
    net_once(TILLONCE_SEND, STRAGGLES(MINUTE));
    net_once(TILLONCE_SEND, INTERCEPTED(402, DECLINE));
    uint32_t id = rig_pay("A104");
    expect_failed(id, DECLINED);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
    assert_int_equal(net_request(TILLONCE_SEND, 0)->status, 410);
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), DECLINE);
}

STORY(rejection_closes_the_key_while_an_earlier_send_is_unaccounted_for) {
    net_once(TILLONCE_SEND, STRAGGLES(MINUTE));
    net_once(TILLONCE_SEND, INTERCEPTED(422, "{\"error\":{}}"));
    expect_failed(rig_pay("A104"), REJECTED);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
}

STORY(decline_does_not_hide_an_earlier_send_that_then_runs) {
    net_once(TILLONCE_SEND, STRAGGLES(20 * SECOND));
    net_once(TILLONCE_SEND, INTERCEPTED(402, DECLINE));
    net_always(TILLONCE_CLOSE, DOWN);
    uint32_t id = rig_pay("A104");
    rig_wait(30 * SECOND);
    net_heal();
    expect_paid_once(id);
    assert_false(rig.shown & TILLONCE_BIT(TILLONCE_FAILED));
}

STORY(late_decline_does_not_hide_a_later_send) {
    fate slow_decline = INTERCEPTED(402, DECLINE);
    slow_decline.answer_ms = 8 * SECOND;
    net_once(TILLONCE_SEND, slow_decline);
    net_once(TILLONCE_SEND, STRAGGLES(MINUTE));
    net_always(TILLONCE_SEND, OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(8 * SECOND);
    assert_int_equal(net_sent(TILLONCE_SEND), 2);
    rig_settle(id);
    rig_wait(2 * MINUTE);
    expect_state(id, FAILED);
    assert_int_equal(server.charges, 0);
}

STORY(decline_after_a_restart_closes_the_key) {
    net_once(TILLONCE_SEND, STRAGGLES(MINUTE));
    net_once(TILLONCE_SEND, INTERCEPTED(402, DECLINE));
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_restart(SECOND);
    expect_failed(id, DECLINED);
}

STORY(decline_in_a_status_document_settles_without_a_close) {
    server_refuses_with(402, DECLINE);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    expect_failed(rig_pay("A104"), DECLINED);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 0);
}

STORY(decline_with_a_replay_marker_settles_without_a_close) {
    rig_declare_late_server();
    server_refuses_with(402, DECLINE);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    expect_failed(rig_pay("A104"), DECLINED);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 0);
}

STORY(replay_marker_is_read_in_any_letter_case_and_only_when_true) {
    const char *const values[] = {"true", "TRUE", "false", "", "truer"};
    for (size_t i = 0; i < COUNT(values); i++) {
        rig_case("marker '%s'", values[i]);
        rig_declare_late_server();
        net_once(TILLONCE_SEND, LOSE_REQUEST);
        net_always(TILLONCE_SEND, INTERCEPTED(402, DECLINE, "idempotent-replayed", values[i]));
        rig_expect_end(rig_pay("A104"), i < 2 ? TILLONCE_FAILED : TILLONCE_REVIEW, -1, __LINE__);
    }
}

STORY(unproven_decline_with_no_way_to_close_goes_to_review) {
    rig_declare_late_server();
    net_once(TILLONCE_SEND, STRAGGLES(MINUTE));
    net_always(TILLONCE_SEND, INTERCEPTED(402, DECLINE));
    expect_any_review(rig_pay("A104"));
    assert_int_equal(server.charges, 1);
}

// Credentials.

STORY(a_401_or_403_pauses_until_there_are_fresh_credentials) {
    for (uint32_t status = 401; status <= 403; status += 2) {
        rig_case("%lu", (unsigned long)status);
        net_once(TILLONCE_SEND, INTERCEPTED(status, "{\"error\":\"token expired\"}"));
        uint32_t id = rig_pay("A104");
        rig_wait(25 * SECOND);
        tillonce_core_network_is_back(rig_core());
        rig_wait(25 * SECOND);
        assert_false(tillonce_is_over(rig_get(id)->state));
        assert_int_equal(rig.intent.reason, TILLONCE_REASON_CREDENTIALS);
        assert_int_equal(net_sent_in_all(), 1);
        tillonce_core_credentials_ready(rig_core());
        assert_true(rig_settle(id) < SECOND);
        expect_paid_once(id);
    }
}

STORY(pause_for_credentials_is_tried_again_ever_less_often) {
    net_everything(INTERCEPTED(401, "{}"));
    uint32_t id = rig_store_sale("A104");
    rig_wait(10 * HOUR);
    expect_reason(id, QUEUED, CREDENTIALS);
    assert_in_range(net_sent_in_all(), 38, 45);
    net_heal();
    assert_true(rig_settle(id) < 17 * MINUTE);
    expect_paid_once(id);
}

STORY(web_page_that_forbids_is_only_unclear) {
    expect_answer_says_nothing(403, "<html>Blocked by the firewall</html>");
    expect_answer_says_nothing(401, "<h1>Authorization Required</h1>");
}

STORY(a_401_does_not_settle_an_earlier_unknown) {
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_everything(INTERCEPTED(401, "{}"));
    uint32_t id = rig_pay("A104");
    rig_wait(20 * MINUTE);
    expect_reason(id, UNKNOWN, CREDENTIALS);
    net_heal();
    tillonce_core_credentials_ready(rig_core());
    expect_paid_once(id);
}

STORY(credentials_that_come_during_a_refused_request_are_not_missed) {
    net_once(TILLONCE_SEND, INTERCEPTED(401, "{}"));
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    tillonce_core_credentials_ready(rig_core());
    expect_paid_once(id);
}

STORY(intent_that_never_had_credentials_expires_unsent) {
    net_everything((fate){.unreachable = TILLONCE_REASON_CREDENTIALS});
    expect_failed(rig_pay("A104"), EXPIRED);
}
