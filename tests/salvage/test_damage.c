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
    assert_int_equal(shop_sell(rig->till, SHOP_PAID, true, &intent), TILLONCE_ERR_STORAGE);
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

int main(int argc, char **argv) {
    if (argc > 1) {
        values_per_byte = (uint32_t)strtoul(argv[1], NULL, 10);
        stride = argc > 2 ? (uint32_t)strtoul(argv[2], NULL, 10) : 1;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_one_wrong_byte_does_no_harm),
        cmocka_unit_test(test_four_wrong_bytes_do_no_harm_unwarned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
