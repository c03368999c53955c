// What the benchmark's programs share. Each prints JSON Lines, which the Python parts judge.
#ifndef TILLONCE_BENCH_H
#define TILLONCE_BENCH_H

#include <tillonce/tillonce.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define BENCH_URL "https://shop.invalid"
#define BENCH_PATH "/payments"
// An ordinary sale's reference, path and body together, and its answer.
#define INTENT_BYTES 304U
#define OUTCOME_BYTES 128U

// A figure from a run that went wrong is worthless, so these end the program.
_Noreturn void bench_fail(const char *what);
#define REQUIRE(condition) ((condition) ? (void)0 : bench_fail(#condition))
#define MUST(call) REQUIRE((call) == TILLONCE_OK)

void *bench_alloc(size_t count, size_t size);
double bench_now_us(void);
double bench_mean(const double *values, size_t count);
// Sorts the values.
double bench_quantile(double *values, size_t count, double share);

// JSON of exactly `size` bytes, and a NUL: an order, and the answer that it was paid.
void bench_body(char *text, size_t size);
void bench_paid(char *text, size_t size);
// The status document of a key whose operation gave that answer.
void bench_found(char *text, size_t capacity, const char *key, const char *paid);

typedef char bench_ref[sizeof "T1/2027-01-02/000000"];
#define BODY_BYTES (INTENT_BYTES - (sizeof(bench_ref) - 1) - (sizeof BENCH_PATH - 1))
tillonce_operation bench_sale(bench_ref ref, uint32_t number, const char *body);

#endif
