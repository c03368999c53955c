// Seeded random numbers (SplitMix64), the same on every platform. The state is the seed.
#ifndef TILLONCE_TESTS_CHANCE_H
#define TILLONCE_TESTS_CHANCE_H

#include <stdbool.h>
#include <stdint.h>

static inline uint64_t chance_next(uint64_t *state) {
    uint64_t mixed = *state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

static inline uint32_t chance_below(uint64_t *state, uint32_t bound) {
    return (uint32_t)(((chance_next(state) >> 32) * bound) >> 32);
}

static inline bool chance_one_in(uint64_t *state, uint32_t odds) {
    return chance_below(state, odds) == 0;
}

#endif
