// What names an intent: its reference, its key and its endpoint.
#include "rig.h"

#include <stdio.h>

#define DECLINE "{\"error\":{\"code\":\"card_declined\"}}"

static uint32_t sale_finish(const char *ref) {
    uint32_t id = rig_pay(ref);
    rig_settle(id);
    rig_acknowledge(id);
    return id;
}

static tillonce_intent sale_decline(void) {
    server_refuses_with(402, DECLINE);
    uint32_t id = rig_pay("A104");
    expect_failed(id, DECLINED);
    server_charges_with(201, "{\"id\":\"pay_2\",\"status\":\"succeeded\"}");
    return *rig_get(id);
}

static tillonce_operation new_attempt(const tillonce_intent *failed) {
    tillonce_operation sale = rig_sale("A104");
    sale.replaces = failed->key;
    return sale;
}

STORY(intent_goes_to_no_other_url_account_or_profile) {
    for (unsigned changed = 0; changed < 3; changed++) {
        rig_case("change %u", changed);
        net_everything(OFFLINE);
        uint32_t id = rig_pay("A104");
        rig_wait(SECOND);
        rig_restart(0);
        net_heal();
        const char **names[] = {&rig.config.endpoint.url, &rig.config.endpoint.account,
                                &rig.profile.name};
        const char *own = *names[changed];
        *names[changed] = "another";
        rig_wait(MINUTE);
        assert_true(rig_get(id)->other_endpoint);
        assert_string_equal(rig_read(id, (tillonce_part)(TILLONCE_PART_URL + changed)), own);
        expect_error(rig_submit(rig_sale("A104")), CONFLICT);
        expect_error(tillonce_core_cancel(rig_core(), id), OTHER_ENDPOINT);
        assert_int_equal(net_sent_in_all(), 0);
        rig_restart(0);
        *names[changed] = own;
        expect_paid_once(id);
    }
}

STORY(moving_an_endpoint_is_explicit_and_recorded) {
    net_everything(OFFLINE);
    uint32_t id = rig_pay("A104");
    rig_wait(SECOND);
    rig_restart(0);
    const char *old_url = rig.config.endpoint.url;
    rig.config.endpoint.url = "https://new.example";
    uint32_t moved = 9;
    expect_ok(tillonce_core_move_endpoint(rig_core(), "https://unknown.example", &moved));
    assert_int_equal(moved, 0);
    expect_ok(tillonce_core_move_endpoint(rig_core(), rig.config.endpoint.url, &moved));
    assert_int_equal(moved, 0);
    expect_ok(tillonce_core_move_endpoint(rig_core(), old_url, &moved));
    assert_int_equal(moved, 1);
    rig_restart(0);
    assert_true(rig_get(id)->moved);
    assert_string_equal(rig_read(id, TILLONCE_PART_URL), "https://new.example");
    net_heal();
    expect_paid_once(id);
}

STORY(endpoint_of_a_dormant_intent_outlasts_compaction) {
    uint32_t id = rig_pay("A104");
    rig_restart(0);
    rig.config.endpoint.url = "https://new.example";
    expect_ok(tillonce_core_compact(rig_core()));
    rig_restart(0);
    assert_string_equal(rig_read(id, TILLONCE_PART_URL), "https://pay.example/v1");
}

STORY(retention_is_journalled_with_the_intent) {
    rig.config.settings.key_ttl_ms = 0;
    uint32_t id = rig_pay("A104");
    rig_restart(SECOND);
    rig.config.settings.key_ttl_ms = 24 * HOUR;
    expect_any_review(id);
    assert_int_equal(net_sent(TILLONCE_SEND), 0);
}

static bool entropy_stuck(void *context, uint8_t bytes[16]) {
    (void)context;
    memset(bytes, 0xFF, 16);
    return true;
}

STORY(without_real_entropy_no_key_is_made) {
    rig.has_entropy = false;
    expect_error(rig_submit(rig_sale("A104")), ENTROPY);
    static const tillonce_entropy stuck = {.fill = entropy_stuck};
    const tillonce_entropy *real = rig.config.entropy;
    rig.config.entropy = &stuck;
    expect_error(rig_submit(rig_sale("A104")), ENTROPY);
    rig_wait(MINUTE);
    assert_int_equal(net.count, 0);
    rig.config.entropy = real;
    rig.has_entropy = true;
    expect_paid_once(rig_pay("A104"));
}

STORY(same_reference_with_another_request_hands_back_the_existing_intent) {
    uint32_t id = rig_pay("A104");
    rig_pay("A100");
    tillonce_operation others[9];
    for (size_t i = 0; i < COUNT(others); i++) {
        others[i] = rig_sale("A104");
    }
    others[0].body = "{\"amount\":1251,\"currency\":\"SAR\"}";
    others[1].body = NULL;
    others[2].path = "/paymentz";
    others[3].method = TILLONCE_PUT;
    others[4].kind = TILLONCE_REFUND;
    others[5].amount = 1251;
    others[6].currency = "USD";
    others[7].parent_ref = "A100";
    others[8].body = SALE_BODY " ";
    for (size_t i = 0; i < COUNT(others); i++) {
        expect_error(rig_submit(others[i]), CONFLICT);
        assert_int_equal(rig.intent.id, id);
    }
    expect_paid_once(id);
    assert_int_equal(server.charges, 2);
}

STORY(references_differ_by_any_byte) {
    const char *refs[] = {"A104", "a104", "A10", "A1040", "A 104", "\xD9\xA1\xD9\xA0\xD9\xA4"};
    for (size_t i = 0; i < COUNT(refs); i++) {
        expect_paid_once(rig_pay(refs[i]));
        assert_string_equal(rig.intent.ref, refs[i]);
    }
    assert_int_equal(server.charges, COUNT(refs));
}

STORY(repeat_after_the_acknowledgement_is_an_error) {
    uint32_t id = sale_finish("A104");
    for (unsigned round = 0; round < 3; round++) {
        expect_error(rig_submit(rig_sale("A104")), ACKNOWLEDGED);
        assert_int_equal(rig.intent.id, id);
        expect_ok(tillonce_core_compact(rig_core()));
        rig_reboot(SECOND);
    }
    rig_wait(MINUTE);
    assert_int_equal(server.charges, 1);
}

STORY(store_without_a_filter_finds_references_all_the_same) {
    rig.config.limits.filter_bytes = 0;
    sale_finish("A104");
    expect_ok(tillonce_core_compact(rig_core()));
    expect_error(rig_submit(rig_sale("A104")), ACKNOWLEDGED);
}

STORY(references_do_not_expire) {
    rig.vouches_wall = true;
    sale_finish("A104");
    for (unsigned week = 0; week < 60; week++) {
        rig_reboot(7 * 24 * HOUR);
        expect_error(rig_submit(rig_sale("A104")), ACKNOWLEDGED);
    }
    assert_int_equal(server.charges, 1);
}

STORY(generator_that_repeats_itself_is_refused) {
    for (unsigned variant = 0; variant < 4; variant++) {
        rig_case("variant %u", variant);
        rig.config.limits.filter_bytes = variant == 3 ? 0 : 640;
        rig_core();
        uint64_t seed = rig.seed;
        uint32_t id = rig_pay("A104");
        rig_settle(id);
        if (variant >= 1) {
            rig_acknowledge(id);
        }
        if (variant >= 2) {
            expect_ok(tillonce_core_compact(rig_core()));
            rig_reboot(HOUR);
            rig_core();
        }
        rig.seed = seed;
        expect_error(rig_submit(rig_sale("A105")), ENTROPY);
        expect_paid_once(rig_pay("A105"));
        assert_int_equal(server.charges, 2);
    }
}

STORY(new_key_takes_an_explicit_call) {
    tillonce_intent failed = sale_decline();
    assert_int_equal(rig_pay("A104"), failed.id);
    expect_failed(failed.id, DECLINED);
    expect_paid_once(rig_accept(new_attempt(&failed)));
    assert_string_not_equal(rig.intent.key, failed.key);
    assert_int_equal(net_sent(TILLONCE_SEND), 2);
}

STORY(new_key_comes_only_after_failed) {
    tillonce_intent first = *rig_get(rig_pay("A104"));
    expect_error(rig_submit(new_attempt(&first)), NOT_FAILED);
    rig_settle(first.id);
    expect_error(rig_submit(new_attempt(&first)), NOT_FAILED);
    rig_acknowledge(first.id);
    expect_error(rig_submit(new_attempt(&first)), NOT_FAILED);
    first.key[0] ^= 1;
    expect_error(rig_submit(new_attempt(&first)), NOT_FOUND);
    rig_wait(MINUTE);
    assert_int_equal(server.charges, 1);
}

STORY(double_tap_on_a_new_attempt_joins_it) {
    tillonce_intent failed = sale_decline();
    rig_acknowledge(failed.id);
    uint32_t id = rig_accept(new_attempt(&failed));
    assert_int_equal(rig_accept(new_attempt(&failed)), id);
    expect_paid_once(id);
    assert_int_equal(rig_accept(new_attempt(&failed)), id);
    assert_int_equal(server.charges, 1);
}

STORY(late_acknowledgement_of_an_old_attempt_leaves_the_new_one) {
    tillonce_intent failed = sale_decline();
    uint32_t id = rig_accept(new_attempt(&failed));
    rig_settle(id);
    expect_ok(tillonce_core_find(rig_core(), "A104", failed.key, &rig.intent));
    rig_acknowledge(rig.intent.id);
    rig_acknowledge(failed.id);
    expect_ok(tillonce_core_find(rig_core(), "A104", NULL, &rig.intent));
    assert_int_equal(rig.intent.id, id);
    assert_false(rig.intent.acknowledged);
}

static void history_note(void *context) {
    uint32_t *ids = context;
    ids[++ids[0]] = rig.intent.id;
}

STORY(history_shows_acknowledged_intents_oldest_first_with_their_evidence) {
    uint32_t finished[5];
    for (unsigned i = 0; i < COUNT(finished); i++) {
        finished[i] = sale_finish((char[]){(char)('a' + i), '\0'});
        rig_pay((char[]){(char)('A' + i), '\0'});
    }
    expect_ok(tillonce_core_compact(rig_core()));
    uint32_t scratch[64];
    for (size_t room = 2; room <= COUNT(scratch); room *= 2) {
        uint32_t seen[16] = {0};
        expect_ok(
            tillonce_core_history(rig_core(), scratch, room, &rig.intent, history_note, seen));
        assert_int_equal(seen[0], COUNT(finished));
        assert_memory_equal(seen + 1, finished, sizeof finished);
    }
    expect_error(tillonce_core_history(rig_core(), scratch, 1, &rig.intent, NULL, NULL), MEMORY);
    assert_int_equal(rig_get(finished[0])->http_status, 201);
    assert_string_not_equal(rig.intent.provider_id, "");
    assert_string_equal(rig_read(finished[0], TILLONCE_PART_BODY), "");
}

static void history_count(void *context) {
    ++*(uint32_t *)context;
}

STORY(store_says_how_far_back_it_knows_and_refuses_a_longer_total) {
    rig.vouches_wall = true;
    uint32_t scratch[512];
    uint32_t horizon;
    uint32_t dates[500];
    rig_pay("stays open");
    for (uint32_t i = 0; i < COUNT(dates); i++) {
        char ref[16];
        snprintf(ref, sizeof ref, "T1/%u", (unsigned)i);
        dates[i] = rig_get(sale_finish(ref))->created_at;
        rig_wait(MINUTE);
        if (i == 300) {
            expect_ok(tillonce_core_horizon(rig_core(), scratch, 512, &rig.intent, &horizon));
            assert_int_equal(horizon, 0);
        }
    }
    uint32_t oldest = COUNT(dates) - rig_counters()->refs_remembered;
    expect_ok(tillonce_core_horizon(rig_core(), scratch, 512, &rig.intent, &horizon));
    assert_int_equal(horizon, dates[oldest] + 1);

    uint32_t seen = 0;
    expect_error(tillonce_core_history_since(rig_core(), dates[oldest - 1], scratch, 512,
                                             &rig.intent, history_count, &seen),
                 INCOMPLETE);
    assert_int_equal(seen, 0);
    expect_ok(tillonce_core_history_since(rig_core(), dates[450], scratch, 512, &rig.intent,
                                          history_count, &seen));
    assert_int_equal(seen, 50);
}
