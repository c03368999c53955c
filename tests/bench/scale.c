// Each call of the easy API on one store. It also leaves a store of as many queued intents for URL,
// as "filled". Usage: bench-scale URL INTENTS BODY_BYTES STORE_MIB [SEAL_KEY_FILE]
#include "desk.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <tillonce/seal.h>
#include <unistd.h>

#define REPEATS 5U
#define SAMPLES_MAX 200U

typedef struct shop {
    tillonce_config config;
    uint32_t count;
    char *body;
    tillonce_client *client;
    double samples[SAMPLES_MAX];
    size_t sample_count;
    double started;
} shop;

static void watch_start(shop *self) {
    self->started = bench_now_us();
}

// Keeps the latest samples, which are those of the fullest store.
static void watch_stop(shop *self) {
    self->samples[self->sample_count++ % SAMPLES_MAX] = bench_now_us() - self->started;
}

static void watch_report(shop *self, const char *name) {
    size_t count = self->sample_count < SAMPLES_MAX ? self->sample_count : SAMPLES_MAX;
    printf("\"%s\":%f,", name, bench_quantile(self->samples, count, 0.5));
    self->sample_count = 0;
}

static void submit_each(shop *self, uint32_t count, bool are_repeats) {
    for (uint32_t i = 0; i < count; i++) {
        bench_ref ref;
        tillonce_intent intent;
        uint32_t number = are_repeats ? i * 7919 % self->count : i;
        tillonce_operation sale = bench_sale(ref, number, self->body);
        watch_start(self);
        MUST(tillonce_submit(self->client, &sale, &intent));
        watch_stop(self);
        REQUIRE(intent.duplicate == are_repeats);
    }
}

static size_t heap_bytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void time_queued(shop *self) {
    submit_each(self, self->count, false);
    watch_report(self, "submit");
    submit_each(self, SAMPLES_MAX, true);
    watch_report(self, "duplicate");
    for (uint32_t i = 0; i < REPEATS; i++) {
        tillonce_intent *intents;
        size_t count;
        watch_start(self);
        MUST(tillonce_list(self->client, NULL, &intents, &count));
        watch_stop(self);
        REQUIRE(count == self->count);
        free(intents);
    }
    watch_report(self, "list");
    for (uint32_t i = 0; i < REPEATS; i++) {
        tillonce_close(self->client);
        watch_start(self);
        MUST(tillonce_open(&self->config, &self->client));
        watch_stop(self);
    }
    watch_report(self, "open");
    watch_start(self);
    MUST(tillonce_compact(self->client));
    watch_stop(self);
    watch_report(self, "compact");
}

static void time_settling(shop *self) {
    size_t count;
    watch_start(self);
    tillonce_start(self->client);
    MUST(tillonce_drain(self->client, 300000, &count));
    watch_stop(self);
    REQUIRE(count == 0);
    watch_report(self, "drain");
    tillonce_intent *intents;
    MUST(tillonce_list(self->client, NULL, &intents, &count));
    for (size_t i = 0; i < count; i++) {
        REQUIRE(intents[i].state == TILLONCE_SUCCEEDED);
        watch_start(self);
        MUST(tillonce_acknowledge(self->client, &intents[i], TILLONCE_SYNC));
        watch_stop(self);
    }
    watch_report(self, "acknowledge");
    free(intents);
}

// With libcurl, and after the tidying that follows an open. The sleep itself is one switch.
static long idle_wakes(const shop *self) {
    tillonce_config config = self->config;
    config.link = NULL;
    config.start_paused = false;
    tillonce_client *client;
    MUST(tillonce_open(&config, &client));
    sleep(1);
    struct rusage before;
    struct rusage after;
    getrusage(RUSAGE_SELF, &before);
    sleep(2);
    getrusage(RUSAGE_SELF, &after);
    tillonce_close(client);
    return after.ru_nvcsw - before.ru_nvcsw - 1;
}

int main(int argc, char **argv) {
    REQUIRE(argc == 6 || argc == 5);
    mallopt(M_ARENA_MAX, 1); // mallinfo2() must see every thread's memory
    size_t body_size = strtoul(argv[3], NULL, 10);
    shop self = {.config = desk_config("store"),
                 .count = (uint32_t)strtoul(argv[2], NULL, 10),
                 .body = bench_alloc(body_size + 1, 1)};
    REQUIRE(self.count > 0);
    bench_body(self.body, body_size);
    self.config.store_bytes = (uint32_t)strtoul(argv[4], NULL, 10) << 20U;
    self.config.url = argv[1];
    self.config.start_paused = true;
    tillonce_sealer sealer = {0};
    if (argc == 6) {
        MUST(tillonce_sealer_open_file(argv[5], &sealer));
        self.config.seal = &sealer.seal;
    }
    printf("{");
    size_t heap_before = heap_bytes();
    MUST(tillonce_open(&self.config, &self.client));
    time_queued(&self);
    time_settling(&self);
    printf("\"heap\":%zu,", heap_bytes() - heap_before);
    tillonce_close(self.client);
    printf("\"wakes\":%ld}\n", idle_wakes(&self));
    self.config.store = "filled";
    MUST(tillonce_open(&self.config, &self.client));
    submit_each(&self, self.count, false);
    tillonce_close(self.client);
    tillonce_sealer_close(&sealer);
    free(self.body);
    return 0;
}
