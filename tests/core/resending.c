// When to send again, and how an intent ends at its deadline or on a cancel.
#include "rig.h"

#define CHALLENGE                                                                                  \
    "{\"id\":\"pay_1\",\"status\":\"requires_action\",\"url\":\"https://3ds.example\"}"

STORY(after_an_unknown_it_asks_first) {
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    expect_paid_once(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
    assert_int_equal(net_sent(TILLONCE_LOOKUP), 1);
    assert_string_equal(rig.intent.provider_id, "pay_1");
    assert_non_null(strstr(rig_read(id, TILLONCE_PART_RESPONSE), server.result.body));
}

STORY(absent_permits_one_resend) {
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net.count, 5);
    for (size_t i = 0; i < net.count; i++) {
        assert_int_equal(net.log[i]->purpose, i % 2 ? TILLONCE_LOOKUP : TILLONCE_SEND);
    }
}

STORY(absent_is_never_failure) {
    net_once(TILLONCE_SEND, STRAGGLES(100 * SECOND));
    net_always(TILLONCE_SEND, OFFLINE);
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net_request(TILLONCE_LOOKUP, 0)->status, 404);
}

STORY(running_key_is_not_resent) {
    server.work_ms = 90 * SECOND;
    net_once(TILLONCE_SEND, STRAGGLES(1));
    uint32_t id = rig_pay("A104");
    rig_wait(MINUTE);
    expect_reason(id, PENDING, PROCESSING);
    expect_paid_once(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(without_a_status_query_the_replay_to_an_atomic_server_is_the_query) {
    const reply refusals[] = {{404, "<h1>Not Found</h1>", {0}},
                              {404, "{\"error\":\"no such route\"}", {0}},
                              {405, "", {0}},
                              {501, "{}", {0}}};
    for (size_t i = 0; i < COUNT(refusals); i++) {
        rig_case("%lu %s", (unsigned long)refusals[i].status, refusals[i].body);
        rig.profile.atomic = true;
        net_queries(INTERCEPTED(refusals[i].status, refusals[i].body));
        net_once(TILLONCE_SEND, LOSE_ANSWER);
        expect_paid_once(rig_pay("A104"));
        assert_true(net_request(TILLONCE_SEND, 1)->replayed);
    }
}

STORY(replay_never_overlaps_an_open_request) {
    rig_declare_late_server();
    server.work_ms = 25 * SECOND;
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(replay_waits_the_stated_time_after_the_last_send_that_may_have_arrived) {
    const fate endings[] = {LOSE_ANSWER, SWALLOW_ANSWER, REPLACED(504, ""), STRAGGLES(SECOND)};
    for (size_t i = 0; i < COUNT(endings); i++) {
        rig_case("ending %lu", (unsigned long)i);
        rig_declare_late_server();
        server.work_ms = 8 * SECOND;
        net_once(TILLONCE_SEND, endings[i]);
        expect_paid_once(rig_pay("A104"));
        uint64_t gap =
            net_request(TILLONCE_SEND, 1)->left_at - net_request(TILLONCE_SEND, 0)->ended_at;
        assert_in_range(gap, 10 * SECOND, 13 * SECOND);
    }
}

STORY(pause_before_a_replay_is_a_setting_that_no_nudge_shortens) {
    rig.config.settings.quiet_ms = 45 * SECOND;
    rig_declare_late_server();
    server.work_ms = 40 * SECOND;
    net_once(TILLONCE_SEND, STRAGGLES(1));
    uint32_t id = rig_pay("A104");
    for (int second = 0; second < 44; second++) {
        rig_wait(SECOND);
        tillonce_core_network_is_back(rig_core());
        tillonce_core_check_now(rig_core(), id);
    }
    expect_paid_once(id);
}

STORY(pause_before_a_replay_holds_across_a_restart) {
    rig_declare_late_server();
    server.work_ms = 8 * SECOND;
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(MINUTE);
    net_heal();
    rig_wait_for(TILLONCE_SEND, 1);
    rig_restart(100);
    expect_paid_once(id);
}

STORY(one_atomic_answer_does_not_let_replays_race_a_server_that_lost_its_lookup) {
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    rig_settle(rig_pay("A103"));
    rig_declare_late_server();
    server.work_ms = 8 * SECOND;
    net_once(TILLONCE_SEND, STRAGGLES(1));
    expect_paid_once(rig_pay("A104"));
}

STORY(plain_500_from_a_server_that_may_store_late_goes_to_review) {
    rig_declare_late_server();
    server.retention_s = 0; // it crashed between the charge and storing the key
    net_once(TILLONCE_SEND, REPLACED(500, "Internal Server Error"));
    expect_review(rig_pay("A104"), SERVER_ERROR);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(a_500_from_a_server_with_a_status_query_is_looked_up) {
    net_once(TILLONCE_SEND, INTERCEPTED(500, "Internal Server Error"));
    expect_paid_once(rig_pay("A104"));
}

STORY(atomic_profile_replays_beside_an_open_request) {
    rig.profile.atomic = true;
    rig.profile.lookup.path = NULL;
    net_once(TILLONCE_SEND, SWALLOW_ANSWER);
    uint32_t id = rig_pay("A104");
    assert_true(rig_settle(id) < 2 * SECOND);
    assert_true(net_request(TILLONCE_SEND, 1)->overlapped);
    expect_paid_once(id);
}

STORY(atomic_profile_replays_after_a_500_and_through_409s) {
    rig.profile.atomic = true;
    rig.profile.lookup.path = NULL;
    server.work_ms = 20 * SECOND;
    net_once(TILLONCE_SEND, INTERCEPTED(500, ""));
    expect_paid_once(rig_pay("A104"));
    assert_int_equal(net_request(TILLONCE_SEND, 2)->status, 409);
}

// Deadlines and retention.

STORY(send_deadline_is_a_setting_and_may_be_set_per_intent) {
    rig.config.settings.send_within_ms = MINUTE;
    net_everything(OFFLINE);
    tillonce_operation patient = rig_sale("A105");
    patient.send_within_ms = HOUR;
    uint32_t usual = rig_pay("A104");
    uint32_t longer = rig_accept(patient);
    assert_in_range(rig_settle(usual), MINUTE, MINUTE + SECOND);
    assert_in_range(rig_settle(longer), 59 * MINUTE - SECOND, 59 * MINUTE + SECOND);
    expect_failed(longer, EXPIRED);
}

// Every send is lost, and the deadline is far away. Returns when the last one left.
static uint64_t last_resend_find(void) {
    rig.config.settings.send_within_ms = 10 * HOUR;
    net_always(TILLONCE_SEND, LOSE_REQUEST);
    rig_settle(rig_pay("A104"));
    return net_request(TILLONCE_SEND, net_sent(TILLONCE_SEND) - 1)->left_at;
}

STORY(resend_must_arrive_while_the_server_remembers_the_key) {
    server.retention_s = 600;
    assert_in_range(last_resend_find(), 6 * MINUTE, 8 * MINUTE + net.latency_ms);
}

STORY(time_in_transit_is_a_setting) {
    server.retention_s = 600;
    rig.config.settings.transit_ms = 6 * MINUTE;
    assert_in_range(last_resend_find(), 2 * MINUTE, 4 * MINUTE + net.latency_ms);
}

STORY(retention_is_thirty_minutes_when_nobody_states_it) {
    server.states_retention = false;
    assert_in_range(last_resend_find(), 26 * MINUTE, 28 * MINUTE + net.latency_ms);
}

STORY(smallest_known_retention_counts) {
    for (int smallest = 0; smallest < 3; smallest++) {
        rig_case("source %d", smallest);
        rig.config.settings.key_ttl_ms = smallest == 0 ? HOUR : 3 * HOUR;
        rig.profile.key_ttl_s = smallest == 1 ? 3600 : 3 * 3600;
        server.retention_s = smallest == 2 ? 3600 : 3 * 3600;
        assert_in_range(last_resend_find(), 56 * MINUTE, 58 * MINUTE + net.latency_ms);
    }
}

STORY(later_longer_retention_does_not_replace_a_shorter_one) {
    net_once(TILLONCE_LOOKUP,
             INTERCEPTED(404, "{\"key\":\"{key}\",\"state\":\"absent\",\"retention\":600}"));
    assert_in_range(last_resend_find(), 6 * MINUTE, 8 * MINUTE + net.latency_ms);
}

STORY(short_retention_outlasts_a_restart_and_the_status_route) {
    server.retention_s = 150;
    server.work_ms = 5 * SECOND;
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_once(TILLONCE_LOOKUP, INTERCEPTED(200,
                                          "{\"key\":\"{key}\",\"state\":\"processing\","
                                          "\"retention\":150}"));
    net_queries(DOWN);
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_LOOKUP, 2);
    rig_restart(3 * MINUTE);
    net_queries(INTERCEPTED(404, "<h1>Not Found</h1>"));
    expect_any_review(id);
    assert_int_equal(server.charges, 1);
}

STORY(retention_that_is_no_sane_number_never_lengthens_it) {
    const char *const figures[] = {"-5", "\"soon\"", "null", "[86400]", "{}"};
    for (size_t i = 0; i < COUNT(figures); i++) {
        char document[128];
        rig_case("retention %s", figures[i]);
        snprintf(document, sizeof document,
                 "{\"key\":\"{key}\",\"state\":\"absent\",\"retention\":%s}", figures[i]);
        net_always(TILLONCE_LOOKUP, INTERCEPTED(404, document));
        assert_true(last_resend_find() <= 28 * MINUTE + net.latency_ms);
    }
}

STORY(huge_retention_does_not_wrap_around) {
    server.retention_s = 4294968; // 704 ms, if milliseconds wrapped at 32 bits
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    expect_paid_once(rig_pay("A104"));
}

STORY(server_that_does_not_deduplicate_gets_one_request) {
    for (int source = 0; source < 3; source++) {
        rig_case("source %d", source);
        server.retention_s = 0;
        server.states_retention = source == 2;
        rig.config.settings.key_ttl_ms = source == 0 ? 0 : TILLONCE_UNSTATED;
        rig.profile.key_ttl_s = source == 1 ? 0 : TILLONCE_UNSTATED;
        net_once(TILLONCE_SEND, LOSE_ANSWER);
        expect_any_review(rig_pay("A104"));
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(server_that_does_not_deduplicate_still_gets_what_was_never_sent) {
    rig.config.settings.key_ttl_ms = 0;
    net_once(TILLONCE_SEND, OFFLINE);
    net_once(TILLONCE_SEND, OFFLINE);
    expect_paid_once(rig_pay("A104"));
}

// The sale is charged unheard, and the link is then down for two hours.
static uint32_t sale_charge_before_an_outage(void) {
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(2 * HOUR);
    net_heal();
    return id;
}

STORY(absent_after_the_retention_proves_nothing) {
    rig.config.settings.send_within_ms = 10 * HOUR;
    server.retention_s = 3600;
    server.has_close = false;
    expect_review(sale_charge_before_an_outage(), KEY_FORGOTTEN);
    assert_int_equal(server.charges, 1);
}

STORY(cancelled_after_the_retention_proves_nothing) {
    server.retention_s = 3600;
    expect_review(sale_charge_before_an_outage(), KEY_FORGOTTEN);
    assert_int_equal(server.charges, 1);
}

STORY(cancelled_is_timed_by_its_receipt_and_not_by_the_question) {
    server.retention_s = 310;
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(301 * SECOND);
    net_everything((fate){.request_ms = 9500});
    tillonce_core_network_is_back(rig_core());
    expect_review(id, KEY_FORGOTTEN);
}

STORY(found_result_counts_after_the_retention) {
    rig.config.settings.key_ttl_ms = 10 * MINUTE;
    expect_paid_once(sale_charge_before_an_outage());
}

STORY(retention_counts_from_the_first_send_and_not_from_the_submit) {
    rig.config.settings.send_within_ms = 10 * HOUR;
    server.retention_s = 3600;
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(2 * HOUR);
    net_heal();
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    expect_paid_once(id);
}

// At the deadline, or on a cancel.

STORY(never_sent_at_the_deadline_is_failed) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    assert_in_range(rig_settle(id), 5 * MINUTE, 5 * MINUTE + SECOND);
    net_heal();
    expect_failed(id, EXPIRED);
    assert_int_equal(net_sent_in_all(), 0);
}

STORY(deadline_closes_the_key_against_a_straggler) {
    rig.config.settings.send_within_ms = 10 * SECOND;
    net_once(TILLONCE_SEND, STRAGGLES(MINUTE));
    net_always(TILLONCE_SEND, OFFLINE);
    expect_failed(rig_pay("A104"), EXPIRED);
    assert_int_equal(net_request(TILLONCE_SEND, 0)->status, 410);
}

STORY(cancel_closes_the_key_against_a_request_that_is_still_open) {
    net_once(TILLONCE_SEND, (fate){.request_ms = 20 * SECOND});
    uint32_t id = rig_pay("A104");
    rig_wait(100);
    rig_cancel(id);
    assert_true(rig_settle(id) < SECOND);
    expect_failed(id, CANCELLED);
}

STORY(cancel_that_comes_too_late_reports_succeeded) {
    net_once(TILLONCE_SEND, SWALLOW_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(100);
    rig_cancel(id);
    expect_paid_once(id);
    assert_true(rig.intent.cancel_requested);
}

STORY(cancel_of_a_running_key_waits_for_its_result) {
    server.work_ms = 2 * MINUTE;
    net_once(TILLONCE_SEND, STRAGGLES(1));
    uint32_t id = rig_pay("A104");
    rig_wait(100);
    rig_cancel(id);
    expect_paid_once(id);
}

STORY(cancel_changes_nothing_once_it_is_over) {
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    uint32_t writes = store_writes();
    rig_cancel(id);
    expect_paid_once(id);
    assert_int_equal(store_writes(), writes);
    rig_acknowledge(id);
    rig_cancel(id);
    assert_int_equal(net_sent_in_all(), 1);
}

STORY(lost_close_is_asked_again) {
    net_always(TILLONCE_SEND, LOSE_REQUEST);
    net_once(TILLONCE_CLOSE, LOSE_REQUEST);
    net_once(TILLONCE_CLOSE, SWALLOW_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_cancel(id);
    expect_failed(id, CANCELLED);
}

STORY(with_no_way_to_close_it_keeps_asking_for_a_straggler) {
    server.has_close = false;
    net_once(TILLONCE_SEND, STRAGGLES(100 * SECOND));
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_cancel(id);
    expect_paid_once(id);
}

STORY(with_no_way_to_close_absent_ends_in_review) {
    server.has_close = false;
    net_always(TILLONCE_SEND, LOSE_REQUEST);
    uint32_t id = rig_pay("A104");
    assert_in_range(rig_settle(id), 5 * MINUTE, 15 * MINUTE);
    expect_review(id, UNCONFIRMED);
}

STORY(with_no_way_to_ask_a_cancel_ends_in_review_without_a_replay) {
    rig_declare_late_server();
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_cancel(id);
    expect_review(id, UNCONFIRMED);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(with_no_way_to_ask_a_cancel_still_hears_the_open_request) {
    rig_declare_late_server();
    server.work_ms = 20 * SECOND;
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_cancel(id);
    expect_paid_once(id);
}

STORY(deadline_does_not_end_a_pending_intent) {
    server_refuses_with(200, CHALLENGE);
    uint32_t id = rig_pay("A104");
    rig_wait(3 * HOUR);
    expect_reason(id, PENDING, ACTION_REQUIRED);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 0);
    server_settle(rig.intent.key, "{\"status\":\"succeeded\"}", true);
    expect_paid_once(id);
}

STORY(pending_intent_stays_pending_through_an_outage_and_a_reboot) {
    server_refuses_with(200, CHALLENGE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    net_everything(DOWN);
    rig_wait(MINUTE);
    rig_reboot(MINUTE);
    rig_wait(MINUTE);
    expect_reason(id, PENDING, ACTION_REQUIRED);
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), CHALLENGE);
    net_heal();
    server_settle(rig.intent.key, "{\"status\":\"failed\"}", false);
    expect_failed(id, DECLINED);
}

STORY(pending_result_without_a_status_query_is_followed_by_replays) {
    rig_declare_late_server();
    server_refuses_with(202, "{\"status\":\"pending\"}");
    uint32_t id = rig_pay("A104");
    rig_wait(30 * SECOND);
    server_settle(rig_get(id)->key, "{\"status\":\"paid\"}", true);
    expect_paid_once(id);
}

STORY(anything_open_after_24_hours_goes_to_review) {
    server.retention_s = 7 * 24 * 3600;
    server_refuses_with(200, CHALLENGE);
    uint32_t id = rig_pay("A104");
    assert_in_range(rig_settle(id), 24 * HOUR, 24 * HOUR + MINUTE);
    expect_review(id, OVERDUE);
}

STORY(time_to_give_up_is_a_setting) {
    rig.config.settings.give_up_ms = 10 * MINUTE;
    net_everything(DOWN);
    uint32_t id = rig_pay("A104");
    assert_in_range(rig_settle(id), 10 * MINUTE, 11 * MINUTE);
    expect_review(id, OVERDUE);
}

// Each request gives way to the next before its time-out, so none ever ends.
static void make_server_silent_and_slow(void) {
    rig.config.limits.exchanges = 1;
    rig.config.settings.request_timeout_ms = 5 * MINUTE;
    rig.config.settings.give_up_ms = 10 * MINUTE;
    net_everything(SWALLOW_REQUEST);
}

STORY(a_server_that_never_answers_does_not_put_off_the_review) {
    make_server_silent_and_slow();
    uint32_t id = rig_pay("A104");
    rig_wait(12 * MINUTE);
    expect_reason(id, REVIEW, OVERDUE);
}

STORY(a_server_that_never_answers_does_not_keep_an_unsent_sale_open) {
    make_server_silent_and_slow();
    net_always(TILLONCE_SEND, OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_restart(6 * MINUTE);
    rig_wait(4 * MINUTE);
    expect_reason(id, FAILED, EXPIRED);
    assert_true(net_sent(TILLONCE_CLOSE) > 0);
}

STORY(a_silent_probe_is_not_awaited_once_the_clock_shows_that_time_is_up) {
    rig.profile.lookup.path = NULL;
    rig.profile.close.path = NULL;
    rig.vouches_wall = true;
    net_everything(SWALLOW_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    rig_wait(100);
    rig.vouches_wall = false;
    rig_reboot(25 * HOUR);
    rig_wait_for(TILLONCE_PROBE, 1);
    rig.vouches_wall = true;
    assert_true(rig_settle(id) < rig.config.settings.request_timeout_ms / 2);
    expect_review(id, OVERDUE);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(status_inside_an_unfinished_body_is_not_a_500) {
    static const char start[] = "{\"response\":{\"status\":500,";
    rig_declare_late_server();
    net_once(TILLONCE_SEND, SWALLOW_REQUEST);
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, 1);
    assert_true(
        tillonce_exchange_body(net_request(TILLONCE_SEND, 0)->exchange, start, strlen(start)));
    expect_paid_once(id);
}
