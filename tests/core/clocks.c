// An intent's age, on devices whose clocks restart and jump.
#include "rig.h"

// The one send is lost, or charged unheard, and the process does not live to ask.
static uint32_t sale_interrupt(fate first) {
    net_once(TILLONCE_SEND, first);
    uint32_t id = rig_pay("A104");
    rig_wait_for(TILLONCE_SEND, net_sent(TILLONCE_SEND) + 1);
    return id;
}

// An earlier sale tells the till what time the server has.
static void server_date_learn(void) {
    uint32_t id = rig_pay("A103");
    rig_settle(id);
    rig_acknowledge(id);
}

STORY(sleep_counts_towards_the_deadline) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_sleep(HOUR);
    net_heal();
    expect_failed(id, EXPIRED);
}

STORY(first_date_that_is_stale_ages_no_later_sale) {
    rig.config.settings.request_timeout_ms = 10 * MINUTE;
    net_queries(OFFLINE);
    net_once(TILLONCE_SEND, (fate){.answer_ms = 8 * MINUTE});
    rig_settle(rig_pay("A103"));
    net_heal();
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    expect_paid_once(rig_pay("A104"));
}

STORY(wall_clock_that_jumps_can_bring_a_deadline_nearer_and_never_puts_it_off) {
    for (int32_t jump = -86400; jump <= 86400; jump += 2 * 86400) {
        rig_case("jump %ld s", (long)jump);
        rig.vouches_wall = true;
        net_everything(OFFLINE);
        uint32_t id = rig_pay("A104");
        rig_wait(MINUTE);
        rig.wall_error_s = jump;
        uint32_t left = jump > 0 ? 0 : 4 * MINUTE;
        assert_in_range(rig_settle(id), left, left + SECOND);
    }
}

STORY(deadline_holds_where_the_monotonic_clock_passes_32_bits) {
    rig_core();
    rig_sleep(UINT32_MAX - MINUTE);
    net_always(TILLONCE_SEND, LOSE_REQUEST);
    uint32_t id = rig_pay("A104");
    assert_in_range(rig_settle(id), 5 * MINUTE, 6 * MINUTE);
    expect_failed(id, EXPIRED);
}

STORY(intent_does_not_grow_young_again_after_49_days) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_restart(UINT32_MAX);
    net_heal();
    rig_settle(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
}

STORY(same_boot_gives_the_age_across_a_restart) {
    net.has_date = false;
    uint32_t id = sale_interrupt(SWALLOW_REQUEST);
    rig_restart(4 * MINUTE);
    expect_paid_once(id);

    rig_reset();
    net.has_date = false;
    id = sale_interrupt(SWALLOW_REQUEST);
    rig_restart(6 * MINUTE);
    expect_failed(id, EXPIRED);
}

STORY(vouched_wall_time_gives_the_age_across_a_reboot) {
    for (uint32_t away = 4; away <= 6; away += 2) {
        rig_case("%lu minutes", (unsigned long)away);
        rig.vouches_wall = true;
        net.has_date = false;
        uint32_t id = sale_interrupt(SWALLOW_REQUEST);
        rig_reboot(away * MINUTE);
        rig_expect_end(id, away < 5 ? TILLONCE_SUCCEEDED : TILLONCE_FAILED, -1, __LINE__);
    }
}

STORY(wall_time_that_is_vouched_for_only_later_gives_the_age_then) {
    rig.vouches_wall = true;
    net.has_date = false;
    uint32_t id = sale_interrupt(SWALLOW_REQUEST);
    rig_reboot(MINUTE);
    rig.vouches_wall = false;
    net_everything(OFFLINE);
    rig_wait(20 * SECOND);
    rig.vouches_wall = true;
    net_heal();
    expect_paid_once(id);
}

STORY(servers_date_gives_the_age_across_a_reboot) {
    for (uint32_t away = 3; away <= 6; away += 3) {
        rig_case("%lu minutes", (unsigned long)away);
        rig.names_boot = false;
        server_date_learn();
        rig_wait(HOUR);
        uint32_t id = sale_interrupt(SWALLOW_REQUEST);
        rig_reboot(away * MINUTE);
        rig_expect_end(id, away < 5 ? TILLONCE_SUCCEEDED : TILLONCE_FAILED, -1, __LINE__);
    }
}

STORY(date_of_a_login_page_is_not_the_servers) {
    server.retention_s = 3600;
    server_date_learn();
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(2 * HOUR);
    net.has_date = false;
    char date[24];
    snprintf(date, sizeof date, "%s", net_date(RIG_EPOCH + 30));
    for (int purpose = TILLONCE_LOOKUP; purpose < NET_PURPOSES; purpose++) {
        net_once((tillonce_purpose)purpose, INTERCEPTED(200, "<html>Sign in</html>", "Date", date));
    }
    expect_any_review(id);
    assert_int_equal(server.charges, 2);
}

STORY(resend_takes_the_upper_bound_of_an_age) {
    // Whole seconds hide up to a second at each end.
    for (uint32_t phase = 0; phase < SECOND; phase += 111) {
        for (uint32_t away = 298 * SECOND; away < 302 * SECOND; away += 333) {
            rig_case("phase %lu, away %lu", (unsigned long)phase, (unsigned long)away);
            rig.vouches_wall = phase % 2 == 0;
            server_date_learn();
            rig_wait(phase);
            uint64_t deadline = rig_now + 5 * MINUTE;
            uint32_t id = sale_interrupt(SWALLOW_REQUEST);
            rig_reboot(away);
            rig_settle(id);
            assert_true(net_request(TILLONCE_SEND, net_sent(TILLONCE_SEND) - 1)->left_at <=
                        deadline);
        }
    }
}

STORY(slow_answers_date_does_not_make_an_intent_younger) {
    server_date_learn();
    uint64_t deadline = rig_now + 5 * MINUTE;
    uint32_t id = sale_interrupt(SWALLOW_REQUEST);
    rig_reboot(295 * SECOND);
    net_queries((fate){.answer_ms = 8 * SECOND});
    rig_settle(id);
    assert_true(net_request(TILLONCE_SEND, net_sent(TILLONCE_SEND) - 1)->left_at <= deadline);
}

STORY(wall_time_from_before_the_submit_gives_no_age) {
    rig.vouches_wall = true;
    net.has_date = false;
    server.retention_s = 3600;
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(2 * HOUR);
    rig.wall_error_s = -86400;
    expect_any_review(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(intent_of_unknown_age_is_looked_up) {
    rig.names_boot = false;
    net.has_date = false;
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(MINUTE);
    expect_paid_once(id);
}

STORY(intent_of_unknown_age_is_neither_resent_nor_called_failed) {
    for (int names_boot = 0; names_boot <= 1; names_boot++) {
        rig_case("boot id %d", names_boot);
        rig.names_boot = names_boot;
        net.has_date = false;
        uint32_t id = sale_interrupt(SWALLOW_ANSWER);
        rig_reboot(48 * HOUR);
        expect_any_review(id);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(date_after_a_reboot_gives_no_age_if_none_was_recorded_before) {
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(48 * HOUR);
    expect_any_review(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(intent_of_unknown_age_is_not_replayed) {
    rig_declare_late_server();
    net.has_date = false;
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(48 * HOUR);
    expect_any_review(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(replay_only_servers_date_lets_a_young_intent_be_replayed) {
    rig_declare_late_server();
    server_date_learn();
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(MINUTE);
    expect_paid_once(id);
}

STORY(profile_without_queries_probes_for_the_date) {
    rig.profile.lookup.path = rig.profile.close.path = NULL;
    rig.profile.atomic = true;
    server_date_learn();
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(MINUTE);
    expect_paid_once(id);
    assert_int_equal(net_request(TILLONCE_PROBE, 0)->body_size, 0);
}

STORY(parked_intent_of_unknown_age_is_not_sent) {
    net.has_date = false;
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_reboot(HOUR);
    net_heal();
    expect_failed(id, EXPIRED);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
}

STORY(parked_intent_is_sent_once_the_servers_date_shows_it_young) {
    server_date_learn();
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_reboot(MINUTE);
    rig_wait(20 * SECOND);
    expect_state(id, QUEUED);
    net_heal();
    expect_paid_once(id);
}

STORY(intent_of_unknown_age_still_ends) {
    net.has_date = false;
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(MINUTE);
    net_everything(OFFLINE);
    assert_true(rig_settle(id) <= 24 * HOUR + MINUTE);
    expect_any_review(id);
}

STORY(device_that_was_off_for_days_asks_before_it_gives_up) {
    rig.vouches_wall = true;
    server.retention_s = 7 * 24 * 3600;
    uint32_t id = sale_interrupt(SWALLOW_ANSWER);
    rig_reboot(60 * HOUR);
    expect_paid_once(id);
}

STORY(creation_time_comes_only_from_a_reliable_clock) {
    rig_pay("A102");
    assert_int_equal(rig.intent.created_at, 0);
    rig_wait(HOUR);
    rig_pay("A103");
    assert_in_range(rig.intent.created_at, RIG_EPOCH + 3595, RIG_EPOCH + 3605);

    rig_reset();
    rig.vouches_wall = true;
    rig_pay("A104");
    assert_in_range(rig.intent.created_at, RIG_EPOCH - 2, RIG_EPOCH + 2);
}

STORY(sale_whose_key_was_to_be_closed_is_not_sent_once_the_time_is_known) {
    rig.vouches_wall = true;
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig.vouches_wall = false;
    rig_reboot(SECOND);
    net_heal();
    net.has_date = false;
    net_always(TILLONCE_CLOSE, SWALLOW_REQUEST);
    rig_wait_for(TILLONCE_CLOSE, 1);
    rig.vouches_wall = true;
    rig_reboot(SECOND);
    net_heal();
    expect_failed(id, EXPIRED);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
}

STORY(frozen_machine_does_not_resend_a_key_that_is_forgotten) {
    for (int variant = 0; variant < 6; variant++) {
        rig_case("variant %d", variant);
        // The port's time is missing, or right, or has stood still as well.
        rig.vouches_wall = variant % 3 != 0;
        server_date_learn();
        net_once(TILLONCE_SEND, LOSE_ANSWER);
        net_queries(OFFLINE);
        uint32_t id = rig_pay("A104");
        rig_wait(SECOND);
        rig_freeze(30 * HOUR);
        rig.wall_error_s = variant % 3 == 2 ? -30 * 3600 : 0;
        if (variant >= 3) {
            rig_restart(SECOND);
        }
        net_heal();
        expect_review(id, KEY_FORGOTTEN);
    }
}
