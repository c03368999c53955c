// What the core refuses, and that it stores and sends nothing when it does.
#include "rig.h"

static void expect_refused(tillonce_operation operation, tillonce_error error) {
    rig_core();
    uint32_t writes = store_writes();
    assert_int_equal(rig_submit(operation), error);
    assert_int_equal(store_writes(), writes);
    assert_int_equal(rig_counters()->live, 0);
}

#define expect_member_refused(member, value, error)                                                \
    do {                                                                                           \
        tillonce_operation sale = rig_sale("A104");                                                \
        sale.member = (value);                                                                     \
        expect_refused(sale, TILLONCE_ERR_##error);                                                \
    } while (0)

static const char *repeated(char letter, size_t count) {
    static char text[8192];
    memset(text, letter, count);
    text[count] = '\0';
    return text;
}

STORY(reference_is_1_to_64_bytes_of_utf8) {
    const char *bad[] = {NULL,
                         "",
                         "\xFF",
                         "a\xC3",
                         "\xC3(",
                         "\xC0\x80",
                         "\xE0\x80\x80",
                         "\xED\xA0\x80",
                         "\xF4\x90\x80\x80",
                         "\xF0\x80\x80\x80",
                         repeated('r', 65)};
    for (size_t i = 0; i < COUNT(bad); i++) {
        expect_member_refused(ref, bad[i], BAD_REF);
    }
    expect_paid_once(rig_pay(repeated('r', 64)));
    expect_paid_once(rig_pay("\xF0\x9F\xA7\xBE\xE2\x82\xAC"));
}

STORY(reference_holds_nothing_that_a_person_cannot_see) {
    const char *bad[] = {"A104\r",
                         "A104\n",
                         "A1\t04",
                         "A104\x7F",
                         "A104\xC2\x85",
                         "A104 ",
                         " A104",
                         " ",
                         "A104\xC2\xA0",
                         "\xE3\x80\x80Z104",
                         "\xEF\xBB\xBFZ104",
                         "A1\xE2\x80\x8BZ4",
                         "A104\xE2\x80\x8F",
                         "A104\xE2\x80\xA8",
                         "A104\xF3\xA0\x80\x81"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        expect_member_refused(ref, bad[i], BAD_REF);
        expect_member_refused(parent_ref, bad[i], BAD_REF);
    }
    expect_paid_once(rig_pay("Till 1\xC2\xA0/ 104"));
}

STORY(path_cannot_break_out_of_the_request_line) {
    const char *bad[] = {NULL,         "",      "payments",
                         "/a\r\nX: y", "/a b",  "/a#b",
                         "/\xC3\xA9",  "/\x7F", repeated('/', TILLONCE_PATH_MAX + 1)};
    for (size_t i = 0; i < COUNT(bad); i++) {
        expect_member_refused(path, bad[i], BAD_PATH);
    }
}

STORY(each_other_member_has_its_own_error) {
    expect_member_refused(kind, (tillonce_kind)6, BAD_KIND);
    expect_member_refused(method, TILLONCE_GET, BAD_KIND);
    expect_member_refused(tag, repeated('t', TILLONCE_TAG_MAX + 1), BAD_TAG);
    expect_member_refused(amount, -1, BAD_AMOUNT);
    expect_member_refused(currency, "SA", BAD_AMOUNT);
    expect_member_refused(currency, "S4R", BAD_AMOUNT);
    expect_member_refused(send_within_ms, TILLONCE_DURATION_MAX_MS + 1, BAD_DURATION);
    expect_member_refused(body_size, SIZE_MAX, TOO_LARGE);
}

STORY(largest_request_is_sent_whole_and_a_larger_one_is_refused) {
    size_t room = rig_counters()->request_max - strlen("/payments");
    expect_member_refused(body, repeated('b', room + 1), TOO_LARGE);
    tillonce_operation sale = rig_sale(NULL);
    char ref[TILLONCE_REF_MAX + 1];
    sale.ref = memcpy(ref, repeated('r', TILLONCE_REF_MAX), sizeof ref);
    sale.body = repeated('b', room);
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    expect_paid_once(rig_accept(sale));
    assert_string_equal(net_request(TILLONCE_SEND, 1)->body, sale.body);
}

STORY(every_member_of_an_operation_is_kept) {
    tillonce_operation given = {.ref = "A104",
                                .kind = TILLONCE_ACTION,
                                .method = TILLONCE_DELETE,
                                .path = "/a?b={key}",
                                .body = "x\0{parent}",
                                .body_size = 10,
                                .amount = INT64_MAX,
                                .currency = "jpy",
                                .tag = "split 1"};
    uint32_t id = rig_accept(given);
    rig_restart(0);
    assert_true(rig_get(id)->amount == INT64_MAX);
    assert_string_equal(rig.intent.currency, "JPY");
    assert_string_equal(rig.intent.tag, "split 1");
    assert_string_equal(rig_read(id, TILLONCE_PART_PATH), given.path);
    assert_memory_equal(rig_read(id, TILLONCE_PART_BODY), given.body, 10);
    expect_paid_once(id);
    const request *sent = net_request(TILLONCE_SEND, 0);
    assert_string_equal(sent->method, "DELETE");
    assert_string_equal(sent->path, given.path);
    assert_memory_equal(sent->body, given.body, 10);
}

#define expect_open_refused(member, value, error)                                                  \
    do {                                                                                           \
        rig_reset();                                                                               \
        (member) = (value);                                                                        \
        expect_error(rig_open(), error);                                                           \
        assert_int_equal(store_writes(), 0);                                                       \
    } while (0)

STORY(unusable_configuration_is_refused_before_any_write) {
    expect_open_refused(rig.config.storage, NULL, CONFIG);
    expect_open_refused(rig.config.entropy, NULL, CONFIG);
    expect_open_refused(rig.config.endpoint.url, NULL, CONFIG);
    expect_open_refused(rig.config.endpoint.url, repeated('u', 5000), BAD_URL);
    expect_open_refused(rig.config.endpoint.profile, NULL, CONFIG);
    expect_open_refused(rig.config.limits.intents, 0, CONFIG);
    expect_open_refused(rig.config.limits.exchanges, 256, CONFIG);
    expect_open_refused(rig.config.limits.record_bytes, 1023, CONFIG);
    expect_open_refused(rig.config.limits.write_bytes, 0, CONFIG);
    expect_open_refused(rig.config.limits.write_bytes, 520, CONFIG);
    expect_open_refused(rig.config.settings.give_up_ms, 0, BAD_DURATION);
    expect_open_refused(rig.config.settings.connect_timeout_ms, 0, BAD_DURATION);
    expect_open_refused(rig.config.settings.request_timeout_ms, 0, BAD_DURATION);
    expect_open_refused(rig.config.settings.transit_ms, UINT32_MAX, BAD_DURATION);
    expect_open_refused(rig.profile.rule_count, TILLONCE_RULES_MAX + 1, BAD_PROFILE);
    expect_open_refused(rig.profile.key_length, 13, BAD_PROFILE);
    expect_open_refused(rig.profile.key_field, "key", BAD_PROFILE);
    expect_open_refused(rig.profile.key_header, NULL, BAD_PROFILE);
    expect_open_refused(store.port.unit, 0, GEOMETRY);
    expect_open_refused(store.port.unit, 24, GEOMETRY);
    expect_open_refused(store.port.block_size, 1024, GEOMETRY);
    expect_open_refused(store.port.block_size, 32769, GEOMETRY);
    expect_open_refused(store.port.block_count, 1, GEOMETRY);
    rig_reset();
    uint64_t little[8];
    tillonce_core *core = NULL;
    expect_error(tillonce_core_open(&rig.config, little, sizeof little, rig_time(), &core), MEMORY);
}

static tillonce_error open_in_little_memory(tillonce_limits limits) {
    uint64_t little[1024];
    tillonce_core *core = NULL;
    rig.config.limits = limits;
    return tillonce_core_open(&rig.config, little, sizeof little, rig_time(), &core);
}

STORY(limits_whose_memory_could_wrap_32_bits_are_refused) {
    const uint32_t intents = 1U << 24U;
    const uint32_t bytes = 1U << 29U;
    const uint32_t refused[][4] = {
        {intents, 1024, 512, 0}, {1, bytes, 512, 0},        {1, 1024, bytes, 0},
        {1, 1024, 512, bytes},   {1U << 30U, 1024, 512, 0}, {1, 1024, 512, UINT32_MAX},
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        const tillonce_limits limits = {.intents = refused[i][0],
                                        .exchanges = 1,
                                        .record_bytes = refused[i][1],
                                        .write_bytes = refused[i][2],
                                        .filter_bytes = refused[i][3]};
        expect_error(open_in_little_memory(limits), CONFIG);
    }
    tillonce_limits most = {.intents = intents - 1,
                            .exchanges = 255,
                            .record_bytes = bytes - 1,
                            .write_bytes = bytes - 512,
                            .filter_bytes = bytes - 1};
    uint64_t needed = TILLONCE_CORE_MEMORY(0, most.exchanges, 0, 0, 0) + 3ULL * bytes +
                      (uint64_t)intents * TILLONCE_CORE_INTENT_BYTES;
    assert_int_equal(open_in_little_memory(most),
                     needed > UINT32_MAX ? TILLONCE_ERR_CONFIG : TILLONCE_ERR_MEMORY);
    most.intents = 1U << 22U;
    expect_error(open_in_little_memory(most), MEMORY);
}

static tillonce_error body_submit(const char *body) {
    tillonce_operation sale = rig_sale("A104");
    sale.body = body;
    rig.has_entropy = false; // so that a body which passes takes no room
    return rig_submit(sale);
}

STORY(unsealed_store_refuses_card_data) {
    static const char *const bodies[] = {
        "{\"card\":{\"number\":\"4242424242424242\"}}",
        "{\"order\":\"7\",\"card\":{\"exp_month\":1,\"number\":4242424242424242}}",
        "{\"items\":[{\"sku\":1}],\"source\":{\"number\":\"4111111111111111\"}}",
        "{\"order\":\"7\",\"paymentMethod\":{\"number\":\"4111111111111111\"}}",
        "{\"invoice\":\"7\",\"creditCard\":{\"number\":\"4111111111111111\"}}",
        "{\"cardNum\":\"4111111111111111\"}",
        "{\"cardCode\":\"123\"}",
        "{\"cardNumber\":\"5555555555554444\"}",
        "{\"PAN\":\"378282246310005\"}",
        "{\"note\":\"4111 1111 1111 1111\"}",
        "{\"card_number\":\"4111-1111-1111-1111\"}",
        "{\"track2\":\";4111111111111111=2512\"}",
        "{\"cvv2\":\"123\"}",
        "{\"security_code\":1234}",
        "amount=5&card%5Bnumber%5D=4242424242424242",
        "card[cvc]=123",
        "<CardNumber>4111111111111111</CardNumber>",
    };
    for (size_t i = 0; i < COUNT(bodies); i++) {
        if (body_submit(bodies[i]) != TILLONCE_ERR_CARD_DATA) {
            fail_msg("accepted: %s", bodies[i]);
        }
    }
    assert_false(store_holds("4242"));
}

STORY(order_ids_and_barcodes_are_not_taken_for_cards) {
    static const char *const forms[][2] = {
        {"{\"order_id\":\"", "\"}"},
        {"{\"order\":{\"total\":5,\"number\":\"", "\"}}"},
        {"{\"items\":[{\"barcode\":", "}]}"},
        {"{\"card\":{\"last4\":\"4242\",\"token\":\"tok_", "\"}}"},
        {"{\"the_loyalty_programme_card_number\":\"", "\"}"},
        {"cvc_check=pass&receiptNumber=", ""},
    };
    for (unsigned i = 0; i < 30000; i++) {
        char digits[20] = "";
        for (unsigned digit = 0; digit < 13 + i % 7; digit++) {
            digits[digit] = (char)('0' + rig_random() % 10);
        }
        char body[96];
        const char *const *form = forms[i % COUNT(forms)];
        snprintf(body, sizeof body, "%s%s%s", form[0], digits, form[1]);
        if (body_submit(body) != TILLONCE_ERR_ENTROPY) {
            fail_msg("refused: %s", body);
        }
    }
    expect_error(body_submit("{\"card_number\":\"4242424242424241\"}"), ENTROPY);
}

STORY(card_data_in_a_query_is_refused_but_a_segment_is_an_id) {
    expect_member_refused(path, "/payments?n=4111111111111111", CARD_DATA);
    expect_member_refused(path, "/payments?a=1&cvv=123", CARD_DATA);
    tillonce_operation sale = rig_sale("A104");
    sale.path = "/baskets/4111111111111111/payments";
    expect_ok(rig_submit(sale));
}

STORY(profile_exempts_fields_from_the_card_scan) {
    rig.profile.card_exempt_fields = "pass.serial_no|lines[].x";
    expect_error(body_submit("{\"lines\":[{\"x\":\"4111111111111111\"}]}"), ENTROPY);
    expect_error(body_submit("{\"lines\":[{\"x\":\"4111111111111111\",\"cvc\":123}]}"), CARD_DATA);
    expect_error(body_submit("{\"x\":\"4111111111111111\"}"), CARD_DATA);
}

STORY(kept_answer_is_masked_at_no_cost_to_the_verdict_or_the_id) {
    rig.profile.id_field = "psp";
    rig.profile.card_exempt_fields = "pass";
    net_once(TILLONCE_SEND,
             REPLACED(201,
                      "{\"psp\":\"4000001234567899\",\"card\":{\"number\":4111111111111111,"
                      "\"cvc\":\"987\"},\"pass\":\"5555555555554444\",\"amount\":1250,"
                      "\"status\":\"succeeded\"}"));
    uint32_t id = rig_pay("A104");
    expect_paid_once(id);
    rig_reboot(1000);
    assert_string_equal(rig_get(id)->provider_id, "4000001234567899");
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE),
                        "{\"psp\":\"4000001234567899\",\"card\":{\"number\":\"**************\","
                        "\"cvc\":\"***\"},\"pass\":\"5555555555554444\",\"amount\":1250,"
                        "\"status\":\"succeeded\"}");
    assert_false(store_holds("41111111"));
}

STORY(answer_that_is_cut_inside_a_card_number_keeps_none_of_it) {
    net.keeps = strlen("{\"n\":\"411111111111111");
    net_once(TILLONCE_SEND, REPLACED(201, "{\"n\":\"4111111111111111\",\"status\":\"succeeded\"}"));
    uint32_t id = rig_pay("A104");
    expect_paid_once(id);
    assert_string_equal(rig_read(id, TILLONCE_PART_RESPONSE), "{\"n\":\"***************");
}
