// Wear on 256 KiB of emulated NOR flash.
#include "chance.h"
#include "world.h"

#include <stdio.h>
#include <string.h>

#define WARM_UP 2000U
#define CHECKOUTS 10000U

static void sell(till *shop, uint32_t count, bool held) {
    for (uint32_t i = 0; i < count; i++) {
        sale item = {.work_ms = 300 + chance_below(&shop->world->chance, 900), .held = held};
        shop->world->now += 60000;
        till_sell(shop, &item);
        world_run(shop->world);
    }
}

static void wear(uint32_t live, bool key_counts) {
    world home = {.rtt_ms = 300};
    till *shop = till_new(&home, NULL, &medium_nor_256k, 2);
    shop->body_size -= key_counts ? TILLONCE_KEY_LENGTH : 0;
    sell(shop, live, true);
    sell(shop, WARM_UP, false);
    medium *flash = shop->flash;
    flash->counters = (medium_counters){0};
    memset(flash->sector_erases, 0, flash->shape.sector_count * sizeof(uint32_t));
    shop->erases_in_checkouts = 0;
    sell(shop, CHECKOUTS, false);
    REQUIRE(tillonce_core_counters(shop->core)->live == live);
    uint32_t hottest = 0;
    for (uint32_t i = 0; i < flash->shape.sector_count; i++) {
        hottest = flash->sector_erases[i] > hottest ? flash->sector_erases[i] : hottest;
    }
    printf(
        "{\"live\":%u,\"key_counts\":%d,\"erases\":%f,\"programmed\":%f,\"read\":%f,"
        "\"hottest\":%u,\"in_checkouts\":%u}\n",
        live, key_counts, (double)flash->counters.erases / CHECKOUTS,
        (double)flash->counters.programmed_bytes / CHECKOUTS,
        (double)flash->counters.read_bytes / CHECKOUTS, hottest,
        (unsigned)shop->erases_in_checkouts);
    till_free(shop);
    world_free(&home);
}

int main(void) {
    for (int key_counts = 0; key_counts < 2; key_counts++) {
        wear(0, key_counts);
        wear(20, key_counts);
    }
    return 0;
}
