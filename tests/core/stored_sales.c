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
