// What the salvage tests share: a shop that has traded on one medium, and a second to salvage into.
#ifndef TILLONCE_TESTS_BENCH_H
#define TILLONCE_TESTS_BENCH_H

#include "medium.h"
#include "shop.h"

#include <tillonce/salvage.h>

extern const medium_shape bench_flash;
extern const medium_shape bench_two_sectors;
extern const medium_shape bench_wide_units;
extern const medium_shape bench_file;

typedef struct bench {
    shop *till;
    medium *source;
    medium *target;
    tillonce_salvage_config config;
    tillonce_salvage_report report;
    uint32_t batch;
    uint32_t finished; // the first sales, which were acknowledged
} bench;

// One of two seals, or NULL in a build that has none.
const tillonce_seal *bench_seal(unsigned which);

void bench_begin(bench *self, const medium_shape *shape, const tillonce_seal *seal,
                 uint32_t finished);
void bench_end(bench *self);
void bench_blank_target(bench *self);
tillonce_error bench_salvage(bench *self);

// Taps every sale again on the store. Returns how many were charged twice or got a false verdict,
// and leaves the server's ledger as it was.
uint32_t bench_harm(bench *self, const medium *store);

// The offset of the text in the medium, or 0.
uint32_t bench_find(const medium *store, const char *text);

#endif
