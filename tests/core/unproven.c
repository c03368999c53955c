// Servers that have shown nothing, and references that the server guards.
#include "rig.h"

#define INVALID "{\"message\":\"The order could not be saved.\"}"
#define TAKEN "{\"error\":\"reference_taken\",\"id\":\"pay_9\",\"earlier_id\":\"pay_9\"}"
#define RUNNING "{\"key\":\"{key}\",\"state\":\"processing\"}"

STORY(no_default_replays_to_a_server_that_has_shown_nothing) {
    const fate endings[] = {LOSE_ANSWER, SWALLOW_ANSWER, REPLACED(504, ""), STRAGGLES(SECOND)};
    for (size_t i = 0; i < COUNT(endings); i++) {
        rig_case("ending %lu", (unsigned long)i);
        server_has_replay_only();
        server.work_ms = 14 * SECOND;
        net_once(TILLONCE_SEND, endings[i]);
        expect_review(rig_pay("A104"), UNPROVEN_SERVER);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(nor_after_a_restart) {
    server_has_replay_only();
    server.work_ms = HOUR;
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_restart(MINUTE);
    expect_review(id, UNPROVEN_SERVER);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(send_that_never_left_or_was_turned_away_is_made_again_on_any_server) {
    server_has_replay_only();
    net_once(TILLONCE_SEND, OFFLINE);
    net_once(TILLONCE_SEND, INTERCEPTED(401, "{}"));
    expect_paid_once(rig_pay("A104"));
}

STORY(longer_of_two_stated_quiet_times_counts) {
    rig_declare_late_server();
    rig.config.settings.quiet_ms = SECOND;
    server.work_ms = 8 * SECOND;
    net_once(TILLONCE_SEND, STRAGGLES(1));
    expect_paid_once(rig_pay("A104"));
}

STORY(rejection_by_a_proxy_after_the_charge_is_found_out_by_the_close) {
    net_once(TILLONCE_SEND, REPLACED(400, INVALID));
    expect_paid_once(rig_pay("A104"));
}

STORY(rejection_that_cannot_be_confirmed_goes_to_review) {
    server_has_replay_only();
    server_charges_with(400, INVALID);
    expect_review(rig_pay("A104"), UNPROVEN_SERVER);
}

STORY(stated_quiet_time_does_not_let_a_rejected_request_be_replayed) {
    rig_declare_late_server();
    server_charges_with(400, INVALID);
    expect_review(rig_pay("A104"), UNCONFIRMED);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(rejection_by_a_declared_server_is_final) {
    for (int atomic = 0; atomic <= 1; atomic++) {
        rig_case("atomic %d", atomic);
        rig.profile.atomic = atomic;
        rig.profile.rejections_are_final = true;
        server_has_replay_only();
        server_refuses_with(400, INVALID);
        expect_failed(rig_pay("A104"), REJECTED);
    }
}

STORY(atomic_claim_does_not_make_a_rejection_final) {
    rig.profile.atomic = true;
    server_has_replay_only();
    server_charges_with(400, INVALID);
    expect_review(rig_pay("A104"), UNCONFIRMED);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(nor_does_a_replay_that_shows_it_stored) {
    rig.profile.atomic = true;
    server_has_replay_only();
    server_charges_with(400, INVALID);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    expect_review(rig_pay("A104"), UNCONFIRMED);
    assert_int_equal(net_sent(TILLONCE_SEND), 2);
}

STORY(key_that_was_seen_and_is_then_gone_goes_to_review) {
    for (int variant = 0; variant < 4; variant++) {
        rig_case("variant %d", variant);
        net_once(TILLONCE_SEND, LOSE_REQUEST);
        net_once(TILLONCE_LOOKUP, INTERCEPTED(200, RUNNING));
        uint32_t id = rig_pay("A104");
        rig_wait(500);
        expect_reason(id, PENDING, PROCESSING);
        if (variant & 1) {
            rig_restart(100);
        }
        if (variant & 2) {
            rig_cancel(id);
        }
        expect_review(id, KEY_FORGOTTEN);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(reference_goes_with_a_send_as_text_that_no_header_can_mistake) {
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    expect_paid_once(rig_pay("T1/é 100%:a_b.c~-"));
    assert_non_null(strstr(net_request(TILLONCE_SEND, 0)->headers,
                           "Idempotency-Reference: T1/%C3%A9%20100%25%3Aa_b.c~-\n"));
    assert_null(strstr(net_request(TILLONCE_LOOKUP, 0)->headers, "Reference"));
}

STORY(largest_request_has_room_for_the_longest_reference) {
    static char body[8192];
    char ref[TILLONCE_REF_MAX + 1] = "";
    memset(ref, '%', TILLONCE_REF_MAX);
    tillonce_operation sale = rig_sale(ref);
    size_t size = rig_counters()->request_max - strlen(sale.path);
    assert_true(size < sizeof body);
    snprintf(body, sizeof body, "%-*s", (int)size, SALE_BODY);
    sale.body = body;
    expect_paid_once(rig_accept(sale));
}

STORY(new_attempt_names_the_key_that_it_replaces_after_a_restart_too) {
    char header[80];
    server_refuses_with(402, "{}");
    expect_failed(rig_pay("A104"), DECLINED);
    tillonce_intent first = rig.intent;
    snprintf(header, sizeof header, "Idempotency-Replaces: %s\n", first.key);
    server_charges_with(201, "{\"status\":\"paid\"}");
    tillonce_operation again = rig_sale("A104");
    again.replaces = first.key;
    uint32_t id = rig_accept(again);
    rig_restart(100);
    expect_paid_once(id);
    assert_null(strstr(net_request(TILLONCE_SEND, 0)->headers, "Replaces"));
    assert_non_null(strstr(net_request(TILLONCE_SEND, 1)->headers, header));
    assert_string_equal(rig_read(id, TILLONCE_PART_PATH), again.path);
    assert_string_equal(rig_read(id, TILLONCE_PART_BODY), SALE_BODY);
    assert_int_equal(rig_pay("A104"), id);
}

STORY(taken_reference_goes_to_review_and_names_the_earlier_payment) {
    for (int lost = 0; lost <= 1; lost++) {
        rig_case("answer lost %d", lost);
        server_refuses_with(409, TAKEN);
        net_once(TILLONCE_SEND, lost ? LOSE_ANSWER : ARRIVES);
        uint32_t id = rig_pay("A104");
        expect_review(id, REFERENCE_TAKEN);
        expect_ok(tillonce_core_resolve(rig_core(), rig_time(), id, TILLONCE_SUCCEEDED, "same"));
        rig_restart(100);
        assert_string_equal(rig_read(id, TILLONCE_PART_EARLIER_ID), "pay_9");
        // A reversal of this sale must not undo what may be another's payment.
        assert_string_equal(rig_get(id)->provider_id, "");
    }
}
