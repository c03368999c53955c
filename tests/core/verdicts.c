// A person's verdict.
#include "rig.h"

#include <tillonce/providers.h>

static tillonce_error resolve_as(uint32_t id, tillonce_state as) {
    tillonce_core *core = rig_core();
    return tillonce_core_resolve(core, rig_time(), id, as, "not in the dashboard");
}

STORY(nobody_may_call_it_failed_while_a_request_can_arrive) {
    for (int restarts = 0; restarts <= 2; restarts++) {
        rig_case("restarts %d", restarts);
        rig.vouches_wall = true;
        server_has_replay_only();
        net_once(TILLONCE_SEND, STRAGGLES(110 * SECOND));
        uint32_t id = rig_pay("A104");
        rig_settle(id);
        if (restarts == 1) {
            rig_restart(SECOND);
        } else if (restarts == 2) {
            rig_reboot(SECOND);
        }
        while (server.charges == 0) {
            expect_error(resolve_as(id, TILLONCE_FAILED), TOO_SOON);
            rig_wait(SECOND);
        }
        rig_wait(2 * MINUTE);
        expect_ok(resolve_as(id, TILLONCE_FAILED));
    }
}

STORY(gateway_error_that_goes_straight_to_review_leaves_a_request_on_its_way) {
    rig.config.endpoint.profile = &tillonce_profile_checkout_com;
    net_once(TILLONCE_SEND, INTERCEPTED(504, "<h1>Gateway Timeout</h1>"));
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    expect_reason(id, REVIEW, SERVER_ERROR);
    expect_error(resolve_as(id, TILLONCE_FAILED), TOO_SOON);
    rig_wait(3 * MINUTE);
    expect_ok(resolve_as(id, TILLONCE_FAILED));
}

STORY(it_may_be_called_paid_at_once) {
    server_has_replay_only();
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    expect_ok(resolve_as(id, TILLONCE_SUCCEEDED));
}

STORY(it_may_be_called_failed_at_once_when_the_only_send_was_answered) {
    server_has_replay_only();
    server_refuses_with(200, "{\"result\":\"no\"}");
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    expect_ok(resolve_as(id, TILLONCE_FAILED));
}

STORY(open_result_is_not_given_up_before_a_try_at_closing_it) {
    server.retention_s = 7 * 24 * 3600;
    server_refuses_with(202, "{\"status\":\"pending\"}");
    expect_review(rig_pay("A104"), OVERDUE);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
    assert_false(net_request(TILLONCE_CLOSE, 0)->aborted);
}

// A sale in review, though the server has a result that a lookup would find.
static uint32_t sale_in_review(void) {
    rig.config.settings.give_up_ms = HOUR;
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_queries(DOWN);
    uint32_t id = rig_pay("A104");
    expect_review(id, OVERDUE);
    return id;
}

STORY(server_that_contradicts_a_person_brings_the_sale_back_to_review) {
    for (int variant = 0; variant < 16; variant++) {
        rig_case("variant %d", variant);
        bool is_paid = variant & 1;
        if (!is_paid) {
            server_refuses_with(402, "{}");
        }
        uint32_t id = sale_in_review();
        expect_ok(resolve_as(id, is_paid ? TILLONCE_FAILED : TILLONCE_SUCCEEDED));
        if (variant & 2) {
            rig_acknowledge(id);
            assert_true(rig_get(id)->acknowledged);
            assert_int_equal(rig_counters()->live, 0);
        }
        if (variant & 4) {
            expect_ok(tillonce_core_compact(rig_core()));
        }
        if (variant & 8) {
            rig_restart(SECOND);
        }
        rig_wait(10 * MINUTE);
        rig.shown = 0;
        net_heal();
        rig_wait(20 * MINUTE);
        assert_int_equal(rig.shown, TILLONCE_BIT(TILLONCE_REVIEW));
        rig_restart(SECOND);
        expect_reason(id, REVIEW, CONTRADICTED);
        assert_false(rig.intent.acknowledged);

        tillonce_state truth = is_paid ? TILLONCE_SUCCEEDED : TILLONCE_FAILED;
        expect_ok(resolve_as(id, truth));
        rig_acknowledge(id);
        expect_ok(tillonce_core_compact(rig_core()));
        rig_restart(SECOND);
        assert_int_equal(rig_get(id)->state, truth);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(person_may_overrule_the_server_the_second_time) {
    uint32_t id = sale_in_review();
    net_heal();
    expect_ok(resolve_as(id, TILLONCE_FAILED));
    rig_wait(MINUTE);
    expect_ok(resolve_as(id, TILLONCE_FAILED));
    rig_wait(HOUR);
    expect_reason(id, FAILED, RESOLVED);
}

STORY(acknowledged_verdict_is_not_shown_again_while_it_is_watched) {
    uint32_t id = sale_in_review();
    expect_ok(resolve_as(id, TILLONCE_FAILED));
    rig_acknowledge(id);
    rig.changes = 0;
    rig_restart(SECOND);
    rig_wait(MINUTE);
    uint32_t cursor = 0;
    expect_error(tillonce_core_next(rig_core(), &cursor, &rig.intent), NOT_FOUND);
    expect_error(rig_submit(rig_sale("A104")), ACKNOWLEDGED);
    assert_int_equal(rig.changes, 0);
}

static void count_visit(void *context) {
    ++*(uint32_t *)context;
}

STORY(watched_sale_counts_in_a_total_however_old) {
    store_use(&(medium_shape){"small", 4096, 4, 8, 0xFF, false, false});
    uint32_t id = sale_in_review();
    uint32_t recent = rig_counters()->refs_remembered;
    for (uint32_t i = 0; i < recent + 1; i++) {
        uint32_t other = rig_pay((char[]){'B', (char)('a' + i), '\0'});
        rig_cancel(other);
        rig_settle(other);
        rig_acknowledge(other);
    }
    expect_ok(resolve_as(id, TILLONCE_SUCCEEDED));
    rig_acknowledge(id);
    uint32_t scratch[64];
    uint32_t seen = 0;
    expect_ok(tillonce_core_history(rig_core(), scratch, 64, &rig.intent, count_visit, &seen));
    assert_int_equal(seen, recent + 1);
}

STORY(watch_ends_when_the_server_agrees_or_cannot_tell_or_the_time_is_up) {
    const fate answers[] = {ARRIVES, INTERCEPTED(404, ""), DOWN};
    const uint32_t most_questions[] = {1, 1, 10};
    for (size_t i = 0; i < COUNT(answers); i++) {
        rig_case("answer %lu", (unsigned long)i);
        uint32_t id = sale_in_review();
        uint32_t before = net_sent_in_all();
        net_queries(answers[i]);
        expect_ok(resolve_as(id, TILLONCE_SUCCEEDED));
        rig_acknowledge(id);
        rig_wait(3 * HOUR);
        assert_in_range(net_sent_in_all() - before, 1, most_questions[i]);
        assert_int_equal(rig_counters()->bytes_used, 0);
        expect_reason(id, SUCCEEDED, RESOLVED);
    }
}

STORY(watch_gives_its_room_to_a_sale) {
    for (int in_one_write = 0; in_one_write <= 1; in_one_write++) {
        rig_case("in one write %d", in_one_write);
        rig.config.limits.intents = 1;
        uint32_t id = sale_in_review();
        expect_ok(resolve_as(id, TILLONCE_SUCCEEDED));
        tillonce_operation next = rig_sale("A105");
        if (in_one_write) {
            next.acknowledges = id;
        } else {
            rig_acknowledge(id);
        }
        expect_paid_once(rig_accept(next));
        assert_true(rig_get(id)->acknowledged);
    }
}

STORY(late_charge_is_reported_though_a_new_attempt_was_paid) {
    uint32_t id = sale_in_review();
    expect_ok(resolve_as(id, TILLONCE_FAILED));
    tillonce_intent first = *rig_get(id);
    tillonce_operation again = rig_sale("A104");
    again.replaces = first.key;
    again.acknowledges = id;
    expect_paid_once(rig_accept(again));
    assert_true(rig.intent.follows_resolved);
    net_heal();
    rig_wait(20 * MINUTE);
    expect_reason(id, REVIEW, CONTRADICTED);
}

static uint32_t attempt_anew(uint32_t id) {
    tillonce_intent first = *rig_get(id);
    tillonce_operation again = rig_sale("A104");
    again.replaces = first.key;
    return rig_accept(again);
}

STORY(new_attempt_is_not_sent_if_the_server_has_the_charge_that_a_person_missed) {
    for (int variant = 0; variant < 8; variant++) {
        rig_case("variant %d", variant);
        rig.config.limits.exchanges = variant & 4 ? 1 : rig.config.limits.exchanges;
        uint32_t id = sale_in_review();
        expect_ok(resolve_as(id, TILLONCE_FAILED));
        if (variant & 1) {
            rig_acknowledge(id);
        }
        rig_wait(20 * MINUTE);
        net_heal();
        uint32_t again = attempt_anew(id);
        if (variant & 2) {
            expect_ok(tillonce_core_close(rig_core()));
            rig_restart(SECOND);
        }
        rig_wait(10 * SECOND);
        expect_reason(id, REVIEW, CONTRADICTED);
        expect_reason(again, REVIEW, REFERENCE_TAKEN);
        assert_int_equal(net_sent(TILLONCE_SEND), 1);
    }
}

STORY(new_attempt_waits_for_one_question_if_the_person_was_right) {
    server_refuses_with(402, "{}");
    uint32_t id = sale_in_review();
    expect_ok(resolve_as(id, TILLONCE_FAILED));
    rig_wait(20 * MINUTE);
    net_heal();
    server_charges_with(201, "{\"status\":\"succeeded\"}");
    uint32_t again = attempt_anew(id);
    assert_in_range(rig_settle(again), 0, SECOND);
    expect_paid_once(again);
}

STORY(verdict_of_paid_does_not_hide_another_amount_or_a_clash) {
    static const struct {
        uint32_t status;
        const char *body;
    } results[] = {
        {201, "{\"status\":\"succeeded\",\"amount\":500}"},
        {201, "{\"status\":\"succeeded\",\"amount\":1250,\"currency\":\"EUR\"}"},
        {409, "{\"error\":\"reference_taken\",\"earlier_id\":\"pay_1\"}"},
    };
    for (size_t i = 0; i < COUNT(results); i++) {
        rig_case("result %zu", i);
        server_refuses_with(results[i].status, results[i].body);
        uint32_t id = sale_in_review();
        expect_ok(resolve_as(id, TILLONCE_SUCCEEDED));
        net_heal();
        rig_wait(MINUTE);
        expect_reason(id, REVIEW, CONTRADICTED);
    }
}

STORY(after_a_reboot_with_no_clock_the_time_in_transit_counts_from_the_open) {
    server_has_replay_only();
    net_everything(OFFLINE);
    uint32_t id = rig_store_sale("A104");
    rig_wait(HOUR);
    net_heal();
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    rig_settle(id);
    rig_reboot(SECOND);
    expect_error(resolve_as(id, TILLONCE_FAILED), TOO_SOON);
    rig_wait(2 * MINUTE);
    expect_error(resolve_as(id, TILLONCE_FAILED), TOO_SOON); // it may arrive in this very instant
    rig_wait(1);
    expect_ok(resolve_as(id, TILLONCE_FAILED));
}
