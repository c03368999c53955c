#include "medium.h"
#include "unit.h"

#include <string.h>

#define KIB 1024U

static tillonce_error group(uint32_t sector_size, uint32_t sector_count, uint32_t unit,
                            uint8_t blank, tillonce_storage *storage) {
    medium *store = medium_new(&medium_nor_256k, 0);
    tillonce_flash flash = store->driver;
    flash.sector_size = sector_size;
    flash.sector_count = sector_count;
    flash.unit = unit;
    flash.blank = blank;
    tillonce_error error = tillonce_flash_storage(&flash, storage);
    medium_free(store);
    return error;
}

// A change to any row would lock devices out of their stores.
static void sectors_are_grouped_as_stores_in_the_field_expect(void **state) {
    (void)state;
    static const struct {
        uint32_t sector_size, sector_count, unit, block_size, block_count;
    } rows[] = {
        {4 * KIB, 64, 8, 16 * KIB, 16},
        {512, 512, 1, 16 * KIB, 16},
        {4 * KIB, 4096, 1, 16 * KIB, 1024},
        {2 * KIB, 64, 8, 8 * KIB, 16},
        {512, 64, 4, 4 * KIB, 8},
        {512, 64, 256, 8 * KIB, 4},
        {512, 8, 1, 2 * KIB, 2},
        {512, 11, 1, 2560, 2},
        {2 * KIB, 2, 8, 2 * KIB, 2},
        {128 * KIB, 2, 32, 128 * KIB, 2},
        {528, 64, 16, 3696, 9},
        {128 * KIB, 8192, 256, 128 * KIB, 8192},
    };
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        tillonce_storage storage;
        assert_int_equal(
            group(rows[i].sector_size, rows[i].sector_count, rows[i].unit, 0, &storage),
            TILLONCE_OK);
        assert_int_equal(storage.block_size, rows[i].block_size);
        assert_int_equal(storage.block_count, rows[i].block_count);
        assert_int_equal(storage.unit, rows[i].unit);
        assert_false(storage.rewritable);
    }
}

static void unusable_drivers_are_refused(void **state) {
    (void)state;
    static const uint32_t rows[][4] = {
        {4096, 1, 8, 0xFF},        {4096, 0, 8, 0xFF},      {0, 64, 8, 0xFF},
        {256, 64, 8, 0xFF},        {256 * KIB, 4, 8, 0xFF}, {512, 7, 8, 0xFF},
        {4096, 64, 0, 0xFF},       {4096, 64, 512, 0xFF},   {3072, 64, 3, 0xFF},
        {528, 64, 32, 0xFF},       {4096, 64, 8, 0x55},     {128 * KIB, 8193, 8, 0xFF},
        {4096, 1U << 20, 8, 0xFF},
    };
    tillonce_storage storage;
    for (size_t i = 0; i < sizeof rows / sizeof *rows; i++) {
        assert_int_equal(group(rows[i][0], rows[i][1], rows[i][2], (uint8_t)rows[i][3], &storage),
                         TILLONCE_ERR_GEOMETRY);
    }
    assert_int_equal(tillonce_flash_storage(&(tillonce_flash){0}, &storage), TILLONCE_ERR_CONFIG);
}

static void a_driver_that_uses_its_reserved_room_is_refused(void **state) {
    (void)state;
    medium *store = medium_new(&medium_nor_256k, 0);
    tillonce_flash flash = store->driver;
    tillonce_storage storage;
    assert_int_equal(tillonce_flash_storage(&flash, &storage), TILLONCE_OK);
    flash.reserved[3] = &flash;
    assert_int_equal(tillonce_flash_storage(&flash, &storage), TILLONCE_ERR_CONFIG);
    medium_free(store);
}

static void a_long_program_goes_page_by_page(void **state) {
    (void)state;
    medium *store = medium_new(&medium_nor_256k, 0);
    uint8_t data[600];
    for (size_t i = 0; i < sizeof data; i++) {
        data[i] = (uint8_t)(i % 251);
    }
    assert_int_equal(store->storage.program(store->storage.context, 248, data, sizeof data),
                     TILLONCE_OK);
    assert_memory_equal(store->bytes + 248, data, sizeof data);
    assert_int_equal(store->counters.programs, 4);
    medium_free(store);
}

static void an_erase_takes_the_sectors_of_one_block(void **state) {
    (void)state;
    medium *store = medium_new(&medium_nor_256k, 0);
    assert_int_equal(store->storage.erase(store->storage.context, 2), TILLONCE_OK);
    for (uint32_t sector = 0; sector < 64; sector++) {
        assert_int_equal(store->sector_erases[sector], sector / 4 == 2);
    }
    medium_free(store);
}

static void flash_that_lies_about_success_is_caught(void **state) {
    (void)state;
    static const uint8_t zeros[256];
    int caught[2] = {0, 0};
    for (uint64_t seed = 0; seed < 200; seed++) {
        bool erasing = seed % 2;
        medium *store = medium_new(&medium_nor_256k, seed);
        const tillonce_storage *storage = &store->storage;
        medium_plan(store, MEDIUM_SILENT, erasing);
        tillonce_error error = storage->program(storage->context, 0, zeros, sizeof zeros);
        if (erasing) {
            error = storage->erase(storage->context, 0);
        }
        uint8_t wanted[sizeof zeros];
        memset(wanted, erasing ? 0xFF : 0x00, sizeof wanted);
        bool right = memcmp(store->bytes, wanted, sizeof wanted) == 0;
        assert_int_equal(error, right ? TILLONCE_OK : TILLONCE_ERR_STORAGE);
        caught[erasing] += !right;
        medium_free(store);
    }
    assert_true(caught[0] > 0 && caught[1] > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sectors_are_grouped_as_stores_in_the_field_expect),
        cmocka_unit_test(unusable_drivers_are_refused),
        cmocka_unit_test(a_driver_that_uses_its_reserved_room_is_refused),
        cmocka_unit_test(a_long_program_goes_page_by_page),
        cmocka_unit_test(an_erase_takes_the_sectors_of_one_block),
        cmocka_unit_test(flash_that_lies_about_success_is_caught),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
