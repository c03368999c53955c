// Damages a store at every offset. If it still opens it is used as it is, and otherwise salvaged.
// Then every sale is tapped again. Usage: test_damage [VALUES_PER_BYTE [STRIDE]]
#include "bench.h"
#include "chance.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FINISHED 6

static uint32_t values_per_byte = 1;
static uint32_t stride = 23;

typedef struct tally {
    uint32_t changes;
    uint32_t salvaged;
    uint32_t harmful;   // a second charge or a false verdict followed
    uint32_t unwarned;  // and the report did not say that anything was unreadable
    uint32_t forgotten; // an unacknowledged sale is no longer listed
} tally;

static void outcome_count(bench *rig, tally *count) {
    tillonce_check_report report;
    rig->till->config.read_only = true;
    bool sound = shop_open(rig->till, rig->config.source, rig->config.seal, false) == TILLONCE_OK &&
                 tillonce_core_check(rig->till->core, &report) == TILLONCE_OK;
    rig->till->config.read_only = false;
    if (!sound) {
        bench_blank_target(rig);
        assert_int_equal(bench_salvage(rig), TILLONCE_OK);
    }
    bool harmful = bench_harm(rig, sound ? rig->source : rig->target) != 0;
    const tillonce_counters *counters = tillonce_core_counters(rig->till->core);
    count->changes++;
    count->salvaged += !sound;
    count->harmful += harmful;
    count->unwarned += harmful && (sound || rig->report.unreadable_bytes == 0);
    count->forgotten += counters->live - counters->submitted < SHOP_LEFT;
}

// Leaves a torn intent in the store, and a later sale under the same id.
static void power_cut_suffer(bench *rig) {
    tillonce_intent intent;
    medium_plan(rig->source, MEDIUM_CUT, 0);
    assert_int_equal(shop_sell(rig->till, SHOP_PAID, true, &intent), TILLONCE_ERR_IN_DOUBT);
    medium_reboot(rig->source);
    assert_int_equal(shop_open(rig->till, rig->config.source, rig->config.seal, false),
                     TILLONCE_OK);
    assert_int_equal(shop_sell(rig->till, SHOP_PAID, true, &intent), TILLONCE_OK);
}

// Each change sets `width` bytes to other values.
static void sweep(const medium_shape *shape, const tillonce_seal *seal, uint32_t width,
                  tally *count) {
    bench rig;
    bench_begin(&rig, shape, seal, FINISHED);
    if (shape == &bench_two_sectors || shape == &bench_file) {
        power_cut_suffer(&rig);
    }
    medium *clean = medium_new(shape, 0);
    medium_copy(clean, rig.source, 0);
    uint64_t chance = width;
    for (uint32_t at = 0; at + width <= clean->size; at += stride) {
        uint32_t first = chance_below(&chance, 255);
        for (uint32_t value = 0; value < values_per_byte; value++) {
            medium_copy(rig.source, clean, at);
            rig.source->bytes[at] ^= (uint8_t)(1 + (first + value * 37) % 255);
            for (uint32_t i = 1; i < width; i++) {
                rig.source->bytes[at + i] ^= (uint8_t)(1 + chance_below(&chance, 255));
            }
            outcome_count(&rig, count);
        }
    }
    medium_free(clean);
    bench_end(&rig);
}

static tally sweep_all(uint32_t width) {
    tally count = {0};
    sweep(&bench_flash, NULL, width, &count);
    sweep(&bench_flash, bench_seal(0), width, &count);
    sweep(&bench_two_sectors, NULL, width, &count);
    sweep(&bench_wide_units, NULL, width, &count);
    sweep(&bench_file, bench_seal(0), width, &count);
    printf("%u wrong: %u changes, %u salvaged, %u harmful, %u of those unwarned, %u lost a sale\n",
           width, count.changes, count.salvaged, count.harmful, count.unwarned, count.forgotten);
    assert_true(count.salvaged > 0);
    return count;
}

static void test_one_wrong_byte_does_no_harm(void **state) {
    (void)state;
    tally count = sweep_all(1);
    assert_int_equal(count.harmful, 0);
    assert_int_equal(count.forgotten, 0);
}

// These can destroy a reference, so the most that salvage can do is say so.
static void test_four_wrong_bytes_do_no_harm_unwarned(void **state) {
    (void)state;
    assert_int_equal(sweep_all(4).unwarned, 0);
}

// The ring has gone round many times, and the oldest references are forgotten.
static void test_an_old_store_remembers_the_same_after_salvage(void **state) {
    (void)state;
    for (uint32_t sales = 60; sales < 300; sales += 13) {
        bench rig;
        bench_begin(&rig, sales % 2 ? &bench_flash : &bench_two_sectors, NULL, sales);
        uint32_t promised = tillonce_core_counters(rig.till->core)->refs_remembered;
        uint32_t oldest = rig.till->sales - promised + 1;
        static tillonce_intent known[SHOP_SALES_MAX];
        for (uint32_t id = oldest; id <= sales; id++) {
            assert_int_equal(tillonce_core_get(rig.till->core, id, &known[id]), TILLONCE_OK);
        }
        rig.config.known_damaged = true;
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        assert_int_equal(rig.report.review, SHOP_LEFT);
        assert_int_equal(rig.report.missing + rig.report.unreadable_bytes, 0);
        assert_int_equal(shop_open(rig.till, rig.config.target, NULL, false), TILLONCE_OK);
        for (uint32_t id = oldest; id <= sales; id++) {
            tillonce_intent intent;
            assert_int_equal(tillonce_core_get(rig.till->core, id, &intent), TILLONCE_OK);
            assert_memory_equal(&intent, &known[id], sizeof intent);
        }
        bench_end(&rig);
    }
}

// Whatever is left, the till trades again, and no sale has a verdict that it did not have.
static void test_stretches_of_noise_and_blanks(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 1500 / stride; seed++) {
        uint64_t chance = seed;
        bench rig;
        bench_begin(&rig, seed % 2 ? &bench_flash : &bench_file, bench_seal(0), 20);
        uint32_t size = 1 + chance_below(&chance, 3000);
        uint32_t at = bench_find(rig.source, "T1/") + chance_below(&chance, 3000);
        for (; size > 0 && at < rig.source->size; size--) {
            rig.source->bytes[at++] =
                seed % 3 ? (uint8_t)chance_next(&chance) : rig.source->shape.blank;
        }
        rig.config.known_damaged = true;
        assert_int_equal(bench_salvage(&rig), TILLONCE_OK);
        assert_int_equal(shop_open(rig.till, rig.config.target, bench_seal(0), false), TILLONCE_OK);
        for (uint32_t number = 1; number <= rig.till->sales; number++) {
            shop_sale sale;
            shop_describe(number, &sale);
            tillonce_intent intent;
            if (tillonce_core_find(rig.till->core, sale.ref, NULL, &intent) == TILLONCE_OK &&
                intent.state != TILLONCE_REVIEW) {
                assert_true(intent.acknowledged);
                assert_int_equal(intent.state, shop_charges(rig.till, number) ? TILLONCE_SUCCEEDED
                                                                              : TILLONCE_FAILED);
            }
        }
        tillonce_intent intent;
        assert_int_equal(shop_sell(rig.till, SHOP_PAID, true, &intent), TILLONCE_OK);
        bench_end(&rig);
    }
}

int main(int argc, char **argv) {
    if (argc > 1) {
        values_per_byte = (uint32_t)strtoul(argv[1], NULL, 10);
        stride = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_wrong_byte_does_no_harm),
        cmocka_unit_test(test_four_wrong_bytes_do_no_harm_unwarned),
        cmocka_unit_test(test_an_old_store_remembers_the_same_after_salvage),
        cmocka_unit_test(test_stretches_of_noise_and_blanks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
