// The two kinds of till.
#include "world.h"

#include "chance.h"
#include "fast_crc.h"
#include "key_server/dialect.h"

#include <stdlib.h>
#include <string.h>

static void till_wake(void *subject);

static void wake_in(till *self, uint64_t wait_ms) {
    self->wake_at = self->world->now + wait_ms;
    world_schedule(self->world, self->wake_at, till_wake, self);
}

static void sale_settle(till *self, uint32_t index) {
    REQUIRE(sale_charges(self->sales[index], self->world->now) == 1);
    self->sales[index]->settled_at = self->world->now;
    for (self->sale_count--; index < self->sale_count; index++) {
        self->sales[index] = self->sales[index + 1];
    }
}

static void loop_pause(till *self) {
    const retry_loop *loop = self->loop;
    uint32_t pause = loop->pause_ms;
    if (loop->doubles) {
        uint32_t full = self->retries < 4 ? pause << self->retries : 5000;
        uint32_t jittered = full - chance_below(&self->world->chance, full / 2);
        pause = jittered > pause ? jittered : pause;
    }
    self->retries++;
    self->trips[0] = NULL;
    wake_in(self, pause);
}

static void loop_wake(till *self) {
    if (self->trips[0] != NULL) {
        self->trips[0]->dropped = true;
        loop_pause(self);
    } else if (self->sale_count > 0) {
        self->trips[0] = trip_start(self, self->sales[0], true, false);
        wake_in(self, self->loop->timeout_ms);
    }
}

static void loop_receive(till *self, const trip *request) {
    if (request->failure != TILLONCE_REASON_NONE || request->reply.type != REPLY_RESULT) {
        loop_pause(self);
        return;
    }
    sale_settle(self, 0);
    self->retries = 0;
    self->trips[0] = NULL;
    wake_in(self, 0);
}

// A device with a boot counter and a synchronised clock, a day after it was switched on.
static tillonce_time time_of(const till *self) {
    uint64_t now = self->world->now;
    return (tillonce_time){
        .monotonic_ms = 86400000 + now, .boot = 7, .wall = (uint32_t)(1798848000 + now / 1000)};
}

static uint32_t sale_index(const till *self, uint32_t id) {
    uint32_t index = 0;
    while (index < self->sale_count && self->sales[index]->intent.id != id) {
        index++;
    }
    return index;
}

// The main loop of core.h. Erases are told apart by whether the idle call made them.
static void core_wake(till *self) {
    tillonce_time now = time_of(self);
    uint64_t erases = self->flash->counters.erases;
    uint32_t sleep_ms;
    MUST(tillonce_core_step(self->core, &now, &sleep_ms));
    tillonce_intent intent;
    while (tillonce_core_next_change(self->core, &intent) == TILLONCE_OK) {
        uint32_t index = sale_index(self, intent.id);
        if (tillonce_is_over(intent.state) && index < self->sale_count) {
            REQUIRE(intent.state == TILLONCE_SUCCEEDED);
            if (!self->sales[index]->held) {
                MUST(tillonce_core_acknowledge(self->core, intent.id, TILLONCE_LAZY));
            }
            sale_settle(self, index);
        }
    }
    self->erases_in_checkouts += self->flash->counters.erases - erases;
    MUST(tillonce_core_idle(self->core));
    self->wake_at = UINT64_MAX;
    if (sleep_ms != TILLONCE_FOREVER && self->sale_count + self->trip_count > 0) {
        wake_in(self, sleep_ms);
    }
}

static void till_wake(void *subject) {
    till *self = subject;
    if (self->wake_at != self->world->now) {
        return;
    }
    self->wake_at = UINT64_MAX;
    (self->loop != NULL ? loop_wake : core_wake)(self);
}

static trip *trip_take(till *self, const tillonce_exchange *exchange) {
    uint32_t index = 0;
    while (self->trips[index]->exchange != exchange) {
        index++;
    }
    trip *taken = self->trips[index];
    self->trips[index] = self->trips[--self->trip_count];
    return taken;
}

static void transport_start(void *context, tillonce_exchange *exchange,
                            const tillonce_request *request) {
    till *self = context;
    REQUIRE(request->purpose <= TILLONCE_LOOKUP);
    trip *started = trip_start(self, self->sales[sale_index(self, request->intent)],
                               request->purpose == TILLONCE_SEND, request->fresh_connection);
    started->exchange = exchange;
    self->trips[self->trip_count++] = started;
}

static void transport_abort(void *context, tillonce_exchange *exchange) {
    trip_take(context, exchange)->dropped = true;
}

static void core_receive(till *self, const trip *request) {
    char paid[OUTCOME_BYTES + 1];
    bench_paid(paid, OUTCOME_BYTES);
    tillonce_ending ending = {.failure = request->failure};
    char body[DIALECT_TEXT_MAX];
    if (request->failure == TILLONCE_REASON_NONE) {
        key_reply said = request->reply;
        said.wording = (operation_wording){.status = 201, .body = paid};
        answer out = answer_in(body, sizeof body);
        dialect_word_plainly(&said, &out);
        ending = (tillonce_ending){.http_status = out.status, .kept = body, .kept_size = out.size};
        tillonce_exchange_body(request->exchange, body, out.size);
    }
    tillonce_time now = time_of(self);
    uint64_t erases = self->flash->counters.erases;
    tillonce_exchange_finish(trip_take(self, request->exchange)->exchange, &now, &ending);
    self->erases_in_checkouts += self->flash->counters.erases - erases;
    wake_in(self, 0);
}

void till_receive(trip *request) {
    (request->till->loop != NULL ? loop_receive : core_receive)(request->till, request);
}

bool till_may_send(trip *request) {
    till *self = request->till;
    if (self->loop != NULL) {
        return true;
    }
    tillonce_time now = time_of(self);
    wake_in(self, 0);
    return tillonce_exchange_may_send(request->exchange, &now);
}

void till_sell(till *self, sale *item) {
    REQUIRE(self->sale_count < TILL_SALES_MAX);
    self->sales[self->sale_count++] = item;
    item->submitted_at = self->world->now;
    if (self->loop == NULL) {
        bench_ref ref;
        char body[INTENT_BYTES];
        bench_body(body, self->body_size);
        tillonce_operation operation = bench_sale(ref, self->sold++, body);
        operation.send_within_ms = item->send_within_ms;
        tillonce_time now = time_of(self);
        uint64_t erases = self->flash->counters.erases;
        MUST(tillonce_core_submit(self->core, &now, &operation, TILLONCE_SYNC, &item->intent));
        self->erases_in_checkouts += self->flash->counters.erases - erases;
    }
    if (self->loop == NULL || self->sale_count == 1) {
        wake_in(self, 0);
    }
}

void till_hear_network_is_back(void *subject) {
    till *self = subject;
    if (self->loop == NULL) {
        tillonce_core_network_is_back(self->core);
    }
    if (self->loop == NULL || self->trips[0] == NULL) {
        wake_in(self, 0);
    }
}

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    uint64_t words[2] = {chance_next(context), chance_next(context)};
    memcpy(bytes, words, sizeof words);
    return true;
}

till *till_new(world *home, const retry_loop *loop, const medium_shape *shape, uint32_t exchanges) {
    till *self = bench_alloc(1, sizeof *self);
    *self = (till){.world = home, .loop = loop, .body_size = BODY_BYTES, .wake_at = UINT64_MAX};
    if (loop != NULL) {
        return self;
    }
    self->flash = medium_new(shape, 1);
    self->flash->storage.crc32 = fast_crc32;
    self->entropy = (tillonce_entropy){.context = &home->chance, .fill = entropy_fill};
    self->transport =
        (tillonce_transport){.context = self, .start = transport_start, .abort = transport_abort};
    uint32_t filter_bytes = self->flash->size / 200;
    self->config = (tillonce_core_config){
        .storage = &self->flash->storage,
        .entropy = &self->entropy,
        .transport = &self->transport,
        .endpoint = {.url = BENCH_URL, .profile = &tillonce_profile_generic},
        .settings = tillonce_default_settings(),
        .limits = {.intents = TILL_SALES_MAX,
                   .exchanges = exchanges,
                   .record_bytes = 1024,
                   .write_bytes = 256,
                   .filter_bytes = filter_bytes},
        .create = true,
    };
    size_t size = TILLONCE_CORE_MEMORY(TILL_SALES_MAX, exchanges, 1024, 256, filter_bytes);
    self->memory = bench_alloc(1, size);
    tillonce_time now = time_of(self);
    MUST(tillonce_core_open(&self->config, self->memory, size, &now, &self->core));
    return self;
}

void till_free(till *self) {
    REQUIRE(self->sale_count == 0);
    if (self->loop == NULL) {
        medium_free(self->flash);
    }
    free(self->memory);
    free(self);
}
