// The five promises, and the states.
#include "rig.h"

// Once.

STORY(clean_checkout_is_one_request_and_one_charge) {
    uint32_t id = rig_pay("A104");
    expect_paid_once(id);
    expect_reason(id, SUCCEEDED, COMPLETED);
    assert_int_equal(net_sent_in_all(), 1);
    assert_int_equal(rig.intent.attempts, 1);
    assert_int_equal(rig.intent.http_status, 201);
    assert_string_equal(rig.intent.provider_id, "pay_1");
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), server.result.body);
}

static bool entropy_counts_down(void *context, uint8_t bytes[16]) {
    (void)context;
    for (size_t i = 0; i < 16; i++) {
        bytes[i] = (uint8_t)(0xFF - i);
    }
    return true;
}

STORY(key_is_a_version_4_uuid_of_the_entropy) {
    static const tillonce_entropy entropy = {.fill = entropy_counts_down};
    rig.config.entropy = &entropy;
    rig_pay("A104");
    assert_string_equal(rig.intent.key, "fffefdfc-fbfa-49f8-b7f6-f5f4f3f2f1f0");
}

STORY(equal_requests_under_two_references_are_two_charges) {
    uint32_t first = rig_pay("A104");
    uint32_t second = rig_pay("A105");
    expect_paid_once(first);
    expect_paid_once(second);
    assert_true(second > first);
    assert_int_equal(server.charges, 2);
}

STORY(key_is_durable_before_the_first_byte_leaves) {
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_reboot(SECOND);
    assert_string_equal(rig_get(id)->key, net_request(TILLONCE_SEND, 0)->key);
    expect_paid_once(id);
}

STORY(lazy_submit_is_durable_before_the_first_byte_leaves) {
    tillonce_operation sale = rig_sale("A104");
    expect_ok(tillonce_core_submit(rig_core(), rig_time(), &sale, TILLONCE_LAZY, &rig.intent));
    rig_wait(net.latency_ms);
    rig_reboot(SECOND);
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(server.charges, 1);
}

STORY(every_retry_has_the_same_key_and_bytes) {
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    net_once(TILLONCE_SEND, DOWN);
    char body[] = SALE_BODY;
    tillonce_operation sale = rig_sale("A104");
    sale.body = body;
    uint32_t id = rig_accept(sale);
    memset(body, 'x', sizeof body - 1);
    expect_paid_once(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 3);
    assert_int_equal(rig.intent.attempts, 3);
    assert_string_equal(net_request(TILLONCE_SEND, 2)->body, SALE_BODY);
}

STORY(retry_after_a_restart_has_the_same_key_and_bytes) {
    net_once(TILLONCE_SEND, SWALLOW_REQUEST);
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_restart(SECOND);
    expect_paid_once(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 2);
}

// No second tap.

STORY(second_tap_joins_the_first_at_every_moment) {
    for (uint32_t gap = 0; gap <= 200; gap += 10) {
        rig_case("%lu ms apart", (unsigned long)gap);
        net_once(TILLONCE_SEND, LOSE_ANSWER);
        uint32_t id = rig_pay("A104");
        assert_false(rig.intent.duplicate);
        rig_wait(gap);
        assert_int_equal(rig_pay("A104"), id);
        assert_true(rig.intent.duplicate);
        expect_paid_once(id);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(second_tap_after_a_power_cut_at_any_moment_charges_once) {
    for (uint32_t moment = 0; moment <= 100; moment += 5) {
        rig_case("cut at %lu ms", (unsigned long)moment);
        rig.vouches_wall = true; // an intent of unknown age may rightly go to review
        uint32_t id = rig_pay("A104");
        rig_wait(moment);
        rig_reboot(5 * SECOND);
        assert_int_equal(rig_pay("A104"), id);
        rig_settle(id);
        assert_int_not_equal(rig_get(id)->state, TILLONCE_REVIEW);
        assert_int_equal(server.charges, rig.intent.state == TILLONCE_SUCCEEDED);
    }
}

// No guess.

STORY(silence_is_unknown_whether_or_not_it_ran) {
    for (uint32_t ran = 0; ran <= 1; ran++) {
        rig_case("ran %lu", (unsigned long)ran);
        net_everything(SWALLOW_REQUEST);
        net_once(TILLONCE_SEND, ran ? SWALLOW_ANSWER : SWALLOW_REQUEST);
        uint32_t id = rig_pay("A104");
        rig_wait(20 * MINUTE);
        expect_reason(id, UNKNOWN, NO_ANSWER);
        assert_int_equal(server.charges, ran);
    }
}

// Nothing lost.

STORY(accepted_intent_survives_a_power_cut_whole) {
    tillonce_operation sale = rig_sale("A104");
    sale.tag = "table-7";
    sale.kind = TILLONCE_REFUND;
    uint32_t id = rig_accept(sale);
    tillonce_intent accepted = rig.intent;
    rig_reboot(SECOND);
    assert_string_equal(rig_get(id)->key, accepted.key);
    assert_string_equal(rig.intent.ref, "A104");
    assert_string_equal(rig.intent.tag, "table-7");
    assert_string_equal(rig.intent.currency, "SAR");
    assert_int_equal(rig.intent.amount, 1250);
    assert_int_equal(rig.intent.kind, TILLONCE_REFUND);
    assert_string_equal(rig_read(id, TILLONCE_PART_PATH), "/payments");
    assert_string_equal(rig_read(id, TILLONCE_PART_BODY), SALE_BODY);
}

STORY(outcome_is_delivered_again_until_it_is_acknowledged) {
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    for (int boot = 0; boot < 3; boot++) {
        rig_reboot(HOUR);
        expect_ok(tillonce_core_next_change(rig_core(), &rig.intent));
        assert_int_equal(rig.intent.id, id);
        assert_int_equal(rig.intent.state, TILLONCE_SUCCEEDED);
        expect_error(tillonce_core_next_change(rig_core(), &rig.intent), NOT_FOUND);
        rig_wait(MINUTE);
    }
    rig_acknowledge(id);
    rig_reboot(HOUR);
    expect_error(tillonce_core_next_change(rig_core(), &rig.intent), NOT_FOUND);
    assert_int_equal(net_sent_in_all(), 1);
}

STORY(verdict_is_durable_before_any_call_shows_it) {
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_sleep(SECOND);
    tillonce_state shown = rig_get(id)->state;
    rig_reboot(SECOND);
    assert_int_equal(tillonce_is_over(rig_get(id)->state), tillonce_is_over(shown));
    expect_paid_once(id);
}

// An end.

STORY(intent_ends_whatever_the_network_does_for_ever) {
    const fate fates[] = {OFFLINE,
                          LOSE_REQUEST,
                          LOSE_ANSWER,
                          SWALLOW_ANSWER,
                          DOWN,
                          REPLACED(200, "<html>Sign in</html>"),
                          REPLACED(401, "{}"),
                          REPLACED(429, "{}", "Retry-After", "3600")};
    for (size_t i = 0; i < COUNT(fates); i++) {
        rig_case("fate %lu", (unsigned long)i);
        net_once(TILLONCE_SEND, LOSE_ANSWER);
        net_everything(fates[i]);
        uint32_t id = rig_pay("A104");
        assert_true(rig_settle(id) <= 24 * HOUR + MINUTE);
        expect_state(id, REVIEW);
        assert_int_not_equal(rig.intent.reason, TILLONCE_REASON_NONE);
        assert_int_equal(server.charges, 1);
    }
}

STORY(operation_is_never_sent_after_its_deadline) {
    net_always(TILLONCE_SEND, LOSE_REQUEST);
    uint32_t id = rig_pay("A104");
    expect_failed(id, EXPIRED);
    uint32_t sends = net_sent(TILLONCE_SEND);
    assert_true(sends > 3);
    assert_in_range(net_request(TILLONCE_SEND, sends - 1)->left_at, 3 * MINUTE, 5 * MINUTE);
}

STORY(connection_that_outlasts_the_deadline_carries_nothing) {
    net_once(TILLONCE_SEND, (fate){.connect_ms = 4 * SECOND});
    tillonce_operation sale = rig_sale("A104");
    sale.send_within_ms = 3 * SECOND;
    uint32_t id = rig_accept(sale);
    rig_wait(0);
    // Without a step in between, only the check before the first byte can stop it.
    rig_sleep(5 * SECOND);
    expect_failed(id, EXPIRED);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
}

STORY(operation_is_never_sent_after_a_cancel) {
    for (uint32_t moment = 0; moment <= 3 * SECOND; moment += 10 + moment / 8) {
        rig_case("cancel at %lu ms", (unsigned long)moment);
        net_always(TILLONCE_SEND, LOSE_REQUEST);
        uint32_t id = rig_pay("A104");
        rig_wait(moment);
        rig_cancel(id);
        uint32_t sends = net_sent(TILLONCE_SEND);
        rig_sleep(100);
        net_heal();
        expect_failed(id, CANCELLED);
        assert_int_equal(net_sent(TILLONCE_SEND), sends);
    }
}

STORY(cancel_survives_a_power_cut) {
    rig.vouches_wall = true;
    net_everything(LOSE_REQUEST);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_cancel(id);
    uint32_t sends = net_sent(TILLONCE_SEND);
    rig_reboot(SECOND);
    assert_true(rig_get(id)->cancel_requested);
    net_heal();
    expect_failed(id, CANCELLED);
    assert_int_equal(net_sent(TILLONCE_SEND), sends);
}

STORY(nothing_waits_once_every_intent_is_over) {
    rig_settle(rig_pay("A104"));
    uint32_t sleep_ms = 0;
    expect_ok(tillonce_core_step(rig_core(), rig_time(), &sleep_ms));
    assert_int_equal(sleep_ms, TILLONCE_FOREVER);
}

// The states.

STORY(state_is_sending_while_the_request_is_under_way) {
    server.work_ms = 100;
    uint32_t id = rig_pay("A104");
    rig_wait(70);
    expect_state(id, SENDING);
    expect_paid_once(id);
    assert_false(rig.shown & TILLONCE_BIT(TILLONCE_UNKNOWN));
}

STORY(state_is_queued_with_the_cause_while_nothing_can_leave) {
    const tillonce_reason causes[] = {TILLONCE_REASON_OFFLINE, TILLONCE_REASON_UNTRUSTED_SERVER,
                                      TILLONCE_REASON_WRONG_CLOCK, TILLONCE_REASON_CREDENTIALS};
    for (size_t i = 0; i < COUNT(causes); i++) {
        rig_case("cause %d", (int)causes[i]);
        net_everything((fate){.unreachable = causes[i]});
        uint32_t id = rig_pay("A104");
        rig_wait(MINUTE);
        rig_expect(id, TILLONCE_QUEUED, (int)causes[i], __LINE__);
        assert_int_equal(rig.intent.attempts, 0);
        assert_false(rig.shown & TILLONCE_BIT(TILLONCE_UNKNOWN));
        net_heal();
        tillonce_core_credentials_ready(rig_core());
        expect_paid_once(id);
    }
}

STORY(queued_intent_is_cancelled_at_once_even_offline) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(5 * SECOND);
    rig_cancel(id);
    rig_wait(0);
    expect_reason(id, FAILED, CANCELLED);
    net_heal();
    expect_failed(id, CANCELLED);
    assert_int_equal(net_sent_in_all(), 0);
}

STORY(state_never_returns_to_queued_once_a_byte_has_left) {
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig.shown = 0;
    rig_wait(MINUTE);
    rig_cancel(id);
    rig_wait(10 * MINUTE);
    expect_reason(id, UNKNOWN, OFFLINE);
    assert_false(rig.shown & TILLONCE_BIT(TILLONCE_QUEUED));
    net_heal();
    expect_paid_once(id);
}

STORY(state_is_pending_until_the_server_has_a_result) {
    server_refuses_with(202, "{\"id\":\"pay_1\",\"status\":\"processing\"}");
    uint32_t id = rig_pay("A104");
    rig_wait(MINUTE);
    expect_reason(id, PENDING, PROCESSING);
    server_settle(rig.intent.key, "{\"id\":\"pay_1\",\"status\":\"paid\"}", true);
    expect_paid_once(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(review_is_final_until_a_person_resolves_it) {
    server_charges_with(200, "{\"resultCode\":\"Authorised\"}");
    uint32_t id = rig_pay("A104");
    expect_review(id, UNRECOGNISED);
    uint32_t requests = net_sent_in_all();
    rig_cancel(id);
    tillonce_core_check_now(rig_core(), id);
    rig_reboot(HOUR);
    rig_wait(HOUR);
    expect_reason(id, REVIEW, UNRECOGNISED);
    assert_int_equal(net_sent_in_all(), requests);
    expect_error(tillonce_core_acknowledge(rig_core(), id, TILLONCE_SYNC), NOT_SETTLED);
}
