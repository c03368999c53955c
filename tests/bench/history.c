// A long history beside a short one.
// Usage: bench-history fill STORE SALES     finishes that many sales, 1,000 a day
//        bench-history time STORE SALES STORE SALES   the easy API's calls, by turns on the two
//        bench-history peak PROGRAM ARGUMENT...       its time and memory, without its output
#include "desk.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define SALES_A_DAY 1000U
#define BATCH 250U
#define ROUNDS 40U
#define CALLS_A_ROUND 5U
#define SAMPLES ((size_t)ROUNDS * CALLS_A_ROUND)

typedef char day_ref[32];

typedef struct shop {
    const char *store;
    uint32_t sales;
    double opens[ROUNDS];
    double submits[SAMPLES];
    double repeats[SAMPLES];
} shop;

static char body[BODY_BYTES + 1];

static tillonce_operation sale_of(day_ref ref, uint32_t number) {
    snprintf(ref, sizeof(day_ref), "T1/day-%04u/%03u", number / SALES_A_DAY, number % SALES_A_DAY);
    return (tillonce_operation){.ref = ref, .path = BENCH_PATH, .body = body};
}

static tillonce_client *client_open(const char *store) {
    tillonce_config config = desk_config(store);
    tillonce_client *client;
    MUST(tillonce_open(&config, &client));
    return client;
}

static void sales_finish(tillonce_client *client, uint32_t first, uint32_t count) {
    static day_ref refs[BATCH];
    static tillonce_operation operations[BATCH];
    static tillonce_intent intents[BATCH];
    tillonce_error results[BATCH];
    for (uint32_t i = 0; i < count; i++) {
        operations[i] = sale_of(refs[i], first + i);
    }
    MUST(tillonce_submit_batch(client, operations, count, intents, results));
    MUST(tillonce_drain(client, 60000, NULL));
    for (uint32_t i = 0; i < count; i++) {
        desk_finish(client, &intents[i]);
    }
}

// The last day goes sale by sale, so that the journal is left as a till leaves it.
static void fill(const char *store, uint32_t sales) {
    tillonce_client *client = client_open(store);
    for (uint32_t done = 0; done < sales;) {
        uint32_t count = sales - done >= SALES_A_DAY + BATCH ? BATCH : 1;
        sales_finish(client, done, count);
        done += count;
    }
    tillonce_close(client);
}

static void round_time(shop *self, uint32_t round) {
    double started = bench_now_us();
    tillonce_client *client = client_open(self->store);
    self->opens[round] = bench_now_us() - started;
    for (uint32_t i = round * CALLS_A_ROUND; i < (round + 1) * CALLS_A_ROUND; i++) {
        day_ref ref;
        tillonce_intent intent;
        tillonce_operation sale = sale_of(ref, (uint32_t)(i * 2654435761ULL % self->sales));
        started = bench_now_us();
        REQUIRE(tillonce_submit(client, &sale, &intent) == TILLONCE_ERR_ACKNOWLEDGED);
        self->repeats[i] = bench_now_us() - started;
    }
    // These come last, since a repeat would pay for the sync of a lazy acknowledgement.
    for (uint32_t i = round * CALLS_A_ROUND; i < (round + 1) * CALLS_A_ROUND; i++) {
        day_ref ref;
        tillonce_intent intent;
        tillonce_operation sale = sale_of(ref, self->sales + i);
        started = bench_now_us();
        MUST(tillonce_submit(client, &sale, &intent));
        self->submits[i] = bench_now_us() - started;
        desk_finish(client, &intent);
    }
    tillonce_close(client);
}

static void time_both(char **words) {
    static shop shops[2];
    for (size_t i = 0; i < COUNT_OF(shops); i++) {
        shops[i].store = words[2 * i];
        shops[i].sales = (uint32_t)strtoul(words[2 * i + 1], NULL, 10);
    }
    for (uint32_t round = 0; round < ROUNDS; round++) {
        round_time(&shops[0], round);
        round_time(&shops[1], round);
    }
    for (size_t i = 0; i < COUNT_OF(shops); i++) {
        printf("{\"open\":%f,\"submit\":%f,\"repeat\":%f}\n",
               bench_quantile(shops[i].opens, ROUNDS, 0.5),
               bench_quantile(shops[i].submits, SAMPLES, 0.5),
               bench_quantile(shops[i].repeats, SAMPLES, 0.5));
    }
}

// A child's peak starts from its parent's size, so the parent must be a small one.
static void peak(char **words) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    double started = bench_now_us();
    pid_t child;
    int status;
    struct rusage usage;
    REQUIRE(posix_spawn(&child, words[0], &actions, NULL, words, environ) == 0);
    REQUIRE(wait4(child, &status, 0, &usage) == child && status == 0);
    printf("{\"us\":%f,\"bytes\":%ld}\n", bench_now_us() - started, usage.ru_maxrss * 1024);
    posix_spawn_file_actions_destroy(&actions);
}

int main(int argc, char **argv) {
    bench_body(body, BODY_BYTES);
    if (argc == 4 && strcmp(argv[1], "fill") == 0) {
        fill(argv[2], (uint32_t)strtoul(argv[3], NULL, 10));
    } else if (argc == 6 && strcmp(argv[1], "time") == 0) {
        time_both(argv + 2);
    } else {
        REQUIRE(argc > 2 && strcmp(argv[1], "peak") == 0);
        peak(argv + 2);
    }
    return EXIT_SUCCESS;
}
