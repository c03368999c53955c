// A checkout on the bare core, with every port supplied here.
#include "plain_http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <tillonce/core.h>

#define BLOCK 4096

static uint8_t blocks[8][BLOCK];
static uint64_t memory[TILLONCE_CORE_MEMORY(4, 1, 1024, 256, 0) / 8 + 1];
static const tillonce_time now = {.monotonic_ms = 1000};

static tillonce_error ram_read(void *context, uint32_t offset, void *data, uint32_t size) {
    memcpy(data, (uint8_t *)context + offset, size);
    return TILLONCE_OK;
}

static tillonce_error ram_program(void *context, uint32_t offset, const void *data, uint32_t size) {
    memcpy((uint8_t *)context + offset, data, size);
    return TILLONCE_OK;
}

static tillonce_error ram_erase(void *context, uint32_t block) {
    memset((uint8_t *)context + (size_t)block * BLOCK, 0, BLOCK);
    return TILLONCE_OK;
}

static tillonce_error ram_sync(void *context) {
    (void)context;
    return TILLONCE_OK;
}

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    return getrandom(bytes, 16, 0) == 16;
}

static void exchange_start(void *context, tillonce_exchange *exchange,
                           const tillonce_request *request) {
    (void)context;
    tillonce_ending ending = {.failure = TILLONCE_REASON_NO_ANSWER};
    // The request is valid only until the next call into the core.
    char *path = strdup(request->path);
    char *body = strndup(request->body ? request->body : "", request->body_size);
    char *key = NULL;
    for (size_t i = 0; !key && i < request->header_count; i++) {
        if (strcmp(request->headers[i].name, "Idempotency-Key") == 0) {
            key = strdup(request->headers[i].value);
        }
    }
    const char *method = request->method;
    if (tillonce_exchange_may_send(exchange, &now)) {
        const char *answer = plain_http(method, path, &(tillonce_header){"Idempotency-Key", key},
                                        key != NULL, body, strlen(body), &ending.http_status);
        tillonce_exchange_body(exchange, answer, strlen(answer));
        ending.failure = TILLONCE_REASON_NONE;
    }
    free(path);
    free(body);
    free(key);
    tillonce_exchange_finish(exchange, &now, &ending);
}

// Each exchange is finished before start returns.
static void exchange_abort(void *context, tillonce_exchange *exchange) {
    (void)context;
    (void)exchange;
}

int main(void) {
    tillonce_storage storage = {.context = blocks,
                                .read = ram_read,
                                .program = ram_program,
                                .erase = ram_erase,
                                .sync = ram_sync,
                                .block_size = BLOCK,
                                .block_count = 8,
                                .unit = 8};
    tillonce_entropy entropy = {.fill = entropy_fill};
    tillonce_transport transport = {.start = exchange_start, .abort = exchange_abort};
    tillonce_core_config config = {
        .storage = &storage,
        .entropy = &entropy,
        .transport = &transport,
        .endpoint = {.url = getenv("TILLONCE_URL"), .profile = &tillonce_profile_generic},
        .settings = tillonce_default_settings(),
        .limits = {.intents = 4,
                   .exchanges = 1,
                   .record_bytes = 1024,
                   .write_bytes = 256,
                   .filter_bytes = 0},
        .create = true};
    tillonce_operation sale = {.ref = "104", .path = "/payments", .body = "{\"amount\": 1250}"};
    tillonce_core *core;
    tillonce_intent intent;
    uint32_t sleep_ms;
    bool error = tillonce_core_open(&config, memory, sizeof memory, &now, &core) ||
                 tillonce_core_submit(core, &now, &sale, TILLONCE_SYNC, &intent) ||
                 tillonce_core_step(core, &now, &sleep_ms) ||
                 tillonce_core_step(core, &now, &sleep_ms) ||
                 tillonce_core_find(core, sale.ref, NULL, &intent);
    puts(error ? "error" : tillonce_advice(&intent));
    return error;
}
