// Payments whose outcome moves on, and what refusals say of money.
#include "stub.h"

#define RESULT(status, body)                                                                       \
    { "HTTP/1.1 " status "\r\nConnection: close\r\n\r\n" body, true }
#define PAID RESULT("201 Created", "{\"id\":\"pay_1\",\"status\":\"succeeded\"}")
#define REFUNDED RESULT("201 Created", "{\"id\":\"re_1\",\"status\":\"succeeded\"}")
#define DECLINED RESULT("402 Payment Required", "{\"status\":\"declined\"}")

static const tillonce_operation undo = {.kind = TILLONCE_REFUND, .path = "/refunds", .body = "{}"};

static tillonce_intent reverse(tillonce_client *client, tillonce_intent *payment) {
    tillonce_intent reversal;
    assert_ok(tillonce_cancel_or_reverse(client, payment, &undo, &reversal));
    return reversal;
}

static tillonce_error refund(tillonce_client *client, const char *ref, const char *body,
                             tillonce_intent *intent) {
    tillonce_operation operation = undo;
    operation.ref = ref;
    operation.body = body;
    operation.parent_ref = "sale";
    return tillonce_submit(client, &operation, intent);
}

static void finish(tillonce_client *client) {
    tillonce_close(client);
    stub_stop();
}

static void a_stale_success_does_not_acknowledge_the_reversal(void **state) {
    tillonce_client *client = rig_client(STUB(PAID, REFUNDED));
    tillonce_intent payment = rig_pay(client, "sale");
    tillonce_intent stale = payment;
    tillonce_intent reversal = reverse(client, &payment);
    rig_await(client, &payment, TILLONCE_FAILED, TILLONCE_REASON_REVERSED);

    assert_refused(tillonce_acknowledge(client, &stale, TILLONCE_SYNC), TILLONCE_ERR_NOT_SETTLED,
                   "no longer succeeded but failed (reversed)");
    assert_ok(tillonce_acknowledge(client, &reversal, TILLONCE_SYNC));
    assert_false(reversal.acknowledged);
    assert_int_equal(rig_count(client, NULL), 2);
    assert_ok(tillonce_acknowledge(client, &stale, TILLONCE_SYNC));
    assert_int_equal(rig_count(client, NULL), 0);
    finish(client);
}

static void a_wait_follows_an_acknowledged_payment_through_its_reversal(void **state) {
    tillonce_client *client = rig_client(STUB(PAID, DECLINED));
    tillonce_intent payment = rig_pay(client, "sale");
    assert_ok(tillonce_acknowledge(client, &payment, TILLONCE_SYNC));
    tillonce_pause(client);
    reverse(client, &payment);
    assert_int_equal(payment.reason, TILLONCE_REASON_REVERSING);
    assert_refused(tillonce_begin_fulfilment(client, &payment), TILLONCE_ERR_ACKNOWLEDGED,
                   "is being reversed");
    tillonce_start(client);

    uint64_t began = tillonce_now().monotonic_ms;
    assert_ok(tillonce_wait(client, &payment, PATIENCE_MS));
    assert_true(tillonce_now().monotonic_ms - began < PATIENCE_MS);
    assert_int_equal(payment.reason, TILLONCE_REASON_REVERSAL_FAILED);
    assert_int_equal(payment.balance.net, 1250);

    assert_refused(tillonce_acknowledge(client, &payment, TILLONCE_SYNC), TILLONCE_ERR_NOT_SETTLED,
                   "not settled");
    assert_ok(tillonce_resolve(client, &payment, TILLONCE_FAILED, "given back in cash"));
    assert_ok(tillonce_acknowledge(client, &payment, TILLONCE_SYNC));
    assert_int_equal(rig_count(client, NULL), 0);
    finish(client);
}

static void outcome_keep(void *context, const tillonce_intent *intent) {
    tillonce_intent *kept = context;
    assert_int_equal(kept->id, 0);
    *kept = *intent;
}

static void a_waiting_callback_gets_the_reversal_in_place_of_the_success(void **state) {
    tillonce_config config = rig_config(STUB(PAID, REFUNDED));
    config.own_loop = true;
    tillonce_client *client = rig_open(&config);
    sale made;
    tillonce_intent payment;
    tillonce_intent told = {0};
    assert_ok(tillonce_submit_async(client, sale_make(&made, "sale", NULL), outcome_keep, &told,
                                    &payment));
    rig_await(client, &payment, TILLONCE_SUCCEEDED, TILLONCE_REASON_COMPLETED);
    tillonce_pause(client);
    reverse(client, &payment);
    assert_ok(tillonce_dispatch(client));
    assert_int_equal(told.id, 0);

    tillonce_start(client);
    rig_await(client, &payment, TILLONCE_FAILED, TILLONCE_REASON_REVERSED);
    // A wait can see the state a moment before the callback is due.
    for (int waited = 0; told.id == 0 && waited < PATIENCE_MS; waited++) {
        assert_ok(tillonce_dispatch(client));
        rig_pause(1);
    }
    assert_int_equal(told.reason, TILLONCE_REASON_REVERSED);
    finish(client);
}

// By each way to submit.
static void assert_tap(tillonce_client *client, const char *simulate, tillonce_error error,
                       const char *words) {
    sale made;
    const tillonce_operation *tap = sale_make(&made, "sale", simulate);
    tillonce_intent intent;
    tillonce_error result;
    tillonce_forward_limits limits = {.count = 1, .amount = 9999, .total = 9999, .age_ms = 9999};
    assert_refused(tillonce_submit(client, tap, &intent), error, words);
    assert_refused(tillonce_submit_async(client, tap, outcome_keep, NULL, NULL), error, words);
    assert_refused(tillonce_submit_batch(client, tap, 1, &intent, &result), error, words);
    assert_refused(tillonce_forward(client, tap, &limits, &intent), error, words);
    assert_null(strstr(tillonce_last_error(), "new reference"));
    assert_true(!intent.acknowledged || !strstr(tillonce_advice(&intent), "and over the goods"));
}

static void a_tap_says_what_became_of_the_sale(void **state) {
    tillonce_client *client = rig_client(STUB(PAID, REFUNDED));
    tillonce_intent payment = rig_pay(client, "sale");
    assert_tap(client, "1", TILLONCE_ERR_CONFLICT, "the payment of 12.50 SAR was paid");
    assert_ok(tillonce_acknowledge(client, &payment, TILLONCE_SYNC));
    assert_tap(client, NULL, TILLONCE_ERR_ACKNOWLEDGED, "was paid: do not charge");

    tillonce_intent part;
    assert_ok(refund(client, "part", "{\"amount\":250}", &part));
    rig_await(client, &part, TILLONCE_SUCCEEDED, TILLONCE_REASON_COMPLETED);
    assert_tap(client, NULL, TILLONCE_ERR_ACKNOWLEDGED, "partly refunded");

    reverse(client, &payment);
    rig_await(client, &payment, TILLONCE_FAILED, TILLONCE_REASON_REVERSED);
    assert_ok(tillonce_acknowledge(client, &payment, TILLONCE_SYNC));
    assert_tap(client, NULL, TILLONCE_ERR_ACKNOWLEDGED,
               "was reversed: the customer is not charged");
    finish(client);
}

static void a_refused_amount_says_what_to_change(void **state) {
    tillonce_client *client = rig_client(STUB(PAID));
    rig_pay(client, "sale");
    tillonce_pause(client);
    tillonce_intent intent;
    assert_ok(refund(client, "first", "{\"amount\":1000}", &intent));
    assert_refused(refund(client, "next", "{\"amount\":251}", &intent),
                   TILLONCE_ERR_EXCEEDS_BALANCE, "2.50 SAR is left of \"sale\"");
    assert_refused(refund(client, "next", "{\"amount\":1,\"currency\":\"EUR\"}", &intent),
                   TILLONCE_ERR_OTHER_CURRENCY, "\"sale\" is in SAR");
    assert_refused(refund(client, "next", "{\"amount\":2.5}", &intent), TILLONCE_ERR_BODY_AMOUNT,
                   "request_amount_field \"amount\", amount_unit \"minor\"");
    assert_refused(refund(client, "next", "{\"amount\":1,\"currency\":\"riyal\"}", &intent),
                   TILLONCE_ERR_BODY_CURRENCY, "request_currency_field \"currency\"");
    finish(client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_stale_success_does_not_acknowledge_the_reversal),
        RIG_TEST(a_wait_follows_an_acknowledged_payment_through_its_reversal),
        RIG_TEST(a_waiting_callback_gets_the_reversal_in_place_of_the_success),
        RIG_TEST(a_tap_says_what_became_of_the_sale),
        RIG_TEST(a_refused_amount_says_what_to_change),
    };
    return RIG_RUN(tests);
}
