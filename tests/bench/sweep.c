// The delay that a bad link adds to a checkout, over many links, beside tuned retry loops.
#include "chance.h"
#include "world.h"

#include <stdio.h>

#define SEEDS 5U
#define CHECKOUTS 400U // of each seed
#define HISTORY 50U    // checkouts before those that count
#define TOTAL ((size_t)SEEDS * CHECKOUTS)

// Nine payments in ten take the first range, and the tenth takes the second.
typedef struct server {
    const char *name;
    uint32_t work_ms[2][2];
} server;

static const server usual = {"usual", {{300, 1200}, {3000, 6000}}};
static const server fast = {"fast", {{30, 120}, {200, 600}}};
static const server slow = {"slow", {{2000, 5000}, {8000, 20000}}};
static const server steady = {"steady", {{3000, 3010}, {3000, 3010}}};

typedef struct setting {
    const server *server;
    uint32_t rtt_ms;
    uint32_t faults;
    uint32_t handshakes;
} setting;

static const setting settings[] = {
    {&usual, 300, 30, 0},  {&usual, 50, 30, 0},  {&usual, 150, 30, 0}, {&usual, 600, 30, 0},
    {&usual, 1000, 30, 0}, {&usual, 300, 2, 0},  {&usual, 300, 10, 0}, {&usual, 300, 20, 0},
    {&usual, 300, 50, 0},  {&fast, 50, 30, 0},   {&fast, 300, 30, 0},  {&slow, 300, 10, 0},
    {&slow, 300, 30, 0},   {&usual, 300, 30, 2}, {&usual, 50, 0, 0},   {&usual, 300, 0, 0},
    {&usual, 1000, 0, 0},  {&fast, 50, 0, 0},    {&slow, 300, 0, 0},   {&steady, 50, 0, 0},
    {&steady, 300, 0, 0},
};

typedef struct entrant {
    const retry_loop *loop;
    uint32_t exchanges;
    bool has_history;
} entrant;

typedef struct score {
    double mean_s;
    double p95_s;
    double requests;
} score;

static sale sale_draw(const server *from, uint64_t seed, uint32_t number) {
    // With a long deadline every sale ends as paid, and its whole wait counts.
    sale item = {.dice = seed << 32U | number, .send_within_ms = 3600000};
    item.dice = chance_next(&item.dice);
    const uint32_t *range = from->work_ms[chance_one_in(&item.dice, 10)];
    item.work_ms = range[0] + chance_below(&item.dice, range[1] - range[0]);
    return item;
}

static score race(const setting *link, entrant who) {
    static const medium_shape shape = {"small", 4096, 4, 8, 0xFF, false, false};
    static double delays[TOTAL];
    double requests = 0;
    for (uint32_t seed = 0; seed < SEEDS; seed++) {
        world home = {.rtt_ms = link->rtt_ms,
                      .faults = link->faults,
                      .handshakes = link->handshakes,
                      .chance = seed};
        till *shop = NULL;
        for (uint32_t i = who.has_history ? 0 : HISTORY; i < HISTORY + CHECKOUTS; i++) {
            shop = shop != NULL ? shop : till_new(&home, who.loop, &shape, who.exchanges);
            shop->idle_connections = 1; // from the warm-up
            home.now += 60000;
            sale item = sale_draw(link->server, seed, i);
            till_sell(shop, &item);
            world_run(&home);
            if (i >= HISTORY) {
                uint64_t least = item.submitted_at + item.work_ms + link->rtt_ms;
                delays[seed * CHECKOUTS + i - HISTORY] = (double)(item.settled_at - least) / 1000;
                requests += item.requests;
            }
            if (!who.has_history || i + 1 == HISTORY + CHECKOUTS) {
                till_free(shop);
                shop = NULL;
            }
        }
        world_free(&home);
    }
    return (score){bench_mean(delays, TOTAL), bench_quantile(delays, TOTAL, 0.95),
                   requests / TOTAL};
}

// The loop with the least mean, and the least p95 of any loop, as tuned for this very link.
static score best_loop(const setting *link) {
    static const uint32_t timeouts_ms[] = {250, 500, 1000, 2000, 4000, 8000, 30000};
    score best = {1e9, 1e9, 0};
    for (size_t i = 0; i < 2 * COUNT_OF(timeouts_ms); i++) {
        retry_loop loop = {timeouts_ms[i / 2], i % 2 != 0 ? 500 : 1000, i % 2 != 0};
        if (loop.timeout_ms <= (link->handshakes + 1) * link->rtt_ms) {
            continue; // it would never hear an answer
        }
        score next = race(link, (entrant){.loop = &loop, .has_history = true});
        best.p95_s = next.p95_s < best.p95_s ? next.p95_s : best.p95_s;
        if (next.mean_s < best.mean_s) {
            best = (score){next.mean_s, best.p95_s, next.requests};
        }
    }
    return best;
}

static void score_print(const char *name, score result) {
    printf(",\"%s\":{\"mean\":%f,\"p95\":%f,\"requests\":%f}", name, result.mean_s, result.p95_s,
           result.requests);
}

int main(void) {
    for (const setting *link = settings; link < settings + COUNT_OF(settings); link++) {
        printf("{\"server\":\"%s\",\"rtt\":%u,\"faults\":%u,\"handshakes\":%u", link->server->name,
               link->rtt_ms, link->faults, link->handshakes);
        score_print("loop", best_loop(link));
        score_print("new", race(link, (entrant){NULL, TILL_EXCHANGES, false}));
        score_print("known", race(link, (entrant){NULL, TILL_EXCHANGES, true}));
        score_print("single", race(link, (entrant){NULL, 1, true}));
        puts("}");
    }
    return 0;
}
