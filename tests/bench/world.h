// Tills, a link and a server in virtual time, where the machine's load does not matter. A till is
// the real core on emulated flash, or a model of a retry loop.
#ifndef TILLONCE_BENCH_WORLD_H
#define TILLONCE_BENCH_WORLD_H

#include "bench.h"
#include "key_server/key_server.h"
#include "medium.h"

#include <tillonce/core.h>

#define TILL_SALES_MAX 32U
#define TILL_EXCHANGES 32U // as the easy API has

typedef struct world world;
typedef struct till till;
typedef struct trip trip;

typedef struct sale {
    uint64_t dice; // for the faults of its requests, so that every kind of till meets the same
    uint32_t work_ms;
    uint32_t send_within_ms; // 0: the default
    bool held;               // never acknowledged, so it stays live

    tillonce_intent intent;
    uint32_t requests;
    uint64_t submitted_at;
    uint64_t settled_at;
    key_record served;
} sale;

// Resends under one key, after a time-out or an error, one sale at a time.
typedef struct retry_loop {
    uint32_t timeout_ms;
    uint32_t pause_ms;
    bool doubles; // up to 5 s, with jitter, as stripe-node does
} retry_loop;

typedef struct event {
    uint64_t at;
    uint64_t order;
    void (*run)(void *subject);
    void *subject;
} event;

struct world {
    uint32_t rtt_ms;
    uint32_t handshakes; // round trips that a new connection takes
    uint32_t faults;     // of 100 requests
    uint64_t down_until; // no connection can be made before this
    uint32_t capacity;   // requests that the server takes each second; the rest get 503. 0: all
    uint32_t *load;      // with a capacity: the requests of each second

    uint64_t now;
    uint64_t chance;
    uint64_t scheduled;
    event *agenda;
    size_t agenda_size;
    size_t agenda_capacity;
};

// One request, from the till's point of view.
struct trip {
    till *till;
    sale *sale;
    tillonce_exchange *exchange; // NULL for a retry loop's
    bool is_send;
    bool dropped; // the till has lost interest
    tillonce_reason failure;
    key_reply reply;
};

struct till {
    world *world;
    uint32_t idle_connections;
    sale *sales[TILL_SALES_MAX]; // unsettled, oldest first
    uint32_t sale_count;
    uint64_t wake_at;
    trip *trips[TILL_EXCHANGES];
    uint32_t trip_count;

    const retry_loop *loop; // NULL: the core
    uint32_t retries;

    medium *flash;
    tillonce_entropy entropy;
    tillonce_transport transport;
    tillonce_core_config config;
    void *memory;
    tillonce_core *core;
    uint32_t sold;
    size_t body_size;
    uint64_t erases_in_checkouts; // the rest happen in the idle call
};

// world.c
void world_schedule(world *self, uint64_t at, void (*run)(void *subject), void *subject);
// Runs until nothing is left to happen.
void world_run(world *self);
void world_free(world *self);
trip *trip_start(till *from, sale *about, bool is_send, bool fresh_connection);
uint32_t sale_charges(sale *about, uint64_t now);

// world_till.c
till *till_new(world *home, const retry_loop *loop, const medium_shape *shape, uint32_t exchanges);
void till_free(till *self);
void till_sell(till *self, sale *item);
void till_hear_network_is_back(void *subject);
// What the link tells a till.
bool till_may_send(trip *request);
void till_receive(trip *request);

#endif
