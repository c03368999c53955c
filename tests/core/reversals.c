// A reversal is part of its payment's outcome.
#include "shop.h"

#define VOIDED "{\"status\":\"voided\"}"

static uint32_t reverse_with(uint32_t id, tillonce_kind kind, const char *body) {
    tillonce_operation undo = {.kind = kind, .path = "/payments/{parent}/undo", .body = body};
    tillonce_intent reversal;
    tillonce_core *core = rig_core();
    expect_ok(tillonce_core_cancel_or_reverse(core, rig_time(), id, &undo, &reversal));
    return reversal.id;
}

static uint32_t reverse(uint32_t id) {
    return reverse_with(id, TILLONCE_VOID, "{}");
}

static tillonce_error resolve(uint32_t id, tillonce_state as) {
    tillonce_core *core = rig_core();
    return tillonce_core_resolve(core, rig_time(), id, as, "on the statement");
}

static void expect_held_back(uint32_t id) {
    expect_error(tillonce_core_begin_fulfilment(rig_core(), id), NOT_SUCCEEDED);
    expect_error(tillonce_core_acknowledge(rig_core(), id, TILLONCE_SYNC), NOT_SETTLED);
}

// The server has charged it, and the till does not know.
static uint32_t sale_in_doubt(void) {
    rig.vouches_wall = true;
    server_charges_with(201, "{\"id\":\"pay_1\",\"status\":\"succeeded\"}");
    net_everything(DOWN);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    return id;
}

STORY(payment_that_goes_through_late_is_never_succeeded_and_ends_reversed) {
    uint32_t id = sale_in_doubt();
    uint32_t reversal = reverse(id);
    assert_int_equal(reverse(id), reversal);
    rig_reboot(SECOND);
    net_queries(ARRIVES);
    rig_wait(MINUTE);
    expect_reason(id, PENDING, REVERSING);
    expect_held_back(id);
    assert_int_equal(rig.shown & TILLONCE_BIT(TILLONCE_SUCCEEDED), 0);
    server_charges_with(200, VOIDED);
    net_heal();
    expect_paid_once(reversal);
    expect_reason(id, FAILED, REVERSED);
    expect_balance(id, .authorized = 1250, .captured = 1250, .voided = 1250);
    assert_int_equal(reverse(id), reversal);

    rig_acknowledge(reversal);
    assert_int_equal(rig_counters()->live, 2);
    rig_acknowledge(id);
    rig_reboot(SECOND);
    assert_int_equal(rig_counters()->live, 0);
    expect_error(rig_submit(rig_sale("A104")), ACKNOWLEDGED);
    assert_int_equal(rig.intent.reason, TILLONCE_REASON_REVERSED);
}

STORY(reversal_of_a_payment_that_never_ran_is_not_sent_and_goes_with_it) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    uint32_t reversal = reverse(id);
    expect_reason(id, FAILED, CANCELLED);
    tillonce_operation next = rig_sale("A105");
    next.acknowledges = id;
    rig_accept(next);
    assert_true(rig_get(reversal)->acknowledged);
    expect_reason(reversal, FAILED, PARENT_FAILED);
    rig_cancel(rig_pay("A106"));
    assert_int_equal(reverse(rig_pay("A106")), 0);
}

STORY(review_of_a_reversal_outlasts_the_acknowledgement_of_its_failed_payment) {
    net_everything(DOWN);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    uint32_t reversal = reverse(id);
    // A restored copy cannot tell whether the reversal was sent.
    store.port.restored = true;
    rig_restart(SECOND);
    server_has_replay_only();
    net_heal();
    expect_any_review(id);
    expect_ok(resolve(id, TILLONCE_FAILED));
    expect_any_review(reversal);
    rig_acknowledge(id);
    expect_state(reversal, REVIEW);
    expect_ok(resolve(reversal, TILLONCE_FAILED));
    rig_acknowledge(reversal);
    assert_true(rig_get(reversal)->acknowledged);
}

STORY(reversal_that_does_not_wholly_work_needs_a_person_for_both) {
    static const struct {
        uint32_t status;
        const char *body;
        const char *result;
        int64_t net;
    } rows[] = {
        {402, "{}", "{\"error\":\"settled\"}", 1250},
        {200, "{}", "{\"status\":\"who knows\"}", 1250},
        {200, "{\"amount\":100}", "{\"status\":\"refunded\"}", 1150},
        {200, "{}", "{\"status\":\"refunded\",\"amount\":100}", 1150},
    };
    for (size_t i = 0; i < 4 * COUNT(rows); i++) {
        rig_case("case %zu", i);
        bool given_back = i % 2 != 0;
        bool by_reversal = i / 2 % 2 != 0;
        uint32_t id = shop_paid();
        server_refuses_with(rows[i / 4].status, rows[i / 4].result);
        uint32_t reversal = reverse_with(id, TILLONCE_REFUND, rows[i / 4].body);
        rig_settle(reversal);
        rig_reboot(SECOND);
        expect_reason(id, REVIEW, REVERSAL_FAILED);
        expect_reason(reversal, REVIEW, REVERSAL_FAILED);
        assert_int_equal(rig_get(id)->balance.net, rows[i / 4].net);
        expect_held_back(id);
        expect_held_back(reversal);

        expect_ok(resolve(by_reversal ? reversal : id,
                          given_back == by_reversal ? TILLONCE_SUCCEEDED : TILLONCE_FAILED));
        expect_error(resolve(id, TILLONCE_FAILED), NOT_IN_REVIEW);
        rig_acknowledge(id);
        // Each turn of the ring leaves the reversal's two verdicts in another order.
        for (unsigned turn = 0; turn < 3; turn++) {
            expect_ok(tillonce_core_compact(rig_core()));
            rig_reboot(SECOND);
            assert_int_equal(rig_get(id)->state, given_back ? TILLONCE_FAILED : TILLONCE_SUCCEEDED);
            assert_int_equal(rig.intent.balance.net, given_back ? 0 : rows[i / 4].net);
        }
        assert_int_equal(rig_counters()->live, 0);
    }
}

STORY(server_that_contradicts_a_person_on_a_reversal_brings_it_back_to_review) {
    for (int variant = 0; variant < 8; variant++) {
        rig_case("variant %d", variant);
        bool is_voided = variant & 1;
        uint32_t id = shop_paid();
        if (is_voided) {
            server_charges_with(200, VOIDED);
        } else {
            server_refuses_with(402, "{}");
        }
        net_everything(REPLACED(200, "{\"status\":\"who knows\"}"));
        uint32_t reversal = reverse(id);
        rig_settle(reversal);
        expect_ok(resolve(id, is_voided ? TILLONCE_SUCCEEDED : TILLONCE_FAILED));
        if (variant & 2) {
            rig_acknowledge(id);
        }
        if (variant & 4) {
            expect_ok(tillonce_core_compact(rig_core()));
            rig_restart(SECOND);
        }
        net_heal();
        rig_wait(MINUTE);
        expect_reason(reversal, REVIEW, CONTRADICTED);
        expect_state(id, REVIEW);

        expect_ok(resolve(reversal, is_voided ? TILLONCE_SUCCEEDED : TILLONCE_FAILED));
        rig_acknowledge(id);
        rig_acknowledge(reversal);
        assert_int_equal(rig_get(id)->balance.net, is_voided ? 0 : 1250);
        assert_int_equal(rig_counters()->live, 0);
    }
}

STORY(payment_may_not_be_called_paid_while_its_reversal_can_arrive) {
    server_has_replay_only();
    uint32_t id = shop_paid();
    net_once(TILLONCE_SEND, STRAGGLES(110 * SECOND));
    uint32_t reversal = reverse(id);
    rig_settle(reversal);
    expect_error(resolve(id, TILLONCE_SUCCEEDED), TOO_SOON);
    expect_error(resolve(reversal, TILLONCE_FAILED), TOO_SOON);
    expect_ok(resolve(id, TILLONCE_FAILED));
}

STORY(reversal_that_cannot_be_sent_is_not_lost_by_a_resolve) {
    uint32_t id = shop_sell("{\"status\":\"who knows\"}");
    uint32_t reversal = reverse(id);
    expect_ok(resolve(id, TILLONCE_SUCCEEDED));
    expect_reason(id, PENDING, REVERSING);
    rig_settle(reversal);
    expect_reason(id, REVIEW, REVERSAL_FAILED);
}

STORY(what_a_person_gives_back_is_only_what_later_refunds_have_left) {
    uint32_t id = shop_paid();
    server_refuses_with(402, "{}");
    uint32_t reversal = reverse_with(id, TILLONCE_REFUND, "{}");
    rig_settle(reversal);
    uint32_t refund = shop_then("R", TILLONCE_REFUND, "{\"amount\":250}");
    expect_ok(resolve(id, TILLONCE_FAILED));
    expect_balance(id, .authorized = 1250, .captured = 1250, .refunded = 1250);
    assert_int_equal(rig_get(refund)->effective_amount, 250);
    assert_int_equal(rig_get(reversal)->effective_amount, 1000);
}

STORY(cancelled_reversal_is_reported_again_when_its_payment_goes_through) {
    uint32_t id = sale_in_doubt();
    uint32_t reversal = reverse(id);
    rig_cancel(reversal);
    rig_wait(SECOND);
    expect_reason(reversal, FAILED, CANCELLED);
    rig.changes = 0;
    net_heal();
    rig_settle(id);
    expect_reason(reversal, REVIEW, REVERSAL_FAILED);
    assert_int_equal(rig.changes, 2);
}

STORY(person_gives_back_no_more_than_was_approved) {
    server_charges_with(201, "{\"id\":\"pay_1\",\"status\":\"approved\",\"amount\":500}");
    net_everything(DOWN);
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    uint32_t reversal = reverse_with(id, TILLONCE_REFUND, "{\"amount\":1250}");
    server_refuses_with(200, "{\"status\":\"who knows\"}");
    net_heal();
    rig_settle(reversal);
    expect_ok(resolve(id, TILLONCE_FAILED));
    expect_balance(id, .authorized = 500, .captured = 500, .refunded = 500);
}

STORY(reversal_that_was_given_up_stays_so_when_its_payment_is_voided_later) {
    uint32_t id = shop_paid();
    server_charges_with(200, "{\"status\":\"voided\",\"amount\":100}");
    uint32_t reversal = reverse(id);
    rig_settle(reversal);
    expect_ok(resolve(id, TILLONCE_SUCCEEDED));
    shop_then("V", TILLONCE_VOID, "{}");
    expect_reason(id, FAILED, REVERSED);
    expect_reason(reversal, FAILED, RESOLVED);
}

STORY(partial_approval_is_reversed_without_a_person) {
    uint32_t id = shop_sell("{\"id\":\"pay_1\",\"status\":\"approved\",\"approved_amount\":500}");
    server_charges_with(200, VOIDED);
    uint32_t reversal = reverse(id);
    // Before any step, or whoever waits for the outcome would take the review for it.
    expect_reason(id, PENDING, REVERSING);
    expect_paid_once(reversal);
    expect_reason(id, FAILED, REVERSED);
    expect_balance(id, .authorized = 500, .captured = 500, .voided = 500);
}

STORY(reversal_waits_for_a_void_and_is_then_not_needed) {
    uint32_t id = shop_hold();
    server_charges_with(200, VOIDED);
    rig_accept(shop_follow_up("V", TILLONCE_VOID, "{}"));
    expect_failed(reverse(id), PARENT_FAILED);
    expect_reason(id, FAILED, REVERSED);
    assert_int_equal(net_sent(TILLONCE_SEND), 2);
}

STORY(nothing_is_captured_for_a_payment_that_is_being_reversed) {
    uint32_t id = sale_in_doubt();
    uint32_t capture = rig_accept(shop_follow_up("C", TILLONCE_CAPTURE, "{}"));
    uint32_t reversal = reverse(id);
    server_charges_with(200, VOIDED);
    net_heal();
    expect_failed(capture, PARENT_FAILED);
    expect_paid_once(reversal);
}

STORY(acknowledged_payment_can_still_be_reversed_and_resolved) {
    uint32_t id = shop_paid();
    rig_acknowledge(id);
    server_refuses_with(402, "{}");
    uint32_t reversal = reverse(id);
    rig_settle(reversal);
    assert_true(rig_get(reversal)->needs_attention);
    expect_ok(resolve(id, TILLONCE_FAILED));
    rig_acknowledge(reversal);
    assert_int_equal(rig_counters()->live, 0);
    expect_reason(id, FAILED, REVERSED);
}

STORY(only_a_void_or_refund_named_after_its_payment_is_a_reversal) {
    uint32_t id = shop_paid();
    tillonce_operation impostor =
        shop_follow_up("reversal/0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b44", TILLONCE_VOID, "{}");
    expect_error(rig_submit(impostor), BAD_REF);
    impostor.kind = TILLONCE_CAPTURE;
    tillonce_core *core = rig_core();
    expect_error(tillonce_core_cancel_or_reverse(core, rig_time(), id, &impostor, &rig.intent),
                 BAD_KIND);
    expect_ok(tillonce_core_find_reversal(core, id, &rig.intent));
    assert_int_equal(rig.intent.id, 0);
}

STORY(reversal_does_not_wait_for_a_capture_that_the_provider_has_accepted) {
    rig.profile.action_segments[TILLONCE_CAPTURE] = "next";
    uint32_t id = shop_hold();
    shop_then("C", TILLONCE_ACTION, "{}");
    server_charges_with(200, VOIDED);
    expect_paid_once(reverse(id));
    expect_reason(id, FAILED, REVERSED);
}

STORY(only_the_latest_attempt_at_a_reversal_speaks_for_its_payment) {
    uint32_t id = sale_in_doubt();
    uint32_t first = reverse(id);
    rig_cancel(first);
    tillonce_intent cancelled = *rig_get(first);
    tillonce_operation again = shop_follow_up(cancelled.ref, TILLONCE_VOID, "{}");
    again.replaces = cancelled.key;
    uint32_t second = rig_accept(again);
    server_refuses_with(402, "{}");
    net_heal();
    rig_settle(second);
    expect_reason(id, REVIEW, REVERSAL_FAILED);
    expect_error(resolve(first, TILLONCE_FAILED), NOT_IN_REVIEW);
    expect_reason(first, FAILED, CANCELLED);
    expect_ok(resolve(second, TILLONCE_SUCCEEDED));
    expect_reason(first, FAILED, CANCELLED);
    rig_acknowledge(first);
    rig_acknowledge(id);
    assert_int_equal(rig_counters()->live, 0);
}

STORY(withdrawing_a_capture_does_not_reverse_its_payment) {
    uint32_t id = shop_hold();
    net_everything(OFFLINE);
    uint32_t undo = reverse(rig_accept(shop_follow_up("C", TILLONCE_CAPTURE, "{}")));
    expect_failed(undo, PARENT_FAILED);
    expect_reason(id, SUCCEEDED, AUTHORIZED);
}

STORY(goods_do_not_go_for_the_capture_of_a_payment_that_is_being_reversed) {
    uint32_t id = shop_hold();
    uint32_t capture = shop_then("C", TILLONCE_CAPTURE, "{}");
    server_refuses_with(402, "{}");
    uint32_t reversal = reverse(id);
    expect_error(tillonce_core_begin_fulfilment(rig_core(), capture), NOT_SUCCEEDED);
    rig_settle(reversal);
    expect_error(tillonce_core_begin_fulfilment(rig_core(), capture), NOT_SUCCEEDED);
    expect_ok(resolve(id, TILLONCE_SUCCEEDED));
    expect_ok(tillonce_core_begin_fulfilment(rig_core(), capture));
}

STORY(payment_with_all_the_follow_ups_it_may_have_can_still_be_reversed) {
    uint32_t id = shop_paid();
    for (unsigned i = 0; i < TILLONCE_FOLLOW_UPS_MAX; i++) {
        char ref[16];
        snprintf(ref, sizeof ref, "C%u", i);
        uint32_t capture = rig_accept(shop_follow_up(ref, TILLONCE_CAPTURE, "{}"));
        expect_ok(tillonce_core_cancel(rig_core(), capture));
        expect_ok(tillonce_core_acknowledge(rig_core(), capture, TILLONCE_LAZY));
    }
    expect_error(rig_submit(shop_follow_up("R", TILLONCE_REFUND, "{}")), FOLLOW_UP_COUNT);
    expect_error(rig_submit(shop_follow_up("C", TILLONCE_CAPTURE, "{}")), FOLLOW_UP_COUNT);
    expect_paid_once(reverse_with(id, TILLONCE_REFUND, "{\"amount\":1250}"));
    expect_reason(id, FAILED, REVERSED);
}
