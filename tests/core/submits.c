// What a submit leaves behind when it is refused or repeated, and what a transport is handed.
#include "rig.h"

#define KEY "0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b44"

static tillonce_error forward_within(tillonce_operation sale, uint32_t count) {
    const tillonce_forward_limits limits = {
        .count = count, .age_ms = HOUR, .amount = sale.amount, .total = sale.amount * count};
    tillonce_core *core = rig_core();
    return tillonce_core_forward(core, rig_time(), &sale, &limits, &rig.intent);
}

STORY(refused_submit_writes_nothing_and_acknowledges_nothing) {
    uint32_t paid = rig_pay("paid");
    expect_paid_once(paid);
    expect_ok(tillonce_core_commit(rig_core()));
    uint32_t writes = store_writes();
    tillonce_operation sale = rig_sale("next");
    sale.acknowledges = paid;

    tillonce_operation wrong = sale;
    wrong.key = KEY "0";
    expect_error(rig_submit(wrong), BAD_KEY);
    wrong = sale;
    wrong.parent_ref = "nobody";
    expect_error(rig_submit(wrong), NO_PARENT);
    wrong = sale;
    wrong.replaces = KEY;
    expect_error(rig_submit(wrong), NOT_FOUND);
    expect_error(forward_within(sale, 0), FORWARD_COUNT);
    rig.has_entropy = false;
    expect_error(rig_submit(sale), ENTROPY);
    rig.has_entropy = true;

    expect_ok(tillonce_core_commit(rig_core()));
    assert_int_equal(store_writes(), writes);
    assert_false(rig_get(paid)->acknowledged);
    assert_int_equal(rig_accept(sale), paid + 1);
    assert_true(rig_get(paid)->acknowledged);
}

STORY(new_attempt_at_a_stored_sale_keeps_to_the_limits_and_its_repeat_need_not) {
    net_everything(OFFLINE);
    tillonce_operation sale = rig_sale("A104");
    expect_ok(forward_within(sale, 1));
    tillonce_intent first = rig.intent;
    sale.replaces = first.key;
    expect_error(forward_within(sale, 1), NOT_FAILED);
    assert_int_equal(rig.intent.id, first.id);
    rig_cancel(first.id);
    expect_ok(forward_within(rig_sale("A105"), 1));

    expect_error(forward_within(sale, 1), FORWARD_COUNT);
    expect_ok(forward_within(sale, 2));
    uint32_t second = rig.intent.id;
    assert_int_not_equal(second, first.id);
    expect_ok(forward_within(sale, 2));
    assert_true(rig.intent.duplicate);
    assert_int_equal(rig.intent.id, second);
}

static tillonce_request started;

static void start_and_keep(void *context, tillonce_exchange *exchange,
                           const tillonce_request *given) {
    started = *given;
    net_transport.start(context, exchange, given);
}

__attribute__((noinline, no_sanitize("address"))) static void stack_overwrite(void) {
    volatile char bytes[8192];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = 0;
    }
}

// A transport that copies only the pointers must not send another key than the intent's.
STORY(key_header_outlasts_the_step_that_started_its_request) {
    static tillonce_transport transport;
    transport = net_transport;
    transport.start = start_and_keep;
    rig.config.transport = &transport;
    uint32_t id = rig_pay("A104");
    uint32_t sleep_ms;
    expect_ok(tillonce_core_step(rig_core(), rig_time(), &sleep_ms));
    stack_overwrite();
    assert_string_equal(started.headers[0].name, rig.profile.key_header);
    assert_string_equal(started.headers[0].value, rig.intent.key);
    expect_paid_once(id);
}
