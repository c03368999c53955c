// A fleet comes back from an outage, during which each till stored some sales.
#include "chance.h"
#include "world.h"

#include <stdio.h>
#include <stdlib.h>

#define TILLS 10000U
#define SALES 3U // of each till
#define OUTAGE_MS 600000U
#define CAPACITY 2000U
#define SECONDS_MAX 7200U

typedef struct purchase {
    till *shop;
    sale item;
} purchase;

static void purchase_make(void *subject) {
    purchase *made = subject;
    till_sell(made->shop, &made->item);
}

static void recover(const char *name, const retry_loop *loop, bool told) {
    static const medium_shape shape = {"small", 4096, 4, 8, 0xFF, false, false};
    static till *shops[TILLS];
    static double waits[TILLS * SALES];
    world home = {.rtt_ms = 300,
                  .handshakes = 2,
                  .down_until = OUTAGE_MS,
                  .capacity = CAPACITY,
                  .load = bench_alloc(SECONDS_MAX, sizeof(uint32_t))};
    purchase *purchases = bench_alloc(COUNT_OF(waits), sizeof *purchases);
    uint64_t dice = 1;
    for (uint32_t i = 0; i < TILLS; i++) {
        shops[i] = till_new(&home, loop, &shape, 2 * SALES);
        for (purchase *made = purchases + i * SALES; made < purchases + (i + 1) * SALES; made++) {
            *made = (purchase){
                shops[i], {.work_ms = 300 + chance_below(&dice, 900), .send_within_ms = 3600000}};
            world_schedule(&home, chance_below(&dice, OUTAGE_MS), purchase_make, made);
        }
        if (told) {
            world_schedule(&home, OUTAGE_MS, till_hear_network_is_back, shops[i]);
        }
    }
    world_run(&home);
    uint32_t peak = 0;
    uint32_t requests = 0;
    for (uint32_t i = 0; i < SECONDS_MAX; i++) {
        peak = home.load[i] > peak ? home.load[i] : peak;
        requests += home.load[i];
    }
    for (size_t i = 0; i < COUNT_OF(waits); i++) {
        waits[i] = (double)(purchases[i].item.settled_at - OUTAGE_MS) / 1000;
    }
    printf("{\"name\":\"%s\",\"told\":%d,\"peak\":%u,\"requests\":%u,\"half\":%f,\"all\":%f}\n",
           name, told, peak, requests, bench_quantile(waits, COUNT_OF(waits), 0.5),
           bench_quantile(waits, COUNT_OF(waits), 1));
    for (uint32_t i = 0; i < TILLS; i++) {
        till_free(shops[i]);
    }
    free(purchases);
    world_free(&home);
}

int main(void) {
    for (int told = 0; told < 2; told++) {
        recover("tillonce", NULL, told);
        recover("retry every 1 s", &(retry_loop){30000, 1000, false}, told);
        recover("retry every 5 s", &(retry_loop){30000, 5000, false}, told);
        recover("retry every 30 s", &(retry_loop){30000, 30000, false}, told);
    }
    return 0;
}
