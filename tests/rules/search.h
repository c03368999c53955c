// Visits every state that a model can reach, breadth first.
#ifndef TILLONCE_TESTS_RULES_SEARCH_H
#define TILLONCE_TESTS_RULES_SEARCH_H

#include <stdio.h>

#include "world.h"

struct limits {
    size_t states;
    size_t steps; // 0 for any number
};

struct finding {
    size_t states;
    size_t in_the_gap;  // of those; they are neither checked nor followed
    size_t steps;       // from the start to the last state that was checked
    bool cut_short;     // it stopped at a limit, with states left to visit
    const char *broken; // the first property that fails, or NULL
    bool is_promise;
};

// Writes a shortest way to the broken property to `trace`, unless that is NULL.
struct finding search(const struct model *model, struct limits limits, FILE *trace);

#endif
