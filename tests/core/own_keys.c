// A key that the caller supplies, which another store may have sent already.
#include "rig.h"

#define KEY "0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b44"
#define OTHER_KEY "f9a8c7d6-e5b4-4321-8012-3456789abcde"

static tillonce_operation keyed_sale(const char *ref, const char *key) {
    tillonce_operation sale = rig_sale(ref);
    sale.key = key;
    return sale;
}

STORY(own_key_is_asked_about_and_then_sent_as_it_is) {
    rig.has_entropy = false;
    uint32_t id = rig_accept(keyed_sale("A104", KEY));
    assert_int_equal(rig.intent.state, TILLONCE_UNKNOWN);
    rig_wait_for(TILLONCE_LOOKUP, 1);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
    expect_paid_once(id);
    assert_string_equal(rig_get(id)->key, KEY);
    assert_int_equal(server_charges_of(KEY), 1);
}

// The till goes on with a blank store, which knows nothing of the other's sends.
static void charge_from_another_store(void) {
    expect_paid_once(rig_accept(keyed_sale("first", KEY)));
    rig_restart(0);
    store_reset();
}

STORY(key_of_another_reference_is_refused) {
    expect_paid_once(rig_accept(keyed_sale("first", KEY)));
    expect_error(rig_submit(keyed_sale("second", KEY)), BAD_KEY);
}

STORY(key_that_was_charged_elsewhere_is_found_and_not_sent) {
    charge_from_another_store();
    uint32_t id = rig_accept(keyed_sale("second", KEY));
    rig_settle(id);
    expect_state(id, SUCCEEDED);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(own_key_never_fails_for_want_of_a_network) {
    for (unsigned variant = 0; variant < 4; variant++) {
        rig_case("variant %u", variant);
        charge_from_another_store();
        net_everything(OFFLINE);
        uint32_t id = rig_accept(keyed_sale("second", KEY));
        rig_wait(SECOND);
        if (variant & 1) {
            rig_restart(0);
        }
        if (variant & 2) {
            rig_cancel(id);
        }
        rig_wait(10 * MINUTE);
        expect_state(id, UNKNOWN);
        net_heal();
        rig_settle(id);
        expect_state(id, SUCCEEDED);
        assert_int_equal(server.charges, 1);
    }
}

STORY(own_key_past_its_deadline_is_closed) {
    tillonce_operation sale = keyed_sale("A104", KEY);
    sale.send_within_ms = 1;
    expect_failed(rig_accept(sale), EXPIRED);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
    assert_int_equal(net_sent(TILLONCE_CLOSE), 1);
}

STORY(repeat_joins_only_with_the_same_key) {
    uint32_t id = rig_accept(keyed_sale("A104", KEY));
    assert_int_equal(rig_accept(keyed_sale("A104", KEY)), id);
    assert_true(rig.intent.duplicate);
    expect_error(rig_submit(keyed_sale("A104", OTHER_KEY)), CONFLICT);
    expect_paid_once(id);
}

STORY(new_attempt_needs_a_new_key) {
    server_refuses_with(402, "{\"error\":{\"code\":\"card_declined\"}}");
    expect_failed(rig_accept(keyed_sale("A104", KEY)), DECLINED);
    server_charges_with(201, "{\"id\":\"pay_2\",\"status\":\"succeeded\"}");
    tillonce_operation again = keyed_sale("A104", KEY);
    again.replaces = KEY;
    expect_error(rig_submit(again), BAD_KEY);
    again.key = OTHER_KEY;
    expect_paid_once(rig_accept(again));
    assert_int_equal(server_charges_of(OTHER_KEY), 1);
}

STORY(own_keys_age_counts_towards_the_retention_after_a_restart_too) {
    for (unsigned variant = 0; variant < 4; variant++) {
        rig_case("variant %u", variant);
        server.retention_s = 10 * 60;
        tillonce_operation sale = keyed_sale("A104", KEY);
        sale.key_age_ms = 15 * MINUTE;
        sale.send_within_ms = variant & 1 ? 20 * MINUTE : 0;
        uint32_t id = rig_accept(sale);
        if (variant & 2) {
            rig_restart(0);
        }
        expect_review(id, KEY_FORGOTTEN);
        assert_int_equal(net_sent(TILLONCE_SEND), 0);
    }
}

STORY(malformed_key_is_refused) {
    static const char *const keys[] = {
        "",
        "0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b4",
        "0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b444",
        "0B6F7C1E-52D4-4A3B-9D0E-7F1C2A9E8B44",
        "0b6f7c1e52d44a3b9d0e7f1c2a9e8b44",
        "0b6f7c1e-52d4-1a3b-9d0e-7f1c2a9e8b44",
        "0b6f7c1e-52d4-4a3b-7d0e-7f1c2a9e8b44",
        "0b6f7c1g-52d4-4a3b-9d0e-7f1c2a9e8b44",
        "0b6f7c1\xff-52d4-4a3b-9d0e-7f1c2a9e8b44",
        "00000000-0000-0000-0000-000000000000",
    };
    for (size_t i = 0; i < COUNT(keys); i++) {
        expect_error(rig_submit(keyed_sale("A104", keys[i])), BAD_KEY);
    }
    rig_wait(MINUTE);
    assert_int_equal(rig_counters()->live, 0);
    assert_int_equal(net_sent_in_all(), 0);
}
