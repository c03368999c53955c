// Proof that nothing was sent: from the transport, and after a restart from the journal.
#include "rig.h"

static uint32_t sale_park(void) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    expect_reason(id, QUEUED, OFFLINE);
    return id;
}

STORY(bare_intent_record_means_may_have_been_sent) {
    uint32_t id = rig_pay("A104");
    rig_reboot(SECOND);
    net_everything(OFFLINE);
    expect_state(id, UNKNOWN);
    rig_cancel(id);
    rig_wait(10 * MINUTE);
    expect_state(id, UNKNOWN);
}

STORY(parked_intent_is_still_queued_after_a_power_cut) {
    uint32_t id = sale_park();
    rig_reboot(SECOND);
    expect_state(id, QUEUED);
    rig_cancel(id);
    assert_true(rig_settle(id) < MINUTE);
    expect_failed(id, CANCELLED);
}

STORY(offline_retries_write_nothing_after_the_parking) {
    sale_park();
    uint32_t writes = store_writes();
    size_t tries = net.count;
    rig_wait(4 * MINUTE);
    assert_true(net.count > tries + 3);
    assert_int_equal(store_writes(), writes);
}

STORY(unparking_is_durable_before_the_first_byte) {
    uint32_t id = sale_park();
    net_heal();
    rig_wait_for(TILLONCE_SEND, 1);
    rig_reboot(SECOND);
    net_everything(OFFLINE);
    rig_cancel(id);
    rig_wait(10 * MINUTE);
    expect_state(id, UNKNOWN);
    net_heal();
    expect_paid_once(id);
}

STORY(unparking_waits_for_the_connection) {
    uint32_t id = sale_park();
    net_everything((fate){.connect_ms = 5 * SECOND});
    tillonce_core_network_is_back(rig_core());
    rig_wait(SECOND);
    assert_int_equal(net.open, 1);
    rig_reboot(SECOND);
    expect_state(id, QUEUED);
}

STORY(torn_tail_voids_the_proof_for_good) {
    uint32_t id = sale_park();
    store_tear_next_write();
    net_heal();
    rig_wait(MINUTE);
    rig_reboot(SECOND);
    assert_int_equal(rig_counters()->torn_tails, 1);
    expect_state(id, UNKNOWN);
    net_everything(OFFLINE);
    rig_pay("A105");
    rig_reboot(SECOND);
    expect_state(id, UNKNOWN);
}

// The copy says "parked", but the original went on to send the sale.
static uint32_t sale_park_in_a_stale_copy(void) {
    uint32_t id = sale_park();
    store_back_up();
    net_heal();
    rig_settle(id);
    rig_restart(SECOND);
    store_restore();
    return id;
}

STORY(restored_store_voids_the_proof_for_good) {
    uint32_t id = sale_park_in_a_stale_copy();
    store.port.restored = true;
    net_everything(OFFLINE);
    rig_wait(SECOND);
    expect_state(id, UNKNOWN);
    rig_reboot(SECOND);
    store.port.restored = false;
    rig_cancel(id);
    rig_wait(10 * MINUTE);
    expect_state(id, UNKNOWN);
    net_heal();
    expect_paid_once(id);
}

STORY(reloaded_intent_is_closed_before_a_cancel_fails_it) {
    uint32_t id = sale_park_in_a_stale_copy();
    rig_cancel(id);
    expect_paid_once(id);
}

STORY(reloaded_intent_is_closed_before_its_deadline_fails_it) {
    uint32_t id = sale_park_in_a_stale_copy();
    rig_restart(10 * MINUTE);
    expect_paid_once(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

static uint32_t witness_is_missing(void *context, uint64_t position, uint32_t next_id) {
    (void)context;
    (void)position;
    return next_id;
}

STORY(unwitnessed_sale_is_not_failed_by_an_offline_cancel) {
    store.port.ask_witness = witness_is_missing;
    uint32_t id = sale_park_in_a_stale_copy();
    net_everything(OFFLINE);
    rig_wait(SECOND);
    rig_cancel(id);
    expect_state(id, UNKNOWN);
    rig_wait(10 * MINUTE);
    expect_state(id, UNKNOWN);
    net_heal();
    expect_paid_once(id);
}

STORY(unwitnessed_sale_is_not_failed_by_its_deadline) {
    store.port.ask_witness = witness_is_missing;
    uint32_t id = sale_park_in_a_stale_copy();
    net_everything(OFFLINE);
    rig_wait(10 * MINUTE);
    expect_state(id, UNKNOWN);
    net_heal();
    expect_paid_once(id);
}

STORY(unwitnessed_sale_still_asks_for_credentials_once_it_is_in_doubt) {
    store.port.ask_witness = witness_is_missing;
    uint32_t id = sale_park_in_a_stale_copy();
    net_everything(INTERCEPTED(401, "{}"));
    rig_wait(SECOND);
    expect_reason(id, QUEUED, CREDENTIALS);
    rig_cancel(id);
    expect_reason(id, UNKNOWN, CREDENTIALS);
}

STORY(unwitnessed_sale_is_looked_up_before_it_is_sent) {
    store.port.ask_witness = witness_is_missing;
    expect_paid_once(sale_park_in_a_stale_copy());
    assert_int_equal(net_sent(TILLONCE_SEND), 1);
}

STORY(reboot_does_not_cost_a_sale_where_nothing_can_be_asked_or_replayed) {
    store.port.ask_witness = witness_is_missing;
    rig.profile.lookup.path = NULL;
    rig.profile.close.path = NULL;
    rig.profile.atomic_with_lookup = false;
    rig.vouches_wall = true;
    uint32_t id = sale_park();
    rig_reboot(SECOND);
    expect_state(id, QUEUED);
    net_heal();
    expect_paid_once(id);
}

STORY(sale_made_after_the_reboot_is_witnessed) {
    store.port.ask_witness = witness_is_missing;
    rig_settle(rig_pay("A103"));
    rig_reboot(SECOND);
    uint32_t id = sale_park();
    rig_cancel(id);
    expect_reason(id, FAILED, CANCELLED);
}

static uint32_t vouches;

static void vouch_count(void *context) {
    (void)context;
    vouches++;
}

STORY(port_is_asked_to_vouch_only_while_there_is_proof_to_keep) {
    store.port.vouch = vouch_count;
    rig_settle(rig_pay("A103"));
    assert_int_equal(vouches, 0);
    sale_park();
    assert_true(vouches > 0);
}

// The close comes within the retention of the send that the store knows, but not of the hidden one.
STORY(closed_key_does_not_fail_an_old_unwitnessed_sale) {
    store.port.ask_witness = witness_is_missing;
    rig.vouches_wall = true;
    server.retention_s = 3600;
    tillonce_forward_limits limits = {
        .count = 5, .age_ms = 2 * HOUR, .amount = 5000, .total = 5000};
    tillonce_operation sale = rig_sale("A104");
    expect_ok(tillonce_core_forward(rig_core(), rig_time(), &sale, &limits, &rig.intent));
    uint32_t id = rig.intent.id;
    store_back_up();
    expect_paid_once(id);
    store_restore();
    rig_reboot(90 * MINUTE);
    net_once(TILLONCE_SEND, LOSE_REQUEST);
    rig_wait_for(TILLONCE_SEND, 2);
    rig_cancel(id);
    rig_settle(id);
    expect_reason(id, REVIEW, KEY_FORGOTTEN);
    assert_int_equal(server.charges, 1);
}

// Before the rollback it was paid. The server then forgot the key, and a late close made it anew.
STORY(key_that_is_found_closed_does_not_fail_an_old_unwitnessed_sale) {
    store.port.ask_witness = witness_is_missing;
    rig.vouches_wall = true;
    uint32_t id = rig_store_sale("A104");
    store_back_up();
    expect_paid_once(id);
    store_restore();
    rig_reboot(70 * HOUR);
    net_queries(INTERCEPTED(200, "{\"key\":\"{key}\",\"state\":\"cancelled\"}"));
    rig_settle(id);
    expect_reason(id, REVIEW, KEY_FORGOTTEN);
}

// A close that the rollback hid is as old as the intent, and may be forgotten before a send lands.
STORY(closed_key_that_is_about_to_expire_does_not_fail_an_unwitnessed_sale) {
    store.port.ask_witness = witness_is_missing;
    rig.vouches_wall = true;
    uint32_t id = rig_store_sale("A104");
    rig_reboot(29 * MINUTE);
    net_once(TILLONCE_LOOKUP, INTERCEPTED(404, "{\"key\":\"{key}\",\"state\":\"absent\"}"));
    net_once(TILLONCE_SEND, STRAGGLES(100 * SECOND));
    net_queries(INTERCEPTED(200, "{\"key\":\"{key}\",\"state\":\"cancelled\"}"));
    expect_review(id, KEY_FORGOTTEN);
    assert_int_equal(server.charges, 1);
}
