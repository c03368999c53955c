// The `reserved` room of the easy API's structs: refused unless it is zero, and given back zero.
#include "../support/spoil.h"
#include "rig.h"

#include <tillonce/link.h>
#include <tillonce/salvage.h>
#include <unistd.h>

#define PAID "{\"status\":\"succeeded\"}"

static const unsigned char zeros[64];
#define assert_room_is_zero(object)                                                                \
    assert_memory_equal((object).reserved, zeros, sizeof(object).reserved)

static atomic_bool spoils_endings;

static void pay_in_place(void *context, tillonce_call *call, const tillonce_call_request *request) {
    tillonce_call_ending ending = {.failure = TILLONCE_REASON_NO_ANSWER};
    if (memcmp(request->reserved, zeros, sizeof request->reserved) == 0 &&
        tillonce_call_may_send(call)) {
        tillonce_call_body(call, PAID, strlen(PAID));
        ending = (tillonce_call_ending){.http_status = 201};
    }
    if (spoils_endings) {
        spoil_room(ending);
    }
    tillonce_call_finish(call, &ending);
}

static void abort_nothing(void *context, tillonce_call *call) {}

static const tillonce_link paying = {.start = pay_in_place, .abort = abort_nothing};

static tillonce_config paying_config(void) {
    spoils_endings = false;
    tillonce_config config = rig_config(rig_nowhere());
    config.link = &paying;
    config.log = rig_log;
    return config;
}

static void a_config_and_its_parts_are_refused_before_a_store_is_made(void **state) {
    tillonce_client *client;
    tillonce_config config = paying_config();
    spoil_room(config);
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_config");
    tillonce_salvage_report report;
    assert_refused(tillonce_salvage(&config, false, &report, NULL), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_config");

    config = paying_config();
    spoil_room(config.http);
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_http_options");

    config = paying_config();
    spoil_room(config.settings);
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_settings");

    tillonce_seal seal = {0};
    spoil_room(seal);
    config = paying_config();
    config.seal = &seal;
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_seal");

    tillonce_entropy entropy = tillonce_system_entropy;
    spoil_room(entropy);
    config = paying_config();
    config.entropy = &entropy;
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_entropy");

    tillonce_link spoilt = paying;
    spoil_room(spoilt);
    config = paying_config();
    config.link = &spoilt;
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_link");

    tillonce_file *file;
    tillonce_file_options options = {
        .path = STORE, .create_bytes = TILLONCE_STORE_MIN, .entropy = &tillonce_system_entropy};
    spoil_room(options);
    assert_refused(tillonce_file_open(&options, &file), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_file_options");
    assert_int_equal(access(STORE, F_OK), -1);
}

static void a_filter_and_a_reversal_are_refused(void **state) {
    tillonce_config config = paying_config();
    tillonce_client *client = rig_open(&config);
    tillonce_intent payment = rig_pay(client, "sale");

    tillonce_filter filter = {0};
    spoil_room(filter);
    tillonce_intent *intents;
    size_t count = 1;
    assert_refused(tillonce_list(client, &filter, &intents, &count), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_filter");
    assert_null(intents);
    assert_int_equal(count, 0);
    tillonce_total *totals;
    size_t unpriced;
    assert_refused(tillonce_totals(client, &filter, &totals, &count, &unpriced),
                   TILLONCE_ERR_CONFIG, "`reserved` of tillonce_filter");
    assert_null(totals);

    tillonce_operation undo = {.kind = TILLONCE_REFUND, .path = "/refunds"};
    spoil_room(undo);
    tillonce_intent reversal;
    assert_refused(tillonce_cancel_or_reverse(client, &payment, &undo, &reversal),
                   TILLONCE_ERR_CONFIG, "`reserved` of tillonce_operation");
    assert_int_equal(rig_count(client, NULL), 1);
    tillonce_close(client);
}

static void never_called(void *context, const tillonce_intent *intent) {
    fail();
}

static void each_way_to_submit_names_the_struct(void **state) {
    static const char cause[] = "`reserved` of tillonce_operation";
    tillonce_config config = paying_config();
    tillonce_client *client = rig_open(&config);
    tillonce_operation good = {.ref = "sale", .path = "/payments", .amount = 1, .currency = "EUR"};
    tillonce_operation spoilt = good;
    spoil_room(spoilt);
    tillonce_forward_limits limits = {.amount = 1, .total = 1, .count = 1, .age_ms = 60000};
    tillonce_intent intent;
    tillonce_error result;
    assert_refused(tillonce_submit(client, &spoilt, &intent), TILLONCE_ERR_CONFIG, cause);
    assert_refused(tillonce_submit_async(client, &spoilt, never_called, NULL, &intent),
                   TILLONCE_ERR_CONFIG, cause);
    assert_refused(tillonce_submit_batch(client, &spoilt, 1, &intent, &result), TILLONCE_ERR_CONFIG,
                   cause);
    assert_refused(tillonce_forward(client, &spoilt, &limits, &intent), TILLONCE_ERR_CONFIG, cause);
    spoil_room(limits);
    assert_refused(tillonce_forward(client, &good, &limits, &intent), TILLONCE_ERR_CONFIG,
                   "`reserved` of tillonce_forward_limits");
    assert_int_equal(rig_count(client, NULL), 0);
    tillonce_close(client);
}

static void a_links_ending_is_not_believed(void **state) {
    tillonce_config config = paying_config();
    spoils_endings = true;
    tillonce_client *client = rig_open(&config);
    tillonce_intent intent = rig_submit(client, "sale", NULL);
    rig_await_log("`reserved` of tillonce_call_ending");
    rig_await(client, &intent, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    tillonce_close(client);
}

static void what_the_library_fills_has_its_room_zeroed(void **state) {
    tillonce_config config = paying_config();
    assert_room_is_zero(config);
    assert_room_is_zero(config.http);
    tillonce_client *client = rig_open(&config);
    tillonce_operation priced = {
        .ref = "sale", .path = "/payments", .amount = 1250, .currency = "EUR"};
    tillonce_intent intent;
    spoil_room(intent);
    assert_ok(tillonce_submit(client, &priced, &intent));
    assert_room_is_zero(intent);
    rig_await(client, &intent, TILLONCE_SUCCEEDED, TILLONCE_REASON_COMPLETED);

    tillonce_total *totals;
    size_t count;
    size_t unpriced;
    assert_ok(tillonce_totals(client, NULL, &totals, &count, &unpriced));
    assert_int_equal(count, 1);
    assert_room_is_zero(totals[0]);
    free(totals);

    tillonce_check_report checked;
    spoil_room(checked);
    assert_ok(tillonce_check(client, &checked));
    assert_room_is_zero(checked);
    tillonce_close(client);

    tillonce_salvage_report salvaged;
    spoil_room(salvaged);
    assert_int_equal(tillonce_salvage(&config, false, &salvaged, NULL), TILLONCE_ERR_SOUND);
    assert_room_is_zero(salvaged);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_config_and_its_parts_are_refused_before_a_store_is_made),
        RIG_TEST(a_filter_and_a_reversal_are_refused),
        RIG_TEST(each_way_to_submit_names_the_struct),
        RIG_TEST(a_links_ending_is_not_believed),
        RIG_TEST(what_the_library_fills_has_its_room_zeroed),
    };
    return RIG_RUN(tests);
}
