#include "terminal.h"

#include <stdlib.h>
#include <string.h>

#include "fast_crc.h"
#include "input.h"

#define STEPS_AT_ONE_INSTANT_MAX 200

fuzz_terminal terminal;

static void check_range(uint32_t offset, uint32_t size) {
    INVARIANT((uint64_t)offset + size <= terminal.storage.block_count * TERMINAL_BLOCK);
}

static tillonce_error storage_read(void *context, uint32_t offset, void *data, uint32_t size) {
    (void)context;
    check_range(offset, size);
    memcpy(data, terminal.bytes + offset, size);
    return TILLONCE_OK;
}

static tillonce_error storage_program(void *context, uint32_t offset, const void *data,
                                      uint32_t size) {
    (void)context;
    check_range(offset, size);
    INVARIANT(offset % terminal.storage.unit == 0 && size % terminal.storage.unit == 0);
    INVARIANT(offset % TERMINAL_BLOCK + size <= TERMINAL_BLOCK);
    for (uint32_t i = 0; i < size && !terminal.storage.rewritable; i++) {
        INVARIANT(terminal.bytes[offset + i] == terminal.storage.blank);
    }
    memcpy(terminal.bytes + offset, data, size);
    terminal.writes++;
    return TILLONCE_OK;
}

static tillonce_error storage_erase(void *context, uint32_t block) {
    (void)context;
    INVARIANT(block < terminal.storage.block_count);
    memset(terminal.bytes + block * TERMINAL_BLOCK, terminal.storage.blank, TERMINAL_BLOCK);
    terminal.writes++;
    return TILLONCE_OK;
}

static tillonce_error storage_sync(void *context) {
    (void)context;
    return TILLONCE_OK;
}

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    memset(bytes, 0x5A, 16);
    bytes[15] = terminal.keys_made++;
    return true;
}

static bool seal_close(void *context, const void *label, size_t label_size, uint8_t *data,
                       size_t size) {
    (void)context, (void)label, (void)label_size;
    memset(data + size, 0, TILLONCE_SEAL_OVERHEAD);
    return true;
}

static bool seal_open(void *context, const void *label, size_t label_size, uint8_t *data,
                      size_t size) {
    static const uint8_t trailer[TILLONCE_SEAL_OVERHEAD];
    (void)context, (void)label, (void)label_size;
    return memcmp(data + size, trailer, sizeof trailer) == 0;
}

const tillonce_seal terminal_seal = {.seal = seal_close, .open = seal_open};

static tillonce_exchange **place_of(const tillonce_exchange *exchange) {
    size_t i = 0;
    while (terminal.waiting[i] != exchange) {
        i++;
        INVARIANT(i < TERMINAL_EXCHANGES);
    }
    return &terminal.waiting[i];
}

static void transport_start(void *context, tillonce_exchange *exchange,
                            const tillonce_request *request) {
    (void)context;
    INVARIANT(request->header_count <= TILLONCE_REQUEST_HEADERS_MAX);
    terminal.on_request(request);
    if (tillonce_exchange_may_send(exchange, &terminal.now)) {
        *place_of(NULL) = exchange;
        return;
    }
    tillonce_exchange_finish(exchange, &terminal.now,
                             &(tillonce_ending){.failure = TILLONCE_REASON_OFFLINE});
}

static void transport_abort(void *context, tillonce_exchange *exchange) {
    (void)context;
    *place_of(exchange) = NULL;
}

// A date is any one character, then Unix seconds.
static uint32_t parse_date(const char *text) {
    return *text == '\0' ? 0 : (uint32_t)strtoull(text + 1, NULL, 10);
}

void terminal_reset(uint32_t blocks, uint32_t unit, bool rewritable, uint8_t blank) {
    static const tillonce_entropy entropy = {.fill = entropy_fill};
    static const tillonce_transport transport = {
        .start = transport_start, .abort = transport_abort, .parse_date = parse_date};
    terminal = (fuzz_terminal){
        .storage = {.read = storage_read,
                    .program = storage_program,
                    .erase = storage_erase,
                    .sync = storage_sync,
                    .crc32 = fast_crc32,
                    .block_size = TERMINAL_BLOCK,
                    .block_count = blocks,
                    .unit = unit,
                    .blank = blank,
                    .rewritable = rewritable},
        .config = {.storage = &terminal.storage,
                   .entropy = &entropy,
                   .transport = &transport,
                   .endpoint = {.url = TERMINAL_URL, .profile = &tillonce_profile_generic},
                   .settings = tillonce_default_settings(),
                   .limits = {.intents = TERMINAL_INTENTS,
                              .exchanges = TERMINAL_EXCHANGES,
                              .record_bytes = 1536,
                              .write_bytes = 256,
                              .filter_bytes = 32},
                   .create = true},
        .now = {.monotonic_ms = 5000, .boot = 1},
    };
    memset(terminal.bytes, blank, sizeof terminal.bytes);
}

tillonce_error terminal_open(void) {
    static void *memory;
    const tillonce_limits *limits = &terminal.config.limits;
    size_t size = TILLONCE_CORE_MEMORY(limits->intents, limits->exchanges, limits->record_bytes,
                                       limits->write_bytes, limits->filter_bytes);
    free(memory);
    memory = malloc(size);
    INVARIANT(memory != NULL);
    memset(terminal.waiting, 0, sizeof terminal.waiting);
    return tillonce_core_open(&terminal.config, memory, size, &terminal.now, &terminal.core);
}

tillonce_error terminal_step(uint32_t *sleep_ms) {
    for (unsigned steps = 0;; steps++) {
        INVARIANT(steps < STEPS_AT_ONE_INSTANT_MAX);
        tillonce_error error = tillonce_core_step(terminal.core, &terminal.now, sleep_ms);
        if (error != TILLONCE_OK || *sleep_ms != 0) {
            return tillonce_core_idle(terminal.core);
        }
    }
}

tillonce_exchange *terminal_take_exchange(void) {
    for (size_t i = 0; i < TERMINAL_EXCHANGES; i++) {
        tillonce_exchange *exchange = terminal.waiting[i];
        if (exchange != NULL) {
            terminal.waiting[i] = NULL;
            return exchange;
        }
    }
    return NULL;
}
