#include "shop.h"

#include "chance.h"
#include "key_server/dialect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BODY_START "{\"sale\":"

void shop_describe(uint32_t number, shop_sale *sale) {
    snprintf(sale->ref, sizeof sale->ref, "T1/caf\xC3\xA9/%u", number);
    snprintf(sale->body, sizeof sale->body, BODY_START "%u,\"text\":\"BODY-%u;\"}", number, number);
    snprintf(sale->answer, sizeof sale->answer,
             "{\"status\":\"succeeded\",\"id\":\"pay_%u\",\"text\":\"ANSWER-%u;\"}", number,
             number);
    sale->operation = (tillonce_operation){
        .ref = sale->ref,
        .path = "/payments",
        .body = sale->body,
        .amount = 1000 + number,
        .currency = "EUR",
        .tag = number % 2 ? "table 4" : NULL,
    };
}

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    uint64_t words[] = {chance_next(context), chance_next(context)};
    memcpy(bytes, words, sizeof words);
    return true;
}

uint32_t shop_charges(const shop *self, uint32_t number) {
    return self->served[number].operation.effects;
}

// A sale has one record, so that a charge under a new key adds to the earlier ones.
static void charge(shop *self, uint32_t number, const char *key) {
    static const key_server server = {
        .type = SERVER_ATOMIC, .retention_ms = KEY_KEPT_FOREVER, .stores_declines = true};
    static const operation_result results[] = {
        [SHOP_PAID] = RESULT_DONE,          [SHOP_DECLINED] = RESULT_DECLINED,
        [SHOP_PENDING] = RESULT_PROCESSING, [SHOP_UNRECOGNISED] = RESULT_STRANGE,
        [SHOP_UNANSWERED] = RESULT_DONE,
    };
    key_record *record = &self->served[number];
    if (strcmp(record->key, key) != 0) {
        key_lose(record);
        snprintf(record->key, sizeof record->key, "%s", key);
    }
    if (key_receive(&server, record, &(key_request){.purpose = TILLONCE_SEND}).runs) {
        key_finish(&server, record, operation_ends_as(results[self->fate]));
    }
}

// Queries never get through, so an intent stays as its first answer left it.
static void serve(void *context, tillonce_exchange *exchange, const tillonce_request *request) {
    shop *self = context;
    tillonce_ending ending = {.failure = TILLONCE_REASON_OFFLINE};
    shop_sale sale;
    if (request->purpose == TILLONCE_SEND && self->fate != SHOP_OFFLINE) {
        uint32_t number = (uint32_t)strtoul(request->body + strlen(BODY_START), NULL, 10);
        shop_describe(number, &sale);
        const char *answers[] = {sale.answer, "{\"status\":\"declined\"}",
                                 "{\"status\":\"pending\"}", "{\"status\":\"perhaps\"}", ""};
        char key[TILLONCE_KEY_LENGTH + 1];
        if (!dialect_generic.find_key(request, key)) {
            fputs("broken promise: a send carries no key\n", stderr);
            abort();
        }
        if (tillonce_exchange_may_send(exchange, &self->now)) {
            charge(self, number, key);
            const char *text = answers[self->fate];
            tillonce_exchange_body(exchange, text, strlen(text));
            ending = (tillonce_ending){
                .failure = text[0] ? TILLONCE_REASON_NONE : TILLONCE_REASON_NO_ANSWER,
                .http_status = self->fate == SHOP_DECLINED ? 402 : 201,
                .kept = text,
                .kept_size = strlen(text),
            };
        }
    }
    tillonce_exchange_finish(exchange, &self->now, &ending);
}

static void drop(void *context, tillonce_exchange *exchange) {
    (void)context;
    (void)exchange;
}

shop *shop_new(const tillonce_limits *limits) {
    static const tillonce_limits small = {.intents = 32,
                                          .exchanges = 1,
                                          .record_bytes = 1024,
                                          .write_bytes = 512,
                                          .filter_bytes = 256};
    limits = limits ? limits : &small;
    size_t size = TILLONCE_CORE_MEMORY(limits->intents, limits->exchanges, limits->record_bytes,
                                       limits->write_bytes, limits->filter_bytes);
    shop *self = calloc(1, sizeof *self + size);
    if (!self) {
        abort();
    }
    self->memory = self + 1;
    self->memory_size = size;
    self->now = (tillonce_time){.monotonic_ms = 1000, .boot = 1, .wall = SHOP_EPOCH};
    self->entropy = (tillonce_entropy){.context = &self->chance, .fill = entropy_fill};
    self->transport = (tillonce_transport){.context = self, .start = serve, .abort = drop};
    self->config = (tillonce_core_config){
        .entropy = &self->entropy,
        .transport = &self->transport,
        .endpoint = {.url = "https://pay.example",
                     .account = "shop-7",
                     .profile = &tillonce_profile_generic},
        .settings = tillonce_default_settings(),
        .limits = *limits,
    };
    return self;
}

void shop_free(shop *self) {
    free(self);
}

tillonce_error shop_open(shop *self, const tillonce_storage *storage, const tillonce_seal *seal,
                         bool create) {
    self->config.storage = storage;
    self->config.seal = seal;
    self->config.create = create;
    return tillonce_core_open(&self->config, self->memory, self->memory_size, &self->now,
                              &self->core);
}

tillonce_error shop_tap(shop *self, uint32_t number, shop_fate fate, tillonce_intent *intent) {
    shop_sale sale;
    shop_describe(number, &sale);
    self->fate = fate;
    tillonce_error error =
        tillonce_core_submit(self->core, &self->now, &sale.operation, TILLONCE_SYNC, intent);
    if (error != TILLONCE_OK) {
        return error;
    }
    bool duplicate = intent->duplicate;
    tillonce_core_network_is_back(self->core);
    uint32_t sleep_ms = 0;
    for (int turn = 0; turn < 4 && sleep_ms == 0 && error == TILLONCE_OK; turn++) {
        error = tillonce_core_step(self->core, &self->now, &sleep_ms);
    }
    error = error == TILLONCE_OK ? tillonce_core_get(self->core, intent->id, intent) : error;
    intent->duplicate = duplicate;
    return error;
}

tillonce_error shop_sell(shop *self, shop_fate fate, bool acknowledge, tillonce_intent *intent) {
    tillonce_error error = shop_tap(self, ++self->sales, fate, intent);
    if (error == TILLONCE_OK && acknowledge) {
        error = tillonce_core_acknowledge(self->core, intent->id, TILLONCE_SYNC);
    }
    return error == TILLONCE_OK ? tillonce_core_idle(self->core) : error;
}

tillonce_error shop_trade(shop *self, uint32_t finished) {
    static const shop_fate left[SHOP_LEFT] = {
        SHOP_PAID,         SHOP_PAID,    SHOP_DECLINED,   SHOP_UNRECOGNISED,
        SHOP_UNRECOGNISED, SHOP_PENDING, SHOP_UNANSWERED, SHOP_OFFLINE,
    };
    tillonce_error error = TILLONCE_OK;
    tillonce_intent intent;
    for (uint32_t i = 0; i < finished && error == TILLONCE_OK; i++) {
        error = shop_sell(self, i % 3 == 1 ? SHOP_DECLINED : SHOP_PAID, true, &intent);
        if (error == TILLONCE_OK && i == finished / 2) {
            error = tillonce_core_compact(self->core);
        }
    }
    for (uint32_t i = 0; i < SHOP_LEFT && error == TILLONCE_OK; i++) {
        error = shop_sell(self, left[i], false, &intent);
        if (error == TILLONCE_OK && i == 1) {
            error = tillonce_core_begin_fulfilment(self->core, intent.id);
        } else if (error == TILLONCE_OK && i == 3) {
            error = tillonce_core_resolve(self->core, &self->now, intent.id, TILLONCE_SUCCEEDED,
                                          "on the slip");
        }
    }
    return error;
}
