// The sweep proves nothing unless the emulated media really misbehave.
#include "medium.h"
#include "unit.h"

#include <string.h>

enum {
    SEEDS = 400,
    BYTES = 64,
    FILE_UNIT = 512,
};

static const medium_shape ecc_flash = {"ecc", 2048, 2, 8, 0xFF, true, false};
static const medium_shape small_file = {"file", 2048, 2, FILE_UNIT, 0x00, false, true};

typedef enum reading {
    BLANK,
    WHOLE,
    TORN,
    UNREADABLE,
    READINGS,
} reading;

static tillonce_error program(medium *store, uint32_t offset, uint32_t size) {
    uint8_t data[FILE_UNIT];
    memset(data, 0x5A, sizeof data);
    return store->storage.program(store->storage.context, offset, data, size);
}

static reading look(medium *store, uint32_t offset, uint32_t size) {
    uint8_t found[FILE_UNIT];
    if (store->storage.read(store->storage.context, offset, found, size) != TILLONCE_OK) {
        return UNREADABLE;
    }
    if (memcmp(found, found + 1, size - 1) != 0) {
        return TORN;
    }
    return found[0] == store->shape.blank ? BLANK : found[0] == 0x5A ? WHOLE : TORN;
}

static void count_misuse(void *context, const char *rule, uint32_t offset) {
    (void)rule;
    (void)offset;
    ++*(int *)context;
}

static void a_torn_program_can_turn_from_any_reading_to_any_other(void **state) {
    (void)state;
    bool seen[READINGS][READINGS] = {{false}};
    bool flickered = false;
    for (uint64_t seed = 0; seed < SEEDS * 10; seed++) {
        medium *store = medium_new(&ecc_flash, seed);
        medium_plan(store, MEDIUM_CUT, 1);
        assert_int_equal(program(store, 0, BYTES), TILLONCE_OK);
        assert_int_equal(program(store, BYTES, BYTES), TILLONCE_ERR_STORAGE);
        assert_int_equal(program(store, 2 * BYTES, BYTES), TILLONCE_ERR_STORAGE);
        medium_reboot(store);
        reading first = look(store, BYTES, BYTES);
        flickered = flickered || look(store, BYTES, BYTES) != first;
        medium_reboot(store);
        seen[first][look(store, BYTES, BYTES)] = true;
        assert_int_equal(look(store, 0, BYTES), WHOLE);
        assert_int_equal(look(store, 2 * BYTES, BYTES), BLANK);
        medium_free(store);
    }
    for (int i = 0; i < READINGS * READINGS; i++) {
        assert_true(seen[i / READINGS][i % READINGS]);
    }
    assert_true(flickered);
}

static void a_unit_is_spent_until_a_whole_erase_however_it_reads(void **state) {
    (void)state;
    int looked_blank = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        int misuses = 0;
        medium *store = medium_new(&ecc_flash, seed);
        store->misuse = count_misuse;
        store->context = &misuses;
        assert_int_equal(program(store, 0, BYTES), TILLONCE_OK);
        assert_int_equal(program(store, BYTES - 8, 8), TILLONCE_ERR_STORAGE);
        medium_plan(store, MEDIUM_CUT, 0);
        assert_int_equal(store->storage.erase(store->storage.context, 0), TILLONCE_ERR_STORAGE);
        medium_reboot(store);
        looked_blank += look(store, 0, BYTES) == BLANK;
        assert_int_equal(program(store, 0, BYTES), TILLONCE_ERR_STORAGE);
        assert_int_equal(store->storage.erase(store->storage.context, 0), TILLONCE_OK);
        assert_int_equal(program(store, 0, BYTES), TILLONCE_OK);
        assert_int_equal(misuses, 2);
        assert_int_equal(store->sector_erases[0], 2);
        assert_int_equal(store->sector_erases[1], 0);
        assert_int_equal(store->counters.programmed_bytes, 2 * BYTES);
        medium_free(store);
    }
    assert_in_range(looked_blank, 1, SEEDS - 1);
}

static void unsynced_writes_are_dropped_reordered_or_garbled(void **state) {
    (void)state;
    bool seen[UNREADABLE][UNREADABLE] = {{false}};
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        medium *store = medium_new(&small_file, seed);
        assert_int_equal(program(store, 0, FILE_UNIT), TILLONCE_OK);
        assert_int_equal(store->storage.sync(store), TILLONCE_OK);
        assert_int_equal(program(store, FILE_UNIT, FILE_UNIT), TILLONCE_OK);
        assert_int_equal(program(store, 2 * FILE_UNIT, FILE_UNIT), TILLONCE_OK);
        medium_reboot(store);
        assert_int_equal(look(store, 0, FILE_UNIT), WHOLE);
        seen[look(store, FILE_UNIT, FILE_UNIT)][look(store, 2 * FILE_UNIT, FILE_UNIT)] = true;
        medium_free(store);
    }
    for (int i = 0; i < UNREADABLE * UNREADABLE; i++) {
        assert_true(seen[i / UNREADABLE][i % UNREADABLE]);
    }
}

static void a_later_sync_does_not_make_up_for_a_failed_one(void **state) {
    (void)state;
    int lost = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        medium *store = medium_new(&small_file, seed);
        medium_plan(store, MEDIUM_ERROR, 1);
        assert_int_equal(program(store, 0, FILE_UNIT), TILLONCE_OK);
        assert_int_equal(store->storage.sync(store), TILLONCE_ERR_STORAGE);
        assert_int_equal(store->storage.sync(store), TILLONCE_OK);
        medium_reboot(store);
        lost += look(store, 0, FILE_UNIT) != WHOLE;
        medium_free(store);
    }
    assert_in_range(lost, 1, SEEDS - 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_torn_program_can_turn_from_any_reading_to_any_other),
        cmocka_unit_test(a_unit_is_spent_until_a_whole_erase_however_it_reads),
        cmocka_unit_test(unsynced_writes_are_dropped_reordered_or_garbled),
        cmocka_unit_test(a_later_sync_does_not_make_up_for_a_failed_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
