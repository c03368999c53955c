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
