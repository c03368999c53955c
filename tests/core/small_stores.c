// What a store accepts, it can see through to the end, however small it is.
#include "rig.h"

static char url[1024];
static char answer[2048];

// A text of `size` bytes that begins with `start`.
static char *padded(char *text, const char *start, size_t size) {
    size_t used = (size_t)snprintf(text, size + 1, "%s", start);
    memset(text + used, 'x', size - used);
    text[size] = '\0';
    return text;
}

static void use_url(char host, size_t size) {
    rig_restart(0);
    padded(url, "https://?.example/", size);
    *strchr(url, '?') = host;
    rig.config.endpoint.url = url;
}

static size_t longest_url(void) {
    return rig_counters()->request_max - strlen(rig.config.endpoint.account) -
           strlen(rig.profile.name);
}

static void answer_at_length(const char *status) {
    char text[1024];
    padded(text, "", 1000);
    snprintf(answer, sizeof answer, "{\"id\":\"%.64s\",\"status\":\"%s\",\"text\":\"%s\"}", text,
             status, text);
    server_charges_with(201, answer);
}

// The largest sale that is accepted now; 0 if none is.
static uint32_t submit_largest(unsigned number) {
    char start[16];
    char ref[TILLONCE_REF_MAX + 1];
    char tag[TILLONCE_TAG_MAX + 1];
    char body[4096];
    snprintf(start, sizeof start, "%u-", number);
    tillonce_operation sale = rig_sale(padded(ref, start, TILLONCE_REF_MAX));
    sale.tag = padded(tag, "", TILLONCE_TAG_MAX);
    const tillonce_counters *counters = rig_counters();
    size_t room = counters->bytes_capacity > counters->bytes_used
                      ? counters->bytes_capacity - counters->bytes_used
                      : 0;
    size_t most = counters->request_max - strlen(sale.path);
    // With nothing live, any room that is taken is a watch's, which gives way.
    for (size_t size = most < room || counters->live == 0 ? most : room; size > 0; size--) {
        sale.body = padded(body, "", size);
        tillonce_error error = rig_submit(sale);
        if (error == TILLONCE_OK) {
            return rig.intent.id;
        }
        expect_error(error, FULL);
    }
    return 0;
}

// Each step writes a status, and each restart costs flash some room.
static void resolve_and_fulfil(uint32_t id) {
    char note[TILLONCE_NOTE_MAX + 1];
    rig_restart(SECOND);
    expect_ok(tillonce_core_resolve(rig_core(), rig_time(), id, TILLONCE_SUCCEEDED,
                                    padded(note, "", TILLONCE_NOTE_MAX)));
    rig_reboot(SECOND);
    expect_ok(tillonce_core_begin_fulfilment(rig_core(), id));
    rig_restart(SECOND);
    expect_reason(id, SUCCEEDED, RESOLVED);
    assert_true(rig.intent.fulfilment_begun);
    assert_string_equal(rig_read(id, TILLONCE_PART_NOTE), note);
}

// Fills the store, and sees each sale through.
static void trade_to_the_brim(unsigned *number) {
    uint32_t ids[32];
    size_t count = 0;
    while (count < COUNT(ids) && (ids[count] = submit_largest((*number)++)) != 0) {
        count++;
    }
    assert_int_not_equal(count, 0);
    for (size_t i = 0; i < count; i++) {
        rig_settle(ids[i]);
        expect_reason(ids[i], REVIEW, UNRECOGNISED);
    }
    for (size_t i = 0; i < count; i++) {
        resolve_and_fulfil(ids[i]);
    }
    for (size_t i = 0; i < count; i++) {
        rig_acknowledge(ids[i]);
    }
}

static void use_store(uint32_t block, uint32_t count, uint32_t unit, bool file) {
    rig_case("%u blocks of %u, unit %u, file %d", count, block, unit, file);
    store_use(&(medium_shape){.name = "small",
                              .sector_size = block,
                              .sector_count = count,
                              .unit = unit,
                              .blank = file ? 0 : 0xFF,
                              .file = file});
}

static void trade_with_url(size_t size) {
    unsigned number = 0;
    use_url('a', size);
    answer_at_length("odd");
    for (unsigned round = 0; round < 3; round++) {
        trade_to_the_brim(&number);
    }
}

static void trade_on_each_size(uint32_t unit, bool file) {
    static const uint32_t blocks[] = {2048, 2304, 2560, 3072, 4096};
    for (size_t i = 0; i < COUNT(blocks); i++) {
        for (uint32_t count = 2; count <= 4; count++) {
            use_store(blocks[i], count, unit, file);
            trade_with_url(24);
            use_store(blocks[i], count, unit, file);
            trade_with_url(longest_url() < 700 ? longest_url() : 700);
        }
    }
}

STORY(full_flash_has_room_for_every_verdict) {
    for (uint32_t unit = 8; unit <= 256; unit *= 2) {
        trade_on_each_size(unit, false);
    }
}

STORY(full_file_has_room_for_every_verdict) {
    for (uint32_t unit = 8; unit <= 256; unit *= 2) {
        trade_on_each_size(unit, true);
    }
}

// It hides nothing, and takes the room of a real seal.
static bool seal_in_name(void *context, const void *label, size_t label_size, uint8_t *data,
                         size_t size) {
    (void)context, (void)label, (void)label_size;
    memset(data + size, 0, TILLONCE_SEAL_OVERHEAD);
    return true;
}

STORY(full_sealed_store_has_room_for_every_verdict) {
    static const tillonce_seal seal = {.seal = seal_in_name, .open = seal_in_name};
    for (uint32_t unit = 8; unit <= 256; unit *= 2) {
        for (size_t url_size = 24; url_size <= 168; url_size += 24) {
            use_store(2048, 2, unit, false);
            rig.config.seal = &seal;
            trade_with_url(url_size);
        }
    }
}

STORY(smallest_store_takes_its_largest_request_and_a_long_answer) {
    use_store(2048, 2, 256, false);
    answer_at_length("succeeded");
    uint32_t id = submit_largest(1);
    assert_int_equal(strlen(rig_read(id, TILLONCE_PART_BODY)),
                     rig_counters()->request_max - strlen("/payments"));
    expect_paid_once(id);
    expect_ok(tillonce_core_begin_fulfilment(rig_core(), id));
    rig_reboot(SECOND);
    assert_true(rig_get(id)->fulfilment_begun && rig.intent.response_cut);
}

STORY(urls_that_are_no_longer_used_leave_room_for_sales) {
    use_store(2048, 2, 8, false);
    for (const char *host = "abcdefgh"; *host != '\0'; host++) {
        use_url(*host, 300);
        uint32_t id = submit_largest((unsigned)*host);
        assert_int_not_equal(id, 0);
        assert_int_equal(strlen(rig_read(id, TILLONCE_PART_BODY)),
                         rig_counters()->request_max - strlen("/payments"));
        rig_cancel(id);
        rig_acknowledge(id);
    }
}

STORY(move_does_not_take_the_room_of_a_verdict) {
    for (size_t size = 24; size < 490; size += 31) {
        use_store(2048, 2, 64, false);
        use_url('a', size);
        char old_url[sizeof url];
        memcpy(old_url, url, sizeof url);
        answer_at_length("odd");
        uint32_t id = submit_largest(1);
        expect_review(id, UNRECOGNISED);
        use_url('b', 490);
        uint32_t moved;
        tillonce_error error = tillonce_core_move_endpoint(rig_core(), old_url, &moved);
        assert_int_equal(error, moved == 1 ? TILLONCE_OK : TILLONCE_ERR_FULL);
        resolve_and_fulfil(id);
    }
}
