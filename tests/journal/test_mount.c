// Stores that must not open, and storage that fails.
#include "till.h"
#include "unit.h"

#include <string.h>

#include <zlib.h>

static const medium_shape *const kinds[] = {&medium_nor_256k, &medium_file_256k};
#define KINDS 2

static sale *submit(till *counter, tillonce_error expected) {
    sale *item = ledger_add(&counter->books, SALE_APPROVED, 300);
    assert_int_equal(till_submit(counter, item, TILLONCE_SYNC), expected);
    return item;
}

// Its sales are paid and not acknowledged, and take more than one block.
static till *in_use(const medium_shape *shape) {
    till *counter = till_new(shape, 1);
    till_open(counter);
    for (int i = 0; i < TILL_INTENTS - 1; i++) {
        submit(counter, TILLONCE_OK);
        till_run(counter, 0);
    }
    assert_int_not_equal(counter->store->bytes[counter->store->storage.block_size + 2048],
                         shape->blank);
    return counter;
}

static void open_changes_nothing(till *counter, tillonce_error expected) {
    const medium_counters *counters = &counter->store->counters;
    uint64_t changes = counters->programs + counters->erases;
    assert_int_equal(till_try_open(counter), expected);
    assert_int_equal(counters->programs + counters->erases, changes);
}

static void foreign_data_is_left_alone_wherever_it_lies(void **state) {
    (void)state;
    for (int kind = 0; kind < KINDS; kind++) {
        for (uint32_t at = 0; at < 256 * 1024; at += 30 * 1024) {
            till *counter = till_new(kinds[kind], 1);
            memset(counter->store->bytes + at, 'x', 2048);
            open_changes_nothing(counter, TILLONCE_ERR_FOREIGN);
            till_free(counter);
        }
    }
}

static void blank_storage_is_formatted_only_on_request(void **state) {
    (void)state;
    till *counter = till_new(&medium_nor_256k, 1);
    counter->config.create = false;
    assert_int_not_equal(till_try_open(counter), TILLONCE_OK);
    assert_int_equal(counter->store->counters.programs + counter->store->counters.erases, 0);
    till_free(counter);
}

// The header's payload starts with a mask, the size of the magic, and the version.
static void raise_version(uint8_t *header) {
    uint32_t size = 4 + header[1];
    uint8_t *version = header + 4;
    while (*version++ > 0x7F) {
    }
    version++;
    assert_int_equal((*version)++, 2);
    uLong crc = crc32(0, header, size);
    for (uint32_t i = 0; i < 4; i++) {
        header[size + i] = (uint8_t)(crc >> 8 * i);
    }
}

static void a_newer_store_is_left_alone(void **state) {
    (void)state;
    for (uint32_t i = 0; i < 2 * KINDS; i++) {
        till *counter = in_use(kinds[i % KINDS]);
        raise_version(counter->store->bytes + i / KINDS * counter->store->storage.block_size);
        open_changes_nothing(counter, TILLONCE_ERR_NEWER);
        till_free(counter);
    }
}

static void a_store_of_another_geometry_is_left_alone(void **state) {
    (void)state;
    till *counter = in_use(&medium_nor_256k);
    tillonce_storage *storage = &counter->store->storage;
    storage->block_count--;
    open_changes_nothing(counter, TILLONCE_ERR_GEOMETRY);
    storage->block_count++;
    storage->unit *= 2;
    open_changes_nothing(counter, TILLONCE_ERR_GEOMETRY);
    till_free(counter);
}

static void damage_before_the_tail_is_reported_and_kept(void **state) {
    (void)state;
    for (int kind = 0; kind < KINDS; kind++) {
        till *counter = in_use(kinds[kind]);
        medium *store = counter->store;
        medium *sound = medium_new(kinds[kind], 0);
        medium_copy(sound, store, 0);
        uint32_t block = store->storage.block_size;
        // The start of each block in use, a stretch within each, and a whole older block.
        const uint32_t stretches[][2] = {
            {0, 512}, {block, 512}, {4096, 1024}, {block + 1024, 512}, {0, block}};
        for (size_t i = 0; i < 2 * sizeof stretches / sizeof *stretches; i++) {
            medium_copy(store, sound, 0);
            memset(store->bytes + stretches[i / 2][0], i % 2 ? 0xFF : 0x00, stretches[i / 2][1]);
            open_changes_nothing(counter, TILLONCE_ERR_DAMAGED);
        }
        medium_free(sound);
        till_free(counter);
    }
}

static void failing_reads_are_not_taken_for_blank_storage(void **state) {
    (void)state;
    till *counter = in_use(&medium_nor_256k);
    counter->store->reads_fail = true;
    open_changes_nothing(counter, TILLONCE_ERR_STORAGE);
    counter->store->reads_fail = false;
    till_open(counter);
    till_free(counter);
}

static void nothing_is_sent_after_a_failed_write_or_sync(void **state) {
    (void)state;
    // On a file: the record's write, the sync and the checkpoint's write.
    for (uint32_t i = 0; i < 3 * KINDS; i++) {
        till *counter = in_use(kinds[i % KINDS]);
        counter->faulty = true;
        medium_plan(counter->store, MEDIUM_ERROR, i / KINDS);
        bool synced = counter->store->shape.file && i / KINDS == 2;
        sale *item = ledger_add(&counter->books, SALE_APPROVED, 300);
        tillonce_error error = till_submit(counter, item, TILLONCE_SYNC);
        assert_true(synced ? error == TILLONCE_OK
                           : error == TILLONCE_ERR_STORAGE || error == TILLONCE_ERR_IN_DOUBT);
        uint32_t sleep_ms = 0;
        assert_int_equal(tillonce_core_step(counter->core, &counter->now, &sleep_ms),
                         TILLONCE_ERR_STORAGE);
        assert_null(counter->flights[0].exchange);
        assert_int_equal(tillonce_core_commit(counter->core), TILLONCE_ERR_STORAGE);

        till_open(counter);
        // A refused sale is forgotten, so that it fails the test if it comes back.
        till_settle(counter);
        assert_true(error == TILLONCE_ERR_STORAGE ? item->number == 0
                                                  : tillonce_is_over(item->shown));
        till_free(counter);
    }
}

// The offset of the last byte that is not blank.
static uint32_t last_written(const medium *store) {
    uint32_t at = store->size - 1;
    while (store->bytes[at] == store->shape.blank) {
        at--;
    }
    return at;
}

static void a_torn_tail_voids_the_proof_of_a_non_send(void **state) {
    (void)state;
    for (int i = 0; i < 2 * KINDS; i++) {
        bool torn = i / KINDS;
        till *counter = till_new(kinds[i % KINDS], 1);
        till_open(counter);
        counter->network = TILL_OFFLINE;
        sale *item = submit(counter, TILLONCE_OK);
        till_run(counter, 0);
        if (torn) {
            counter->store->bytes[last_written(counter->store) + 17] ^= 0x10;
        }
        counter->config.read_only = true;
        open_changes_nothing(counter, TILLONCE_OK);
        counter->config.read_only = false;

        // The second open finds no torn tail, and must still remember it.
        for (uint32_t opens = 0; opens < 2; opens++) {
            till_open(counter);
            assert_int_equal(tillonce_core_counters(counter->core)->torn_tails, torn && opens == 0);
            tillonce_intent intent;
            assert_int_equal(tillonce_core_get(counter->core, item->id, &intent), TILLONCE_OK);
            assert_int_equal(intent.state, torn ? TILLONCE_UNKNOWN : TILLONCE_QUEUED);
        }
        till_free(counter);
    }
}

static void two_weak_checkpoints_in_a_row_do_not_confirm_each_other(void **state) {
    (void)state;
    till *counter = in_use(&medium_nor_256k);
    medium *store = counter->store;
    uint8_t *checkpoint = store->bytes + last_written(store) / 8 * 8;
    // This boot reads it torn, writes another behind it, and is cut.
    checkpoint[4] ^= 1;
    medium_plan(store, MEDIUM_CUT, 1);
    till_open(counter);
    assert_true(counter->down);
    assert_int_equal(checkpoint[8], checkpoint[0]);
    // The next reads both well and shows the verdict. Then both fade.
    checkpoint[4] ^= 1;
    till_reboot(counter);
    memset(checkpoint, store->shape.blank, 16);
    till_reboot(counter);
    assert_false(counter->down);
    till_free(counter);
}

static void a_block_with_half_a_resume_is_not_written_again(void **state) {
    (void)state;
    till *counter = in_use(&medium_nor_256k);
    medium *store = counter->store;
    till_reboot(counter);
    // The second checkpoint never shows. The first may fade too, and hide where writing went on.
    uint32_t second = last_written(store) / 8 * 8;
    memset(store->bytes + second, store->shape.blank, 8);
    till_reboot(counter);
    submit(counter, TILLONCE_OK);
    uint32_t block = store->storage.block_size;
    assert_false(medium_is_spent(store, second + 8, block - second % block - 8));
    till_free(counter);
}

// One bit of a checkpoint's gap is weak, and reads wrongly just once.
static struct {
    tillonce_error (*read)(void *context, uint32_t offset, void *data, uint32_t size);
    uint32_t at;
    uint8_t bit;
} weak_gap;

static tillonce_error read_weak_gap(void *context, uint32_t offset, void *data, uint32_t size) {
    tillonce_error error = weak_gap.read(context, offset, data, size);
    if (weak_gap.at - offset < size) {
        ((uint8_t *)data)[weak_gap.at - offset] |= weak_gap.bit;
        weak_gap.bit = 0;
    }
    return error;
}

static void a_checkpoint_counts_only_as_it_read_when_it_was_checked(void **state) {
    (void)state;
    for (uint32_t bit = 0; bit < 16; bit++) {
        till *counter = in_use(&medium_nor_256k);
        tillonce_storage *storage = &counter->store->storage;
        weak_gap.read = storage->read;
        weak_gap.at = last_written(counter->store) / 8 * 8 + 1 + bit / 8;
        weak_gap.bit = (uint8_t)(1U << bit % 8);
        storage->read = read_weak_gap;
        // The second open finds what the first has made of it.
        for (int opens = 0; opens < 2; opens++) {
            till_open(counter);
            assert_int_equal(tillonce_core_counters(counter->core)->live, TILL_INTENTS - 1);
            assert_int_equal(tillonce_core_counters(counter->core)->open, 0);
        }
        assert_int_equal(weak_gap.bit, 0);
        till_free(counter);
    }
}

// Counts down to one read that fails, and notes the longest.
static struct {
    tillonce_error (*read)(void *context, uint32_t offset, void *data, uint32_t size);
    uint32_t countdown;
    uint32_t longest;
} watched;

static tillonce_error read_watched(void *context, uint32_t offset, void *data, uint32_t size) {
    watched.longest = size > watched.longest ? size : watched.longest;
    return --watched.countdown == 0 ? TILLONCE_ERR_STORAGE
                                    : watched.read(context, offset, data, size);
}

static void watch_reads(till *counter) {
    watched.read = counter->store->storage.read;
    watched.countdown = UINT32_MAX;
    counter->store->storage.read = read_watched;
}

static void any_one_failed_read_is_reported_as_such(void **state) {
    (void)state;
    till *counter = in_use(&medium_file_256k);
    watch_reads(counter);
    open_changes_nothing(counter, TILLONCE_OK);
    for (uint32_t read = UINT32_MAX - watched.countdown; read > 0; read--) {
        watched.countdown = read;
        open_changes_nothing(counter, TILLONCE_ERR_STORAGE);
    }
    till_free(counter);
}

// A record that is too long is checked in pieces, and its end may fall anywhere in the last one.
static void a_record_may_fill_the_buffer_and_no_more(void **state) {
    (void)state;
    till *counter = till_new(&medium_file_256k, 1);
    till_open(counter);
    sale *item = ledger_add(&counter->books, SALE_APPROVED, 2100);
    assert_int_equal(till_submit(counter, item, TILLONCE_SYNC), TILLONCE_OK);
    watch_reads(counter);
    watched.longest = 0;
    till_open(counter);
    uint32_t size = watched.longest;
    assert_in_range(size, 2100, 2300);
    for (uint32_t buffer = 1024; buffer <= size; buffer++) {
        counter->config.limits.record_bytes = buffer;
        watched.longest = 0;
        open_changes_nothing(counter, buffer < size ? TILLONCE_ERR_MEMORY : TILLONCE_OK);
        assert_int_equal(watched.longest, buffer);
    }
    till_free(counter);
}

static void the_built_in_checksum_agrees_with_zlib(void **state) {
    (void)state;
    till *counter = in_use(&medium_nor_256k);
    counter->store->storage.crc32 = NULL;
    till_open(counter);
    assert_int_equal(tillonce_core_counters(counter->core)->live, TILL_INTENTS - 1);
    till_free(counter);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_data_is_left_alone_wherever_it_lies),
        cmocka_unit_test(blank_storage_is_formatted_only_on_request),
        cmocka_unit_test(a_newer_store_is_left_alone),
        cmocka_unit_test(a_store_of_another_geometry_is_left_alone),
        cmocka_unit_test(damage_before_the_tail_is_reported_and_kept),
        cmocka_unit_test(failing_reads_are_not_taken_for_blank_storage),
        cmocka_unit_test(nothing_is_sent_after_a_failed_write_or_sync),
        cmocka_unit_test(a_torn_tail_voids_the_proof_of_a_non_send),
        cmocka_unit_test(two_weak_checkpoints_in_a_row_do_not_confirm_each_other),
        cmocka_unit_test(a_block_with_half_a_resume_is_not_written_again),
        cmocka_unit_test(a_checkpoint_counts_only_as_it_read_when_it_was_checked),
        cmocka_unit_test(any_one_failed_read_is_reported_as_such),
        cmocka_unit_test(a_record_may_fill_the_buffer_and_no_more),
        cmocka_unit_test(the_built_in_checksum_agrees_with_zlib),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
