#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

void bench_fail(const char *what) {
    fprintf(stderr, "benchmark: %s does not hold. %s\n", what, tillonce_last_error());
    exit(1);
}

void *bench_alloc(size_t count, size_t size) {
    void *memory = calloc(count, size);
    REQUIRE(memory != NULL);
    return memory;
}

double bench_now_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

double bench_mean(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum / (double)count;
}

static int compare(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare);
    return values[(size_t)(share * (double)(count - 1) + 0.5)];
}

static void fill(char *text, size_t size, const char *start) {
    static const char filler[] = "2 x flat white, 1 x date cake 12.50; ";
    size_t at = (size_t)snprintf(text, size, "{%s,\"note\":\"", start);
    REQUIRE(at + 2 <= size);
    for (; at < size - 2; at++) {
        text[at] = filler[at % (sizeof filler - 1)];
    }
    memcpy(text + at, "\"}", 3);
}

void bench_body(char *text, size_t size) {
    fill(text, size, "\"amount\":1250,\"currency\":\"SAR\"");
}

void bench_paid(char *text, size_t size) {
    fill(text, size, "\"id\":\"pay_7Hq2LmX9cT4e\",\"status\":\"succeeded\"");
}

tillonce_operation bench_sale(bench_ref ref, uint32_t number, const char *body) {
    snprintf(ref, sizeof(bench_ref), "T1/2027-01-02/%06u", number % 1000000);
    return (tillonce_operation){
        .ref = ref, .path = BENCH_PATH, .body = body, .amount = 1250, .currency = "SAR"};
}

void bench_found(char *text, size_t capacity, const char *key, const char *paid) {
    snprintf(
        text, capacity,
        "{\"key\":\"%.36s\",\"state\":\"completed\",\"response\":{\"status\":201,\"body\":%s}}",
        key, paid);
}
