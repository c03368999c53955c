// The agenda, the link, and the way to the key server.
#include "world.h"

#include "chance.h"

#include <stdlib.h>

// The core's `Prefer: wait`.
#define LONG_POLL_MS 10000U

static const key_server server = {.type = SERVER_ATOMIC, .retention_ms = KEY_KEPT_FOREVER};

static bool is_before(const event *a, const event *b) {
    return a->at != b->at ? a->at < b->at : a->order < b->order;
}

void world_schedule(world *self, uint64_t at, void (*run)(void *subject), void *subject) {
    if (self->agenda_size == self->agenda_capacity) {
        self->agenda_capacity = 2 * self->agenda_capacity + 64;
        self->agenda = reallocarray(self->agenda, self->agenda_capacity, sizeof(event));
    }
    REQUIRE(self->agenda != NULL);
    event added = {at, self->scheduled++, run, subject};
    size_t place = self->agenda_size++;
    for (; place > 0 && is_before(&added, &self->agenda[(place - 1) / 2]);
         place = (place - 1) / 2) {
        self->agenda[place] = self->agenda[(place - 1) / 2];
    }
    self->agenda[place] = added;
}

void world_run(world *self) {
    while (self->agenda_size > 0) {
        event *heap = self->agenda;
        event first = heap[0];
        event last = heap[--self->agenda_size];
        size_t place = 0;
        for (size_t child = 1; child < self->agenda_size; child = 2 * place + 1) {
            child += child + 1 < self->agenda_size && is_before(&heap[child + 1], &heap[child]);
            if (!is_before(&heap[child], &last)) {
                break;
            }
            heap[place] = heap[child];
            place = child;
        }
        heap[place] = last;
        self->now = first.at;
        first.run(first.subject);
    }
}

void world_free(world *self) {
    free(self->agenda);
    free(self->load);
}

static void trip_end(void *subject) {
    trip *request = subject;
    if (!request->dropped) {
        request->till->idle_connections += request->failure == TILLONCE_REASON_NONE;
        till_receive(request);
    }
    free(request);
}

// A silence ends long after any till has given up on it.
static void trip_lose(trip *request) {
    world *home = request->till->world;
    request->failure = TILLONCE_REASON_NO_ANSWER;
    world_schedule(home, home->now + 100000, trip_end, request);
}

// The end of an operation is no event on the agenda: whoever looks next brings it about.
static void work_until(key_record *record, uint64_t time) {
    if (record->state == KEY_RUNNING && record->done_at <= time) {
        key_finish(&server, record, operation_ends_as(RESULT_DONE));
    }
}

uint32_t sale_charges(sale *about, uint64_t now) {
    work_until(&about->served, now);
    return about->served.operation.effects;
}

// Gives the time at which the answer leaves.
static uint64_t serve(trip *request, uint64_t now) {
    sale *about = request->sale;
    key_request asked = {.purpose = request->is_send ? TILLONCE_SEND : TILLONCE_LOOKUP,
                         .at = now,
                         .wait_ms = LONG_POLL_MS,
                         .work_ms = about->work_ms};
    work_until(&about->served, now);
    key_receipt receipt = key_receive(&server, &about->served, &asked);
    key_record by_then = about->served;
    work_until(&by_then, now + receipt.delay_ms);
    request->reply = key_answer(&server, &by_then, &asked, receipt.runs);
    request->reply.key = about->intent.key;
    request->reply.id = about->served.id;
    return now + receipt.delay_ms;
}

// Of six faults, two lose the request and two the answer in silence, one is a reset after the work
// and one is a proxy's 503.
static void trip_arrive(void *subject) {
    trip *request = subject;
    world *home = request->till->world;
    uint64_t *dice = &request->sale->dice;
    request->sale->requests++;
    uint32_t fault = chance_below(dice, 100) < home->faults ? 1 + chance_below(dice, 6) : 0;
    bool shed = home->capacity != 0 && ++home->load[home->now / 1000] > home->capacity;
    uint64_t leaves_at = home->now;
    if (fault == 6 || shed) {
        request->reply = (key_reply){.type = REPLY_BUSY};
    } else if (fault != 1 && fault != 2) {
        leaves_at = serve(request, home->now);
    }
    if (fault >= 1 && fault <= 4) {
        trip_lose(request);
        return;
    }
    request->failure = fault == 5 ? TILLONCE_REASON_NO_ANSWER : TILLONCE_REASON_NONE;
    world_schedule(home, leaves_at + home->rtt_ms / 2, trip_end, request);
}

static void trip_connect(void *subject) {
    trip *request = subject;
    world *home = request->till->world;
    if (request->dropped || home->now < home->down_until || !till_may_send(request)) {
        request->failure = TILLONCE_REASON_OFFLINE;
        trip_end(request);
        return;
    }
    world_schedule(home, home->now + home->rtt_ms / 2, trip_arrive, request);
}

trip *trip_start(till *from, sale *about, bool is_send, bool fresh_connection) {
    world *home = from->world;
    trip *request = bench_alloc(1, sizeof *request);
    *request = (trip){.till = from, .sale = about, .is_send = is_send};
    bool reuses = !fresh_connection && from->idle_connections > 0;
    from->idle_connections -= reuses;
    world_schedule(home, home->now + (reuses ? 0 : home->handshakes * home->rtt_ms), trip_connect,
                   request);
    return request;
}
