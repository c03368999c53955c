// The journal's rules in ordinary use. The till checks every state against the server's ledger.
#include "geometries.h"
#include "shift.h"
#include "unit.h"

#include <string.h>

enum {
    BODY = 200,
    SECOND = 1000,
};

static const char *const large_stores[] = {"64x4K-unit8", "2x128K-unit32-ecc"};

static till *opened(const medium_shape *shape) {
    till *counter = till_new(shape, 1);
    till_open(counter);
    return counter;
}

static sale *sell(till *counter, till_network network) {
    counter->network = network;
    sale *item = ledger_add(&counter->books, SALE_APPROVED, BODY);
    assert_int_equal(till_submit(counter, item, TILLONCE_SYNC), TILLONCE_OK);
    till_run(counter, 0);
    return item;
}

static void check_out(till *counter, int count) {
    for (int i = 0; i < count; i++) {
        sale *item = sell(counter, TILL_ONLINE);
        assert_int_equal(item->shown, TILLONCE_SUCCEEDED);
        till_finish(counter, item, TILLONCE_SYNC);
        till_idle(counter);
    }
}

static uint64_t changes_of(const till *counter) {
    const medium_counters *counters = &counter->store->counters;
    return counters->programs + counters->erases + counters->syncs;
}

static void a_full_store_refuses_only_new_intents(void **state) {
    (void)state;
    for (const geometry *each = geometries; each < geometries + GEOMETRY_COUNT; each++) {
        shift work = {.counter = opened(&each->shape)};
        till *counter = work.counter;
        check_out(counter, 60);
        shift_fill(&work);
        assert_int_equal(work.events[SHIFT_FULL_STORE], 1);
        till_reboot(counter);

        // The longest answers, and the longest notes on those that go to review.
        uint32_t live = tillonce_core_counters(counter->core)->live;
        sale *sales = counter->books.sales;
        for (sale *item = sales; item < sales + LEDGER_SALES; item++) {
            item->answer_padding = SALE_PADDING_MAX;
        }
        till_settle(counter);
        till_reboot(counter);
        for (sale *item = sales; item < sales + LEDGER_SALES; item++) {
            if (item->accepted && !item->acknowledged) {
                assert_true(tillonce_is_over(item->shown));
                till_finish(counter, item, TILLONCE_SYNC);
                live--;
            }
        }
        assert_int_equal(live, 0);
        check_out(counter, 1);
        till_free(counter);
    }
}

static void the_last_400_references_fit_in_256_kib(void **state) {
    (void)state;
    const medium_shape *shapes[] = {geometry_named(large_stores[0]),
                                    geometry_named(large_stores[1]), &medium_file_256k};
    for (size_t i = 0; i < sizeof shapes / sizeof(medium_shape *); i++) {
        shift work = {.counter = opened(shapes[i])};
        till *counter = work.counter;
        check_out(counter, 1200);
        uint32_t newest = counter->books.last_number;
        // Even a full store must not give them up.
        shift_fill(&work);
        uint32_t live = tillonce_core_counters(counter->core)->live;
        till_settle(counter);
        till_reboot(counter);
        assert_true(tillonce_core_counters(counter->core)->refs_remembered >= 400);
        for (uint32_t number = newest - 399 + live; number <= newest; number++) {
            char ref[TILLONCE_REF_MAX + 1];
            sale_ref(&(sale){.number = number}, ref);
            tillonce_intent intent;
            tillonce_operation again = {.ref = ref, .path = TILL_PATH};
            assert_int_equal(
                tillonce_core_submit(counter->core, &counter->now, &again, TILLONCE_SYNC, &intent),
                TILLONCE_ERR_ACKNOWLEDGED);
            assert_int_equal(intent.amount, sale_amount(&(sale){.number = number}));
            assert_int_equal(intent.state, TILLONCE_SUCCEEDED);
        }
        till_free(counter);
    }
}

static void no_checkout_waits_for_an_erase_if_idle_is_called(void **state) {
    (void)state;
    for (size_t i = 0; i < sizeof large_stores / sizeof *large_stores; i++) {
        till *counter = opened(geometry_named(large_stores[i]));
        const medium_counters *counters = &counter->store->counters;
        for (int unacknowledged = 0; unacknowledged < 20; unacknowledged++) {
            sell(counter, TILL_ONLINE);
        }
        for (int count = 1; count <= 1500; count++) {
            if (count % 97 == 0) {
                till_reboot(counter);
            }
            till_idle(counter);
            uint64_t erases = counters->erases;
            till_finish(counter, sell(counter, TILL_ONLINE), TILLONCE_SYNC);
            assert_int_equal(counters->erases, erases);
        }
        assert_true(counters->erases > counter->store->shape.sector_count);
        till_free(counter);
    }
}

static void wear_is_level_though_some_intents_stay(void **state) {
    (void)state;
    till *counter = opened(geometry_named("16x1K-unit4-zero"));
    sell(counter, TILL_ONLINE);
    sell(counter, TILL_ONLINE);
    check_out(counter, 1000);
    const uint32_t *erases = counter->store->sector_erases;
    assert_true(erases[0] > 20);
    for (uint32_t sector = 0; sector < counter->store->shape.sector_count; sector++) {
        assert_in_range(erases[sector], erases[0] - 1, erases[0] + 1);
    }
    till_free(counter);
}

static void a_checkout_takes_two_syncs_and_its_acknowledgement_may_ride(void **state) {
    (void)state;
    till *counter = opened(&medium_file_256k);
    const medium_counters *counters = &counter->store->counters;
    for (int count = 0; count < 300; count++) {
        till_idle(counter);
        uint64_t syncs = counters->syncs;
        sale *item = sell(counter, TILL_ONLINE);
        assert_int_equal(item->shown, TILLONCE_SUCCEEDED);
        assert_int_equal(counters->syncs - syncs, 2);
        // The till would also mark every fourth as fulfilled.
        item->acknowledge_tried = true;
        bool lazy = count % 2;
        till_finish(counter, item, lazy ? TILLONCE_LAZY : TILLONCE_SYNC);
        assert_int_equal(counters->syncs - syncs, lazy ? 2 : 3);
        item->acknowledged = true;
    }
    till_free(counter);
}

static void offline_retries_write_nothing_after_the_parking(void **state) {
    (void)state;
    const medium_shape *shapes[] = {&medium_nor_256k, &medium_file_256k};
    for (size_t i = 0; i < 2; i++) {
        till *counter = opened(shapes[i]);
        sale *item = sell(counter, TILL_OFFLINE);
        uint64_t changes = changes_of(counter);
        for (int minute = 0; minute < 4; minute++) {
            till_run(counter, 60 * SECOND);
            till_idle(counter);
        }
        assert_true(tillonce_core_counters(counter->core)->non_sends > 5);
        assert_int_equal(changes_of(counter), changes);

        // The parking is what lets it fail offline after a reboot.
        till_reboot(counter);
        till_run(counter, 0);
        till_cancel(counter, item);
        till_run(counter, 0);
        assert_int_equal(item->shown, TILLONCE_FAILED);
        till_free(counter);
    }
}

static void a_boot_loop_wears_nothing(void **state) {
    (void)state;
    for (const geometry *each = geometries; each < geometries + GEOMETRY_COUNT; each++) {
        till *counter = opened(&each->shape);
        sell(counter, TILL_ONLINE);
        uint64_t changes = 0;
        for (int boot = 0; boot < 10; boot++) {
            changes = boot == 2 ? changes_of(counter) : changes;
            till_reboot(counter);
            till_idle(counter);
        }
        assert_int_equal(changes_of(counter), changes);
        till_free(counter);
    }
}

static bool holds_body(const till *counter, const sale *item) {
    char body[BODY];
    sale_body(item, body);
    for (uint32_t at = 0; at + SALE_BODY_MIN <= counter->store->size; at++) {
        if (memcmp(counter->store->bytes + at, body, SALE_BODY_MIN) == 0) {
            return true;
        }
    }
    return false;
}

static void finished_bodies_are_gone_after_compaction(void **state) {
    (void)state;
    for (const geometry *each = geometries; each < geometries + GEOMETRY_COUNT; each++) {
        till *counter = opened(&each->shape);
        sale *finished = sell(counter, TILL_ONLINE);
        assert_true(holds_body(counter, finished));
        till_finish(counter, finished, TILLONCE_LAZY);
        sale *live = sell(counter, TILL_ONLINE);
        assert_int_equal(tillonce_core_compact(counter->core), TILLONCE_OK);
        till_reboot(counter);
        assert_false(holds_body(counter, finished));
        assert_true(holds_body(counter, live));
        till_repeat(counter, finished, 2);
        till_free(counter);
    }
}

static void idle_erases_a_retired_block_that_a_reboot_left(void **state) {
    (void)state;
    till *counter = opened(geometry_named("2x128K-unit32-ecc"));
    sale first = *sell(counter, TILL_ONLINE);
    till_finish(counter, &counter->books.sales[0], TILLONCE_SYNC);
    while (tillonce_core_counters(counter->core)->compactions == 0) {
        till_finish(counter, sell(counter, TILL_ONLINE), TILLONCE_SYNC);
    }
    till_reboot(counter);
    assert_true(holds_body(counter, &first));
    till_idle(counter);
    assert_false(holds_body(counter, &first));
    till_free(counter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_store_refuses_only_new_intents),
        cmocka_unit_test(the_last_400_references_fit_in_256_kib),
        cmocka_unit_test(no_checkout_waits_for_an_erase_if_idle_is_called),
        cmocka_unit_test(wear_is_level_though_some_intents_stay),
        cmocka_unit_test(a_checkout_takes_two_syncs_and_its_acknowledgement_may_ride),
        cmocka_unit_test(offline_retries_write_nothing_after_the_parking),
        cmocka_unit_test(a_boot_loop_wears_nothing),
        cmocka_unit_test(finished_bodies_are_gone_after_compaction),
        cmocka_unit_test(idle_erases_a_retired_block_that_a_reboot_left),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
