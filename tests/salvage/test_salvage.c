// Salvage from one storage into another, judged by the charges of a second tap on every sale.
#include "../../sdk/core/journal/checksum.h"
#include "../../sdk/core/ledger/records.h"
#include "bench.h"
#include "spoil.h"
#include "unit.h"

#include <string.h>

#define FINISHED 6
#define UNANSWERED (FINISHED + 7)

static const medium_shape *const shapes[] = {&bench_flash, &bench_two_sectors, &bench_wide_units,
                                             &bench_file};
#define SHAPES 4

static uint32_t ref_find(const bench *rig, uint32_t number) {
    shop_sale sale;
    shop_describe(number, &sale);
    uint32_t at = bench_find(rig->source, sale.ref);
    assert_int_not_equal(at, 0);
    return at;
}

static void spoil(bench *rig) {
    rig->source->bytes[ref_find(rig, UNANSWERED)] ^= 1;
}

static tillonce_intent sale_find(bench *rig, uint32_t number) {
    shop_sale sale;
    shop_describe(number, &sale);
    tillonce_intent intent;
    assert_int_equal(tillonce_core_find(rig->till->core, sale.ref, NULL, &intent), TILLONCE_OK);
    assert_int_equal(intent.amount, sale.operation.amount);
    assert_string_equal(intent.currency, "EUR");
    assert_string_equal(intent.tag, sale.operation.tag ? sale.operation.tag : "");
    if (rig->till->served[number].key[0]) {
        assert_string_equal(intent.key, rig->till->served[number].key);
    }
    return intent;
}

static void part_expect(bench *rig, uint32_t number, tillonce_part part, const char *expected) {
    const char *text;
    size_t size;
    uint32_t id = sale_find(rig, number).id;
    assert_int_equal(tillonce_core_read(rig->till->core, id, part, &text, &size), TILLONCE_OK);
    assert_int_equal(size, strlen(expected));
    assert_true(size == 0 || memcmp(text, expected, size) == 0);
}

// Every sale is in the target, finished or in review, and nothing more is charged.
static void target_expect_whole(bench *rig, bool with_secrets) {
    assert_int_equal(bench_harm(rig, rig->target), 0);
    for (uint32_t number = 1; number <= rig->till->sales; number++) {
        shop_sale sale;
        shop_describe(number, &sale);
        tillonce_intent intent = sale_find(rig, number);
        assert_int_equal(intent.acknowledged, number <= rig->finished);
        if (!intent.acknowledged) {
            assert_int_equal(intent.state, TILLONCE_REVIEW);
            assert_int_equal(intent.reason, TILLONCE_REASON_SALVAGED);
            part_expect(rig, number, TILLONCE_PART_BODY, with_secrets ? sale.body : "");
            part_expect(rig, number, TILLONCE_PART_URL, "https://pay.example");
        }
        if (number == rig->finished + 1) {
            part_expect(rig, number, TILLONCE_PART_RESPONSE, with_secrets ? sale.answer : "");
            part_expect(rig, number, TILLONCE_PART_NOTE, "the old store had it as succeeded");
            assert_int_equal(strncmp(intent.provider_id, "pay_", 4), 0);
        }
        assert_int_equal(intent.fulfilment_begun, number == rig->finished + 2);
    }
}

static void trade_expect(bench *rig) {
    shop *till = rig->till;
    uint32_t id = sale_find(rig, UNANSWERED).id;
    assert_int_equal(tillonce_core_resolve(till->core, &till->now, id, TILLONCE_SUCCEEDED, "ok"),
                     TILLONCE_OK);
    assert_int_equal(tillonce_core_acknowledge(till->core, id, TILLONCE_SYNC), TILLONCE_OK);
    for (int i = 0; i < 3; i++) {
        tillonce_intent intent;
        assert_int_equal(shop_sell(till, SHOP_PAID, true, &intent), TILLONCE_OK);
        assert_int_equal(intent.state, TILLONCE_SUCCEEDED);
        assert_int_equal(shop_charges(till, till->sales), 1);
    }
    assert_int_equal(tillonce_core_compact(till->core), TILLONCE_OK);
    assert_int_equal(bench_harm(rig, rig->target), 0);
    tillonce_check_report report;
    assert_int_equal(tillonce_core_check(till->core, &report), TILLONCE_OK);
    assert_int_equal(report.unacknowledged, SHOP_LEFT - 1);
}

static void test_the_till_trades_again(void **state) {
    (void)state;
    for (unsigned i = 0; i < 4 * SHAPES; i++) {
        bench rig;
        bench_begin(&rig, shapes[i % SHAPES], i / SHAPES % 2 ? bench_seal(0) : NULL, FINISHED);
        rig.batch = i < 2 * SHAPES ? 64 : 1;
        spoil(&rig);
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        tillonce_salvage_report expected = {.cause = TILLONCE_ERR_DAMAGED,
                                            .review = SHOP_LEFT,
                                            .remembered = FINISHED,
                                            .mended = 1};
        assert_in_range(rig.report.percent_full, 25, 99);
        expected.percent_full = rig.report.percent_full;
        assert_memory_equal(&rig.report, &expected, sizeof expected);
        target_expect_whole(&rig, true);
        trade_expect(&rig);
        bench_end(&rig);
    }
}

static void test_the_target_may_have_another_geometry(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_file, NULL, FINISHED);
    medium_free(rig.target);
    rig.target = medium_new(&medium_nor_256k, 3);
    rig.config.target = &rig.target->storage;
    spoil(&rig);
    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    target_expect_whole(&rig, true);
    bench_end(&rig);
}

static void test_every_header_is_wiped(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * SHAPES; i++) {
        bench rig;
        bench_begin(&rig, shapes[i % SHAPES], i < SHAPES ? NULL : bench_seal(0), FINISHED);
        for (uint32_t at = 0; at < rig.source->size; at += rig.source->storage.block_size) {
            memset(rig.source->bytes + at, rig.source->shape.blank, 20);
        }
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        assert_int_equal(rig.report.cause, TILLONCE_ERR_FOREIGN);
        assert_int_not_equal(rig.report.unreadable_bytes, 0);
        target_expect_whole(&rig, true);
        bench_end(&rig);
    }
}

static void test_an_intent_that_fails_its_check_still_stops_a_repeat(void **state) {
    (void)state;
    for (int unreadable = 0; unreadable < 2; unreadable++) {
        bench rig;
        bench_begin(&rig, &bench_flash, NULL, FINISHED);
        uint32_t at = bench_find(rig.source, "BODY-13;");
        if (unreadable) {
            medium_spoil(rig.source, at);
        } else {
            memcpy(rig.source->bytes + at, "ruin", 4);
        }
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        assert_int_equal(rig.report.review, SHOP_LEFT);
        assert_int_equal(rig.report.doubtful, 1);
        assert_int_equal(rig.report.secrets_lost, 1);
        assert_int_equal(bench_harm(&rig, rig.target), 0);
        assert_int_equal(sale_find(&rig, UNANSWERED).reason, TILLONCE_REASON_SALVAGED);
        part_expect(&rig, UNANSWERED, TILLONCE_PART_BODY, "");
        bench_end(&rig);
    }
}

static void test_a_garbled_reference_can_still_be_named(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_flash, NULL, FINISHED);
    memcpy(rig.source->bytes + ref_find(&rig, UNANSWERED), "\xFE\0", 2);
    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    assert_int_equal(rig.report.doubtful, 1);
    // The true reference is gone, and this shows that bench_harm() can tell.
    assert_int_equal(bench_harm(&rig, rig.target), 1);
    tillonce_intent intent;
    assert_int_equal(tillonce_core_find(rig.till->core, "?\?/caf?\?/13", NULL, &intent),
                     TILLONCE_OK);
    assert_string_equal(intent.key, rig.till->served[UNANSWERED].key);
    bench_end(&rig);
}

static void test_what_is_gone_is_reported(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_flash, NULL, FINISHED);
    memset(rig.source->bytes + ref_find(&rig, UNANSWERED) - 48, 0, 64);
    memset(rig.source->bytes + ref_find(&rig, FINISHED + 1) - 48, 0, 64);
    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    assert_int_equal(rig.report.missing, 2);
    assert_int_equal(rig.report.nameless, 1);
    assert_true(rig.report.unreadable_bytes >= 128);
    assert_int_equal(shop_open(rig.till, rig.config.target, NULL, false), TILLONCE_OK);
    tillonce_intent intent;
    assert_int_equal(tillonce_core_find(rig.till->core, "lost/7", NULL, &intent), TILLONCE_OK);
    assert_int_equal(intent.state, TILLONCE_REVIEW);
    assert_string_equal(intent.provider_id, "pay_7");
    bench_end(&rig);
}

static void refusal_expect(bench *rig, tillonce_error error) {
    medium_counters before = rig->target->counters;
    assert_int_equal(bench_salvage(rig), error);
    assert_int_equal(rig->target->counters.programs, before.programs);
    assert_int_equal(rig->target->counters.erases, before.erases);
}

static void test_refusals_write_nothing(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_flash, NULL, FINISHED);
    refusal_expect(&rig, TILLONCE_ERR_SOUND);
    spoil(&rig);

    rig.source->reads_fail = true;
    refusal_expect(&rig, TILLONCE_ERR_STORAGE);
    rig.source->reads_fail = false;
    rig.source->storage.block_count--;
    refusal_expect(&rig, TILLONCE_ERR_GEOMETRY);
    rig.source->storage.block_count++;
    rig.batch = 0;
    refusal_expect(&rig, TILLONCE_ERR_MEMORY);
    rig.batch = 1;
    tillonce_salvage_config sound = rig.config;
    spoil_room(rig.config);
    refusal_expect(&rig, TILLONCE_ERR_CONFIG);
    rig.config = sound;

    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    refusal_expect(&rig, TILLONCE_ERR_CONFIG);
    bench_blank_target(&rig);
    memset(rig.source->bytes, 'x', rig.source->size);
    refusal_expect(&rig, TILLONCE_ERR_FOREIGN);
    bench_end(&rig);
}

static void test_a_lost_key_must_be_declared(void **state) {
    (void)state;
    if (!bench_seal(0)) {
        skip();
    }
    for (unsigned i = 0; i < 4; i++) {
        bench rig;
        bench_begin(&rig, &bench_flash, bench_seal(0), FINISHED);
        rig.config.key_is_lost = true;
        refusal_expect(&rig, TILLONCE_ERR_SOUND);
        for (uint32_t at = 0; i >= 2 && at < rig.source->size; at += 4096) {
            memset(rig.source->bytes + at, 0xFF, 20);
        }
        rig.config.key_is_lost = false;
        rig.config.seal = i % 2 ? bench_seal(1) : NULL;
        refusal_expect(&rig, i % 2 ? TILLONCE_ERR_WRONG_KEY : TILLONCE_ERR_SEALED);
        rig.config.key_is_lost = true;
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        assert_int_equal(rig.report.secrets_lost, SHOP_LEFT + 6);
        target_expect_whole(&rig, false);
        trade_expect(&rig);
        bench_end(&rig);
    }
}

static void test_a_full_review_list(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_flash, NULL, FINISHED);
    rig.config.limits.intents = SHOP_LEFT;
    rig.till->config.limits.intents = SHOP_LEFT;
    spoil(&rig);
    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    target_expect_whole(&rig, true);

    bench_blank_target(&rig);
    rig.config.limits.intents--;
    assert_int_equal(bench_salvage(&rig), TILLONCE_ERR_FULL);
    assert_int_equal(shop_open(rig.till, rig.config.target, NULL, false), TILLONCE_ERR_DAMAGED);
    bench_end(&rig);
}

static void test_a_small_target_gives_up_bodies_before_intents(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &(medium_shape){"roomy", 4096, 16, 8, 0xFF, false, false}, NULL, FINISHED);
    char body[400] = "{\"sale\":100}";
    memset(body + strlen(body), ' ', 380);
    char ref[] = "big a";
    tillonce_operation big = {.ref = ref, .path = "/payments", .body = body};
    for (; ref[4] < 'e'; ref[4]++) {
        tillonce_intent intent;
        assert_int_equal(
            tillonce_core_submit(rig.till->core, &rig.till->now, &big, TILLONCE_SYNC, &intent),
            TILLONCE_OK);
    }
    medium_free(rig.target);
    rig.target = medium_new(&(medium_shape){"small", 4096, 5, 8, 0xFF, false, false}, 3);
    rig.config.target = &rig.target->storage;
    spoil(&rig);
    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    assert_int_equal(rig.report.review, SHOP_LEFT + 4);
    assert_int_equal(rig.report.secrets_dropped, SHOP_LEFT + 4 + 6);
    target_expect_whole(&rig, false);
    bench_end(&rig);
}

// The newest intent completes the target, by another path when it is acknowledged.
static void test_a_power_cut_leaves_no_half_store(void **state) {
    (void)state;
    for (unsigned i = 0; i < 2 * SHAPES; i++) {
        bench rig;
        bench_begin(&rig, shapes[i % SHAPES], NULL, FINISHED);
        tillonce_intent intent;
        if (i >= SHAPES) {
            assert_int_equal(shop_sell(rig.till, SHOP_DECLINED, true, &intent), TILLONCE_OK);
        }
        rig.config.known_damaged = true;
        rig.config.limits.write_bytes = rig.source->shape.unit < 8 ? 8 : rig.source->shape.unit;
        uint32_t cuts = 0;
        for (bool cut = true; cut; cuts++) {
            bench_blank_target(&rig);
            medium_plan(rig.target, MEDIUM_CUT, cuts);
            cut = bench_salvage(&rig) != TILLONCE_OK;
            medium_reboot(rig.target);
            if (shop_open(rig.till, rig.config.target, NULL, false) != TILLONCE_OK) {
                assert_true(cut);
                assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
            }
            assert_int_equal(bench_harm(&rig, rig.target), 0);
            assert_int_equal(tillonce_core_counters(rig.till->core)->live, SHOP_LEFT);
            assert_int_equal(tillonce_core_counters(rig.till->core)->submitted, 0);
        }
        assert_true(cuts > 8);
        bench_end(&rig);
    }
}

static void test_a_newer_store_is_refused_even_when_damaged(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_flash, NULL, FINISHED);
    uint8_t *bytes = rig.source->bytes + bench_find(rig.source, TLO_MAGIC) / 4096 * 4096;
    tlo_record header;
    assert_true(tlo_record_decode(&header, bytes, bytes[1] + TLO_FRAME_BYTES));
    header.value[TLO_VERSION]++;
    tlo_record_encode_head(&header, bytes);
    tlo_put32(bytes + header.size - 4, tlo_crc32(rig.config.source, 0, bytes, header.size - 4));
    refusal_expect(&rig, TILLONCE_ERR_NEWER);
    bytes[0] = 0;
    refusal_expect(&rig, TILLONCE_ERR_NEWER);
    bench_end(&rig);
}

// No writer gives a status a third text, and a mount allows it only the room of a provider's id.
static void test_a_made_up_status_does_not_stop_the_salvage(void **state) {
    (void)state;
    bench rig;
    bench_begin(&rig, &bench_flash, NULL, FINISHED);
    // It takes the place of an intent, which is long enough.
    uint8_t *bytes = rig.source->bytes + ref_find(&rig, UNANSWERED) - TLO_KEY_BYTES - 1;
    while (*bytes != TLO_INTENT) {
        bytes--;
    }
    uint32_t covered = bytes[1] + 4U;
    uint32_t salt = tlo_get32(bytes + covered) ^ tlo_crc32(rig.config.source, 0, bytes, covered);
    tlo_record status = {
        .type = TLO_STATUS, .value = {[TLO_ID] = 1}, .name.size = TILLONCE_PROVIDER_ID_MAX + 1};
    tlo_record_encode_head(&status, bytes);
    assert_true(status.size <= covered + 4);
    status.secret.size = covered + 4 - status.size;
    tlo_record_encode_head(&status, bytes);
    tlo_put32(bytes + covered, salt ^ tlo_crc32(rig.config.source, 0, bytes, covered));
    assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
    assert_true(rig.report.unreadable_bytes > 0);
    bench_end(&rig);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_till_trades_again),
        cmocka_unit_test(test_the_target_may_have_another_geometry),
        cmocka_unit_test(test_every_header_is_wiped),
        cmocka_unit_test(test_an_intent_that_fails_its_check_still_stops_a_repeat),
        cmocka_unit_test(test_a_garbled_reference_can_still_be_named),
        cmocka_unit_test(test_what_is_gone_is_reported),
        cmocka_unit_test(test_refusals_write_nothing),
        cmocka_unit_test(test_a_lost_key_must_be_declared),
        cmocka_unit_test(test_a_full_review_list),
        cmocka_unit_test(test_a_small_target_gives_up_bodies_before_intents),
        cmocka_unit_test(test_a_power_cut_leaves_no_half_store),
        cmocka_unit_test(test_a_newer_store_is_refused_even_when_damaged),
        cmocka_unit_test(test_a_made_up_status_does_not_stop_the_salvage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
