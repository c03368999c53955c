// What a body asks for, and what an answer must say to count as that.
#include "shop.h"

static tillonce_error submit_body(const char *body) {
    return rig_submit((tillonce_operation){.ref = "A104", .path = "/payments", .body = body});
}

STORY(amount_is_read_from_the_body_exactly) {
    static const struct {
        bool major;
        const char *body;
        int64_t amount;
    } rows[] = {
        {false, "{\"amount\":1250}", 1250},
        {false, "{\"amount\":\"1250\"}", 1250},
        {false, "{\"amount\":1250.000}", 1250},
        {false, "{\"amount\":1.25E+3}", 1250},
        {false, "{\"amount\":9223372036854775807}", INT64_MAX},
        {false, "{\"amount\":null,\"cart\":{\"amount\":5}}", 0},
        {false, "amount=1250", 0},
        {true, "{\"amount\":18.4,\"currency\":\"eur\"}", 1840},
        {true, "{\"currency\":\"JPY\",\"amount\":\"4400.00\"}", 4400},
        {true, "{\"amount\":1.005,\"currency\":\"KWD\"}", 1005},
        {true, "{\"amount\":29e-2,\"currency\":\"USD\"}", 29},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        rig_case("%s", rows[i].body);
        rig.profile.major_units = rows[i].major;
        expect_ok(submit_body(rows[i].body));
        assert_int_equal(rig.intent.amount, rows[i].amount);
    }
}

STORY(body_whose_amount_cannot_be_read_is_refused) {
    static const char *const amounts[] = {
        "12.5", "-1",  "\"\"", "\"1,250\"",           "true",
        "{}",   "[1]", "1e19", "9223372036854775808", "1,\"amount\":2",
    };
    for (size_t i = 0; i < COUNT(amounts); i++) {
        char body[64];
        snprintf(body, sizeof body, "{\"amount\":%s}", amounts[i]);
        rig_case("%s", body);
        expect_error(submit_body(body), BODY_AMOUNT);
        assert_int_equal(rig_counters()->live, 0);
    }
    expect_error(submit_body("{\"amount\":1,\"currency\":682}"), BODY_CURRENCY);
    rig.profile.major_units = true;
    expect_error(submit_body("{\"amount\":1}"), BODY_CURRENCY);
    expect_error(submit_body("{\"amount\":1.5,\"currency\":\"JPY\"}"), BODY_AMOUNT);
    rig.profile.request_amount_field = NULL;
    expect_ok(submit_body("{\"amount\":1.5,\"currency\":\"JPY\"}"));
}

STORY(form_is_read_in_the_providers_own_minor_units) {
    rig.profile.content_type = "application/x-www-form-urlencoded; charset=utf-8";
    rig.profile.currency_exponents = "MGA=0|ISK=2";
    expect_error(submit_body("amount=550&currency=isk"), BODY_AMOUNT);
    expect_error(submit_body("amount=5%00&currency=isk"), BODY_AMOUNT);
    expect_ok(submit_body("note=a+b%26amount%3D1&%61mount=5%300&flag&currency=isk\r\n"));
    assert_int_equal(rig.intent.amount, 5);
    assert_string_equal(rig.intent.currency, "ISK");
}

STORY(stated_price_may_not_contradict_the_body_and_a_repeat_need_not_state_it) {
    tillonce_operation sale = rig_sale("A104");
    sale.amount = 125;
    expect_error(rig_submit(sale), AMOUNT_DIFFERS);
    sale = rig_sale("A104");
    sale.currency = "USD";
    expect_error(rig_submit(sale), AMOUNT_DIFFERS);
    rig_pay("A104");
    expect_error(rig_submit(sale), CONFLICT);
    expect_ok(submit_body(SALE_BODY));
    assert_true(rig.intent.duplicate);
}

STORY(paid_answer_must_fit_the_sale_however_it_arrives) {
    static const struct {
        const char *members;
        tillonce_reason reason;
        int64_t moved;
    } rows[] = {
        {"\"amount\":1250,\"currency\":\"sar\"", TILLONCE_REASON_COMPLETED, 1250},
        {"\"amount\":null", TILLONCE_REASON_COMPLETED, 1250},
        {"\"amount\":1500,\"tip\":250", TILLONCE_REASON_COMPLETED, 1500},
        {"\"amount\":1249", TILLONCE_REASON_PARTIAL_APPROVAL, 1249},
        {"\"amount\":1250,\"approved_amount\":500.0", TILLONCE_REASON_PARTIAL_APPROVAL, 500},
        {"\"amount\":1250,\"approved_amount\":0", TILLONCE_REASON_PARTIAL_APPROVAL, 0},
        {"\"amount\":125,\"approved_amount\":1250", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"amount\":1250,\"currency\":\"JPY\"", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"currency\":\"SAR\",\"currency\":\"USD\"", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"approved_amount\":12.50", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"approved_amount\":{}", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"amount\":-1250", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"amount\":1e30", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
        {"\"amount\":1250,\"tip\":\"lots\"", TILLONCE_REASON_AMOUNT_MISMATCH, 1250},
    };
    for (size_t i = 0; i < 2 * COUNT(rows); i++) {
        char result[128];
        snprintf(result, sizeof result, "{\"status\":\"succeeded\",%s}", rows[i / 2].members);
        rig_case("%s, row %zu", result, i);
        if (i % 2 != 0) {
            net_once(TILLONCE_SEND, LOSE_ANSWER);
        }
        uint32_t id = shop_sell(result);
        rig_reboot(SECOND);
        bool paid = rows[i / 2].reason == TILLONCE_REASON_COMPLETED;
        assert_int_equal(rig_get(id)->state, paid ? TILLONCE_SUCCEEDED : TILLONCE_REVIEW);
        assert_int_equal(rig.intent.reason, rows[i / 2].reason);
        assert_int_equal(rig.intent.effective_amount, rows[i / 2].moved);
        assert_int_equal(rig.intent.balance.net, paid ? rows[i / 2].moved : 0);
        assert_int_equal(rig.intent.needs_attention, !paid);
    }
}

STORY(sale_without_a_price_takes_the_servers) {
    server_charges_with(201, "{\"status\":\"succeeded\",\"amount\":700,\"currency\":\"kwd\"}");
    expect_ok(submit_body("{\"cart\":7}"));
    uint32_t id = rig.intent.id;
    expect_paid_once(id);
    expect_balance(id, .authorized = 700, .captured = 700, .net = 700, .left = 700);
    assert_string_equal(rig.intent.currency, "KWD");
}

STORY(first_alternative_that_is_not_zero_counts_and_a_list_is_added_up) {
    rig.profile.amount_fields[TILLONCE_PAYMENT] = "taken|parts[].value|held";
    uint32_t id = shop_sell(
        "{\"status\":\"paid\",\"held\":9000,\"parts\":[{\"value\":1e3},{\"value\":0},"
        "{\"value\":251}],\"taken\":0}");
    assert_int_equal(rig_get(id)->effective_amount, 1251);
}

STORY(result_about_another_sale_is_neither_paid_nor_failed) {
    static const struct {
        const char *result;
        tillonce_state state;
    } rows[] = {
        {"{\"status\":\"paid\",\"order\":\"A104\"}", TILLONCE_SUCCEEDED},
        {"{\"status\":\"paid\"}", TILLONCE_SUCCEEDED},
        {"{\"status\":\"paid\",\"id\":\"pay_9\",\"order\":\"A77\"}", TILLONCE_REVIEW},
        {"{\"status\":\"declined\",\"order\":\"A77\"}", TILLONCE_REVIEW},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        rig_case("%s", rows[i].result);
        rig.profile.request_sale_id_field = "order";
        rig.profile.sale_id_field = "order";
        server_charges_with(201, rows[i].result);
        expect_ok(submit_body("{\"order\":\"A104\"}"));
        uint32_t id = rig.intent.id;
        rig_settle(id);
        assert_int_equal(rig_get(id)->state, rows[i].state);
        assert_string_equal(rig.intent.provider_id, "");
    }
}
