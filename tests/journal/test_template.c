// The port template, on an emulated board.
#include "board.h"
#include "chance.h"
#include "medium.h"
#include "port.h"
#include "unit.h"

#include <tillonce/core.h>

#include <string.h>

static const char answer[] = "{\"id\":\"pay_1\",\"status\":\"succeeded\"}";
static const board_http_event script[] = {
    {.kind = BOARD_HTTP_WAITING},
    {.kind = BOARD_HTTP_CONNECTED},
    {.kind = BOARD_HTTP_HEADER, .name = "Content-Type", .value = "application/json"},
    {.kind = BOARD_HTTP_BODY, .data = answer, .size = 9},
    {.kind = BOARD_HTTP_BODY, .data = answer + 9, .size = sizeof answer - 10},
    {.kind = BOARD_HTTP_COMPLETE, .status = 201},
};

static struct {
    medium *flash;
    uint64_t chance;
    bool generator_stuck;
    uint32_t ticks;
    bool offline;
    size_t next_event;
    int sends;
} board;

static board_flash_status status_of(tillonce_error error) {
    if (error == TILLONCE_ERR_UNREADABLE) {
        return BOARD_FLASH_ECC_ERROR;
    }
    return error == TILLONCE_OK ? BOARD_FLASH_DONE : BOARD_FLASH_FAILED;
}

board_flash_status board_flash_read(uint32_t address, void *data, uint32_t size) {
    return status_of(
        board.flash->driver.read(board.flash, address - BOARD_FLASH_START, data, size));
}

board_flash_status board_flash_program(uint32_t address, const void *data, uint32_t size) {
    return status_of(
        board.flash->driver.program(board.flash, address - BOARD_FLASH_START, data, size));
}

board_flash_status board_flash_erase(uint32_t address) {
    return status_of(board.flash->driver.erase(board.flash, (address - BOARD_FLASH_START) /
                                                                BOARD_FLASH_SECTOR_SIZE));
}

bool board_random_word(uint32_t *word) {
    *word = board.generator_stuck ? 0x12345678 : (uint32_t)chance_next(&board.chance);
    return true;
}

uint32_t board_ticks_ms(void) {
    return board.ticks;
}

uint32_t board_trusted_time(void) {
    return 0;
}

const char *board_http_begin(const tillonce_request *request) {
    assert_int_equal(request->purpose, TILLONCE_SEND);
    board.next_event = 0;
    return "Bearer token";
}

void board_http_send(void) {
    board.sends++;
}

board_http_event board_http_next(void) {
    if (board.offline) {
        return (board_http_event){.kind = BOARD_HTTP_FAILED, .failure = TILLONCE_REASON_OFFLINE};
    }
    return script[board.next_event++];
}

void board_http_end(void) {}

static tillonce_state run(tillonce_core *core, uint32_t id) {
    for (int turn = 0; turn < 100; turn++) {
        board.ticks += 100;
        tillonce_time now = port_now();
        uint32_t sleep_ms = 0;
        assert_int_equal(tillonce_core_step(core, &now, &sleep_ms), TILLONCE_OK);
        port_transport_poll();
    }
    tillonce_intent intent;
    assert_int_equal(tillonce_core_get(core, id, &intent), TILLONCE_OK);
    return intent.state;
}

static void a_sale_waits_for_the_network_and_is_sent_once(void **state) {
    (void)state;
    board.flash = medium_new(&medium_nor_256k, 1);
    tillonce_storage storage;
    assert_int_equal(port_storage(&storage), TILLONCE_OK);
    const tillonce_core_config config = {
        .storage = &storage,
        .entropy = &port_entropy,
        .transport = &port_transport,
        .endpoint = {.url = "https://pay.example", .profile = &tillonce_profile_generic},
        .settings = tillonce_default_settings(),
        .limits = {.intents = 4,
                   .exchanges = 1,
                   .record_bytes = 1024,
                   .write_bytes = 256,
                   .filter_bytes = 0},
        .create = true,
    };
    static uint64_t memory[TILLONCE_CORE_MEMORY(4, 1, 1024, 256, 0) / 8 + 1];
    tillonce_core *core = NULL;
    tillonce_time now = port_now();
    assert_int_equal(tillonce_core_open(&config, memory, sizeof memory, &now, &core), TILLONCE_OK);

    tillonce_operation sale = {.ref = "T1/1", .path = "/payments", .body = "{}"};
    tillonce_intent intent;
    board.generator_stuck = true;
    assert_int_equal(tillonce_core_submit(core, &now, &sale, TILLONCE_SYNC, &intent),
                     TILLONCE_ERR_ENTROPY);
    board.generator_stuck = false;
    assert_int_equal(tillonce_core_submit(core, &now, &sale, TILLONCE_SYNC, &intent), TILLONCE_OK);
    board.offline = true;
    assert_int_equal(run(core, intent.id), TILLONCE_QUEUED);
    board.offline = false;
    tillonce_core_network_is_back(core);
    assert_int_equal(run(core, intent.id), TILLONCE_SUCCEEDED);
    assert_int_equal(board.sends, 1);

    assert_int_equal(tillonce_core_compact(core), TILLONCE_OK);
    const char *kept = NULL;
    size_t size = 0;
    assert_int_equal(tillonce_core_read(core, intent.id, TILLONCE_PART_RESPONSE, &kept, &size),
                     TILLONCE_OK);
    assert_int_equal(size, strlen(answer));
    assert_memory_equal(kept, answer, size);
    medium_free(board.flash);
}

static void the_clock_goes_on_when_the_ticks_wrap(void **state) {
    (void)state;
    board.ticks = UINT32_MAX - 5;
    uint64_t before = port_now().monotonic_ms;
    board.ticks = 10;
    assert_int_equal(port_now().monotonic_ms - before, 16);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sale_waits_for_the_network_and_is_sent_once),
        cmocka_unit_test(the_clock_goes_on_when_the_ticks_wrap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
