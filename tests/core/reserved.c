// A struct whose `reserved` room is not zero is refused.
#include "../support/spoil.h"
#include "rig.h"

static void expect_open_refused(tillonce_error error) {
    assert_int_equal(rig_open(), error);
    assert_int_equal(store_writes(), 0);
    rig_reset();
}

STORY(config_and_its_parts_are_refused_before_a_store_is_made) {
    spoil_room(rig.config);
    expect_open_refused(TILLONCE_ERR_CONFIG);
    spoil_room(rig.config.settings);
    expect_open_refused(TILLONCE_ERR_CONFIG);
    spoil_room(rig.config.limits);
    expect_open_refused(TILLONCE_ERR_CONFIG);
    spoil_room(rig.config.endpoint);
    expect_open_refused(TILLONCE_ERR_CONFIG);
    expect_ok(rig_open());
}

STORY(ports_are_refused_before_they_are_called) {
    spoil_room(store.port);
    expect_open_refused(TILLONCE_ERR_CONFIG);

    tillonce_entropy entropy = *rig.config.entropy;
    spoil_room(entropy);
    rig.config.entropy = &entropy;
    expect_open_refused(TILLONCE_ERR_CONFIG);

    tillonce_seal seal = {0};
    spoil_room(seal);
    rig.config.seal = &seal;
    expect_open_refused(TILLONCE_ERR_CONFIG);

    tillonce_transport transport = net_transport;
    spoil_room(transport);
    rig.config.transport = &transport;
    expect_open_refused(TILLONCE_ERR_CONFIG);
}

static void expect_profile_refused(const char *member) {
    tillonce_profile_fault fault;
    expect_error(tillonce_profile_check(&rig.profile, &fault), BAD_PROFILE);
    assert_int_equal(fault.problem, TILLONCE_PROFILE_NOT_ZERO);
    assert_string_equal(fault.member, member);
    expect_open_refused(TILLONCE_ERR_BAD_PROFILE);
}

STORY(profile_and_its_routes_and_rules_are_refused) {
    spoil_room(rig.profile);
    expect_profile_refused("reserved");
    spoil_room(rig.profile.lookup);
    expect_profile_refused("reserved");
    spoil_room(rig.profile.close);
    expect_profile_refused("reserved");

    tillonce_rule rules[] = {rig.profile.rules[0], rig.profile.rules[1]};
    spoil_room(rules[1]);
    rig.profile.rules = rules;
    rig.profile.rule_count = COUNT(rules);
    expect_profile_refused("rules[].reserved");
}

STORY(operation_and_limits_are_refused_and_the_core_goes_on) {
    tillonce_operation sale = rig_sale("A104");
    tillonce_operation spoilt_sale = sale;
    spoil_room(spoilt_sale);
    tillonce_forward_limits limits = {.amount = 5000, .total = 5000, .count = 1, .age_ms = HOUR};
    tillonce_forward_limits spoilt_limits = limits;
    spoil_room(spoilt_limits);
    tillonce_core *core = rig_core();

    expect_error(rig_submit(spoilt_sale), CONFIG);
    expect_error(tillonce_core_forward(core, rig_time(), &spoilt_sale, &limits, &rig.intent),
                 CONFIG);
    expect_error(tillonce_core_forward(core, rig_time(), &sale, &spoilt_limits, &rig.intent),
                 CONFIG);
    assert_int_equal(rig_counters()->live, 0);
    expect_ok(tillonce_core_forward(core, rig_time(), &sale, &limits, &rig.intent));
    expect_paid_once(rig.intent.id);
}

STORY(time_stops_the_core_until_it_is_opened_again) {
    uint32_t id = rig_pay("A104");
    tillonce_time now = *rig_time();
    spoil_room(now);
    uint32_t sleep_ms;
    expect_error(tillonce_core_step(rig_core(), &now, &sleep_ms), CONFIG);
    expect_error(rig_submit(rig_sale("A105")), CONFIG);
    assert_int_equal(net.count, 0);
    rig_restart(0);
    expect_paid_once(id);
}

static void pay_with_spoilt_ending(void *context, tillonce_exchange *exchange,
                                   const tillonce_request *started) {
    static const char paid[] = "{\"status\":\"succeeded\"}";
    (void)context, (void)started;
    assert_true(tillonce_exchange_may_send(exchange, rig_time()));
    assert_true(tillonce_exchange_body(exchange, paid, strlen(paid)));
    tillonce_ending ending = {.http_status = 201};
    spoil_room(ending);
    tillonce_exchange_finish(exchange, rig_time(), &ending);
}

STORY(ending_is_not_believed_and_stops_the_core) {
    static const tillonce_transport transport = {.start = pay_with_spoilt_ending};
    rig.config.transport = &transport;
    uint32_t id = rig_pay("A104");
    uint32_t sleep_ms;
    expect_error(tillonce_core_step(rig_core(), rig_time(), &sleep_ms), CONFIG);
    rig_restart(0);
    expect_state(id, UNKNOWN);
}
