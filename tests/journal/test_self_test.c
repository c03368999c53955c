// The self-test passes sound ports, and names the mistakes that driver writers make.
#include "medium.h"
#include "unit.h"

#include <tillonce/self_test.h>

#include <string.h>

enum {
    BLOCK = 4096,
    BLOCKS = 4,
    SIZE = BLOCK * BLOCKS,
    PAGE = 256,
};

typedef enum mistake {
    NONE,
    PAGE_WRAPS,
    ADDRESS_WRAPS,
    ERASES_TOO_LITTLE,
    ERASES_TOO_MUCH,
    ERASES_TO_ZERO,
    UNIT_IS_LARGER,
    REWRITES_ITS_PAGE,
    NEEDS_ALIGNED_DATA,
    READS_WHOLE_WORDS,
    READS_FROM_WORD_START,
    STALE_CACHE,
    SYNC_DOES_NOTHING,
    SYNC_FAILS,
    NOT_REWRITABLE,
    UNCHAINED_CRC,
    ODD_UNIT,
    NO_SYNC,
} mistake;

// A port that does no reading back of its own.
static struct {
    mistake mistake;
    uint8_t cells[SIZE];
    uint8_t cache[SIZE];
    uint8_t durable[SIZE];
} chip;

static uint8_t scratch[TILLONCE_SELF_TEST_SCRATCH(512)];

static uint32_t address(uint32_t offset) {
    return chip.mistake == ADDRESS_WRAPS ? offset % (SIZE / 2) : offset;
}

static tillonce_error chip_read(void *context, uint32_t offset, void *data, uint32_t size) {
    (void)context;
    offset -= chip.mistake == READS_FROM_WORD_START ? offset % 4 : 0;
    size = chip.mistake == READS_WHOLE_WORDS ? (size + 3) / 4 * 4 : size;
    memcpy(data, (chip.mistake == STALE_CACHE ? chip.cache : chip.cells) + address(offset), size);
    return TILLONCE_OK;
}

static tillonce_error chip_program(void *context, uint32_t offset, const void *data,
                                   uint32_t size) {
    (void)context;
    if (chip.mistake == NEEDS_ALIGNED_DATA && (uintptr_t)data % 4 != 0) {
        return TILLONCE_ERR_STORAGE;
    }
    uint32_t page = offset / PAGE * PAGE;
    if (chip.mistake == REWRITES_ITS_PAGE) {
        memset(chip.cells + page, 0xFF, PAGE);
    }
    for (uint32_t i = 0; i < size; i++) {
        uint32_t at = chip.mistake == PAGE_WRAPS ? page + (offset + i) % PAGE : offset + i;
        chip.cells[address(at)] &= ((const uint8_t *)data)[i];
    }
    if (chip.mistake == UNIT_IS_LARGER) {
        memset(chip.cells + offset + size, 0, (offset + size) % 16);
    }
    return TILLONCE_OK;
}

static tillonce_error chip_erase(void *context, uint32_t block) {
    (void)context;
    uint32_t size = chip.mistake == ERASES_TOO_MUCH ? 2 * BLOCK : BLOCK;
    uint32_t start = address(block * BLOCK / size * size);
    memset(chip.cells + start, chip.mistake == ERASES_TO_ZERO ? 0x00 : 0xFF,
           chip.mistake == ERASES_TOO_LITTLE ? size / 2 : size);
    return TILLONCE_OK;
}

static tillonce_error chip_sync(void *context) {
    (void)context;
    if (chip.mistake != SYNC_DOES_NOTHING) {
        memcpy(chip.durable, chip.cells, SIZE);
    }
    return chip.mistake == SYNC_FAILS ? TILLONCE_ERR_STORAGE : TILLONCE_OK;
}

// As a CRC unit that is reset at each call.
static uint32_t unchained_crc(uint32_t crc, const void *data, size_t size) {
    crc = UINT32_MAX;
    for (size_t bit = 0; bit < size * 8; bit++) {
        crc ^= bit % 8 == 0 ? ((const uint8_t *)data)[bit / 8] : 0U;
        crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320U : 0);
    }
    return ~crc;
}

static const char *fault_of(mistake made) {
    memset(&chip, 0xFF, sizeof chip);
    chip.mistake = made;
    tillonce_storage storage = {
        .read = chip_read,
        .program = chip_program,
        .erase = chip_erase,
        .sync = made == NO_SYNC ? NULL : chip_sync,
        .crc32 = made == UNCHAINED_CRC ? unchained_crc : NULL,
        .block_size = BLOCK,
        .block_count = BLOCKS,
        .unit = made == ODD_UNIT ? 24 : 8,
        .blank = 0xFF,
        .rewritable = made == NOT_REWRITABLE,
    };
    const char *fault = tillonce_self_test_write(&storage, false, scratch, sizeof scratch).fault;
    memcpy(chip.cells, chip.durable, SIZE);
    return fault ? fault : tillonce_self_test_verify(&storage, scratch, sizeof scratch).fault;
}

static void each_broken_port_is_caught(void **state) {
    (void)state;
    static const char *const words[] = {
        [PAGE_WRAPS] = "do not read back",
        [ADDRESS_WRAPS] = "share the same bytes",
        [ERASES_TOO_LITTLE] = "erased block does not read",
        [ERASES_TOO_MUCH] = "changed another block",
        [ERASES_TO_ZERO] = "erased block does not read",
        [UNIT_IS_LARGER] = "beyond its units",
        [REWRITES_ITS_PAGE] = "changed earlier bytes",
        [NEEDS_ALIGNED_DATA] = "program failed",
        [READS_WHOLE_WORDS] = "outside its buffer",
        [READS_FROM_WORD_START] = "unaligned read",
        [STALE_CACHE] = "do not read back",
        [SYNC_DOES_NOTHING] = "synced bytes were lost",
        [SYNC_FAILS] = "sync failed",
        [NOT_REWRITABLE] = "`rewritable`",
        [UNCHAINED_CRC] = "`crc32`",
        [ODD_UNIT] = "outside the limits",
        [NO_SYNC] = "is missing",
    };
    assert_null(fault_of(NONE));
    for (size_t made = NONE + 1; made < sizeof words / sizeof *words; made++) {
        const char *fault = fault_of((mistake)made);
        if (!fault || !strstr(fault, words[made])) {
            fail_msg("mistake %zu: wanted \"%s\", got \"%s\"", made, words[made],
                     fault ? fault : "a pass");
        }
    }
}

static void sound_ports_pass_and_are_left_blank(void **state) {
    (void)state;
    const medium_shape shapes[] = {
        medium_nor_256k,
        medium_file_256k,
        {"bytes", 512, 8, 1, 0x00, false, false},
        {"pages", 2048, 2, 256, 0xFF, true, false},
    };
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        medium *store = medium_new(&shapes[i], i);
        size_t least = TILLONCE_SELF_TEST_SCRATCH(shapes[i].unit);
        assert_non_null(tillonce_self_test_write(&store->storage, false, scratch, least - 1).fault);
        assert_null(tillonce_self_test_write(&store->storage, false, scratch, least).fault);
        medium_reboot(store);
        assert_null(tillonce_self_test_verify(&store->storage, scratch, least).fault);
        assert_int_equal(store->bytes[0], shapes[i].blank);
        assert_memory_equal(store->bytes, store->bytes + 1, store->size - 1);
        medium_free(store);
    }
}

static void storage_in_use_is_wiped_only_on_request(void **state) {
    (void)state;
    medium *store = medium_new(&medium_nor_256k, 0);
    store->bytes[store->size - 1] = 7;
    tillonce_self_test_result result =
        tillonce_self_test_write(&store->storage, false, scratch, sizeof scratch);
    assert_non_null(strstr(result.fault, "not blank"));
    assert_int_equal(result.offset, store->size - 1);
    assert_non_null(tillonce_self_test_verify(&store->storage, scratch, sizeof scratch).fault);
    assert_int_equal(store->counters.erases + store->counters.programs, 0);
    assert_null(tillonce_self_test_write(&store->storage, true, scratch, sizeof scratch).fault);
    medium_free(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_broken_port_is_caught),
        cmocka_unit_test(sound_ports_pass_and_are_left_blank),
        cmocka_unit_test(storage_in_use_is_wiped_only_on_request),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
