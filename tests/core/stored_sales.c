// A stored sale outlasts an outage.
#include "rig.h"

#define ABSENT(guards)                                                                             \
    INTERCEPTED(404, "{\"key\":\"{key}\",\"state\":\"absent\",\"guards_references\":" guards "}")

STORY(days_of_errors_or_an_expired_token_cost_no_stored_sale) {
    const fate outages[] = {DOWN, INTERCEPTED(401, "{}"), SWALLOW_REQUEST, OFFLINE};
    for (size_t i = 0; i < COUNT(outages); i++) {
        rig_case("outage %lu", (unsigned long)i);
        rig.vouches_wall = true;
        net_everything(outages[i]);
        uint32_t id = rig_store_sale("A104");
        rig_wait(2 * HOUR);
        rig_reboot(70 * HOUR);
        rig_wait(HOUR);
        expect_state(id, QUEUED);
        net_heal();
        expect_paid_once(id);
    }
}

STORY(expired_token_costs_no_stored_sale_where_there_is_no_lookup) {
    rig.profile.atomic = true;
    rig.profile.lookup.path = rig.profile.close.path = NULL;
    net_everything(INTERCEPTED(401, "{}"));
    uint32_t id = rig_store_sale("A104");
    rig_wait(HOUR);
    rig_restart(70 * HOUR);
    net_heal();
    expect_paid_once(id);
}

STORY(sale_that_was_sent_waits_for_as_long_as_its_key_is_kept) {
    server.retention_s = 5 * 24 * 3600;
    net_once(TILLONCE_LOOKUP, ARRIVES);
    net_everything(DOWN);
    uint32_t id = rig_store_sale("A104");
    rig_wait(MINUTE);
    rig_sleep(70 * HOUR);
    rig_wait(MINUTE);
    expect_state(id, UNKNOWN);
    net_heal();
    expect_paid_once(id);
}

STORY(past_the_keys_retention_only_a_guard_that_was_always_there_allows_a_resend) {
    const fate answers[] = {ABSENT("false"), ABSENT("true")};
    for (int before = 0; before <= 1; before++) {
        for (int after = 0; after <= 1; after++) {
            rig_case("guard before %d, after %d", before, after);
            net_once(TILLONCE_LOOKUP, answers[before]);
            net_everything(DOWN);
            uint32_t id = rig_store_sale("A104");
            rig_wait(MINUTE);
            rig_restart(70 * HOUR);
            net_heal();
            net_always(TILLONCE_LOOKUP, answers[after]);
            if (before && after) {
                expect_paid_once(id);
            } else {
                expect_review(id, KEY_FORGOTTEN);
            }
        }
    }
}

#define DECLINE "{\"id\":\"pay_1\",\"status\":\"declined\"}"

// The first send was declined unheard. A minute before the server forgets that, a lagging lookup
// calls the key absent, and the guard lets a resend out.
static uint32_t resend_as_the_decline_expires(fate resend) {
    server.retention_s = 3600;
    server_refuses_with(402, DECLINE);
    net_once(TILLONCE_LOOKUP, ABSENT("true"));
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    net_queries(OFFLINE);
    uint32_t id = rig_store_sale("A104");
    rig_wait(59 * MINUTE);
    server_charges_with(201, "{\"id\":\"pay_2\",\"status\":\"succeeded\"}");
    net_heal();
    net_once(TILLONCE_LOOKUP, ABSENT("true"));
    net_once(TILLONCE_SEND, resend);
    tillonce_core_network_is_back(rig_core());
    rig_wait_for(TILLONCE_SEND, 2);
    return id;
}

STORY(stored_decline_fails_nothing_while_a_resend_can_outlive_it) {
    uint32_t id = resend_as_the_decline_expires(STRAGGLES(100 * SECOND));
    rig_settle(id);
    rig_wait(2 * MINUTE);
    assert_int_not_equal(rig_get(id)->state, TILLONCE_FAILED);
    assert_in_range(server.charges, 0, 1);
}

STORY(decline_of_a_resend_under_the_guard_is_a_failure) {
    for (int answer_lost = 0; answer_lost <= 1; answer_lost++) {
        rig_case("answer lost %d", answer_lost);
        server_refuses_with(402, DECLINE);
        net_once(TILLONCE_LOOKUP, ABSENT("true"));
        net_everything(DOWN);
        uint32_t id = rig_store_sale("A104");
        rig_wait(MINUTE);
        rig_restart(70 * HOUR);
        net_heal();
        net_once(TILLONCE_LOOKUP, ABSENT("true"));
        net_once(TILLONCE_SEND, answer_lost ? LOSE_ANSWER : ARRIVES);
        expect_failed(id, DECLINED);
    }
}
