// A store that fails, fills or may only be read.
#include "rig.h"

static uint32_t reads_left;

static tillonce_error read_until_failure(void *context, uint32_t offset, void *data,
                                         uint32_t size) {
    store.medium->reads_fail |= reads_left-- == 0;
    return store.medium->storage.read(context, offset, data, size);
}

// Makes every kind of call, whatever the one before it returned.
static void whole_day(void) {
    tillonce_core *core = rig_core();
    tillonce_operation sale = rig_sale("A104");
    tillonce_operation refund = {
        .ref = "refund", .kind = TILLONCE_REFUND, .path = "/r/{parent}", .parent_ref = "A104"};
    tillonce_forward_limits limits = {.count = 5, .age_ms = HOUR, .amount = 5000, .total = 5000};
    const char *text = NULL;
    size_t size = 0;
    uint32_t number = 0;
    net_once(TILLONCE_SEND, LOSE_ANSWER);
    (void)tillonce_core_forward(core, rig_time(), &sale, &limits, &rig.intent);
    (void)rig_submit(sale);
    (void)rig_submit(refund);
    sale.ref = "A105";
    (void)tillonce_core_forward(core, rig_time(), &sale, &limits, &rig.intent);
    (void)tillonce_core_cancel(core, rig.intent.id);
    rig_wait(2 * SECOND);
    (void)tillonce_core_begin_fulfilment(core, 1);
    (void)tillonce_core_read(core, 1, TILLONCE_PART_URL, &text, &size);
    (void)tillonce_core_acknowledge(core, 1, TILLONCE_SYNC);
    (void)tillonce_core_move_endpoint(core, "https://old.example", &number);
    (void)tillonce_core_find(core, "A104", NULL, &rig.intent);
}

static void expect_safe_after_the_failure(void) {
    uint32_t sent = net_sent_in_all();
    expect_error(rig_submit(rig_sale("A106")), STORAGE);
    expect_error(tillonce_core_compact(rig_core()), STORAGE);
    rig_wait(MINUTE);
    assert_int_equal(net_sent_in_all(), sent);
    store.medium->reads_fail = false;
    reads_left = UINT32_MAX;
    rig_reboot(SECOND);
    rig_wait(10 * MINUTE);
    uint32_t succeeded = 0;
    for (uint32_t id = 1; tillonce_core_get(rig_core(), id, &rig.intent) == TILLONCE_OK; id++) {
        assert_true(rig.intent.state == TILLONCE_SUCCEEDED || rig.intent.state == TILLONCE_FAILED);
        assert_int_equal(server_charges_of(rig.intent.key), rig.intent.state == TILLONCE_SUCCEEDED);
        succeeded += rig.intent.state == TILLONCE_SUCCEEDED;
    }
    assert_int_equal(server.charges, succeeded);
}

STORY(read_that_fails_at_any_point_stops_all_sending_and_loses_nothing) {
    for (uint32_t reads = 0;; reads++) {
        rig_case("read %lu", (unsigned long)reads);
        rig.vouches_wall = true;
        store.port.read = read_until_failure;
        reads_left = UINT32_MAX;
        rig_core();
        reads_left = reads;
        whole_day();
        if (!store.medium->reads_fail) {
            assert_int_equal(server.charges, 2);
            break;
        }
        expect_safe_after_the_failure();
    }
}

static uint32_t writes_left;

static tillonce_error program_until_failure(void *context, uint32_t offset, const void *data,
                                            uint32_t size) {
    return writes_left-- == 0 ? TILLONCE_ERR_STORAGE
                              : store.medium->storage.program(context, offset, data, size);
}

// The sizes take the sale up to the end of a block and past it.
STORY(forwarded_sale_is_in_the_file_only_if_it_was_accepted) {
    static const char body[16000];
    tillonce_forward_limits limits = {.count = 5, .age_ms = HOUR, .amount = 5000, .total = 5000};
    for (uint32_t turn = 0; turn < 4 * 200; turn++) {
        rig_case("turn %lu", (unsigned long)turn);
        rig.config.limits.record_bytes = sizeof body;
        store.port.program = program_until_failure;
        writes_left = UINT32_MAX;
        tillonce_operation sale = {.ref = "a", .path = "/", .body = body, .body_size = 14000};
        rig_accept(sale);
        sale.ref = "b";
        rig_accept(sale);
        sale = rig_sale("A104");
        sale.body = body;
        sale.body_size = 1 + turn / 4 * 20;
        writes_left = turn % 4 + (uint32_t)sale.body_size / rig.config.limits.write_bytes;
        tillonce_error error =
            tillonce_core_forward(rig_core(), rig_time(), &sale, &limits, &rig.intent);
        writes_left = UINT32_MAX;
        rig_reboot(SECOND);
        assert_int_equal(tillonce_core_find(rig_core(), "A104", NULL, &rig.intent),
                         error == TILLONCE_OK ? TILLONCE_OK : TILLONCE_ERR_NOT_FOUND);
    }
}

STORY(submit_that_flash_has_left_in_doubt_can_be_cancelled_before_it_leaves) {
    uint32_t kept = 0;
    for (uint32_t turn = 0; turn < 40; turn++) {
        rig_case("turn %lu", (unsigned long)turn);
        store_use(&medium_nor_256k);
        rig_settle(rig_pay("before"));
        store.medium->chance += turn;
        medium_plan(store.medium, MEDIUM_ERROR, turn % 2);
        expect_error(rig_submit(rig_sale("A104")), IN_DOUBT);
        rig_reboot(SECOND);
        if (tillonce_core_find(rig_core(), "A104", NULL, &rig.intent) == TILLONCE_OK) {
            uint32_t id = rig.intent.id;
            kept++;
            rig_cancel(id);
            expect_failed(id, CANCELLED);
        }
        assert_int_equal(server.charges, 1);
    }
    assert_int_not_equal(kept, 0);
}

static bool seal_works;

// Not a cipher: it only shows that the core seals, opens and binds what it should.
static bool toy_convert(const void *label, size_t label_size, uint8_t *data, size_t size,
                        bool sealing) {
    uint8_t tag[TILLONCE_SEAL_OVERHEAD] = {0};
    for (size_t i = 0; i < label_size; i++) {
        tag[i % sizeof tag] ^= ((const uint8_t *)label)[i];
    }
    for (size_t i = 0; i < size; i++) {
        data[i] ^= 0x5A;
    }
    if (sealing) {
        memcpy(data + size, tag, sizeof tag);
    }
    return seal_works && memcmp(data + size, tag, sizeof tag) == 0;
}

static bool toy_seal(void *context, const void *label, size_t size, uint8_t *data, size_t bytes) {
    (void)context;
    return toy_convert(label, size, data, bytes, true);
}

static bool toy_open(void *context, const void *label, size_t size, uint8_t *data, size_t bytes) {
    (void)context;
    return toy_convert(label, size, data, bytes, false);
}

STORY(seal_that_fails_stores_and_sends_nothing) {
    static const tillonce_seal toy = {.seal = toy_seal, .open = toy_open};
    rig.config.seal = &toy;
    seal_works = false;
    expect_error(rig_open(), SEAL);
    seal_works = true;
    rig_core();
    seal_works = false;
    expect_error(rig_submit(rig_sale("A104")), SEAL);
    assert_false(store_holds("A104"));
    seal_works = true;
    rig_restart(0);
    expect_paid_once(rig_pay("A104"));
    assert_false(store_holds("1250") || store_holds("succeeded"));
}

STORY(full_table_refuses_only_new_intents) {
    rig.config.limits.intents = 2;
    uint32_t id = rig_pay("a");
    rig_pay("b");
    expect_error(rig_submit(rig_sale("c")), FULL);
    assert_int_equal(rig_pay("a"), id);
    expect_paid_once(id);
    rig_acknowledge(id);
    expect_paid_once(rig_pay("c"));
}

STORY(store_that_outgrows_a_smaller_build_is_refused_untouched) {
    static char body[2000];
    memset(body, 'b', sizeof body - 1);
    rig_accept((tillonce_operation){.ref = "a", .path = "/", .body = body});
    rig_pay("b");
    uint32_t writes = store_writes();
    rig.config.limits.intents = 1;
    expect_error(rig_open(), MEMORY);
    rig.config.limits.intents = 2;
    rig.config.limits.record_bytes = 1024;
    expect_error(rig_open(), MEMORY);
    assert_int_equal(store_writes(), writes);
}

STORY(read_only_core_shows_and_does_nothing) {
    uint32_t id = rig_pay("A104");
    uint32_t writes = store_writes();
    rig_restart(0);
    rig.config.read_only = true;
    uint32_t number = 0;
    expect_ok(tillonce_core_next(rig_core(), &number, &rig.intent));
    expect_error(tillonce_core_next(rig_core(), &number, &rig.intent), NOT_FOUND);
    expect_error(rig_submit(rig_sale("A105")), READ_ONLY);
    expect_error(tillonce_core_cancel(rig_core(), id), READ_ONLY);
    expect_error(tillonce_core_compact(rig_core()), READ_ONLY);
    expect_error(tillonce_core_move_endpoint(rig_core(), "x", &number), READ_ONLY);
    rig_wait(HOUR);
    expect_ok(tillonce_core_close(rig_core()));
    assert_int_equal(store_writes(), writes);
    assert_int_equal(net.count, 0);
}

STORY(core_without_an_endpoint_only_keeps_the_books) {
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    rig_pay("A105");
    rig_restart(0);
    rig.config.endpoint = (tillonce_endpoint){0};
    rig.config.transport = NULL;
    uint32_t moved = 0;
    expect_error(rig_submit(rig_sale("A106")), CONFIG);
    expect_error(tillonce_core_move_endpoint(rig_core(), "x", &moved), CONFIG);
    rig_acknowledge(id);
    rig_wait(HOUR);
    assert_int_equal(rig_counters()->live, 1);
    assert_int_equal(net.count, 1);
}

STORY(first_sale_is_not_formatted_over_when_its_header_is_damaged) {
    rig_pay("A104");
    rig_reboot(SECOND);
    store.medium->bytes[20] ^= 1;
    expect_error(rig_open(), DAMAGED);
    assert_true(store_holds("A104"));
}
