// Holds the JSON reader to jansson, for the property tests and the fuzzer.
#ifndef TILLONCE_TESTS_JSON_ORACLE_H
#define TILLONCE_TESTS_JSON_ORACLE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct oracle_result {
    bool well_formed;  // by the reader's word
    const char *fault; // NULL if it did all that it should
} oracle_result;

// Reads the text whole, and again in pieces whose sizes come from `seed`. The verdict and every
// value's path, text and place must be the same both times, and the same as jansson's.
oracle_result oracle_check(const char *text, size_t size, uint64_t seed);

#endif
