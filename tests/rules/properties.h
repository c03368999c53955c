// What must hold in every state. Each returns the words for the first that does not, or NULL.
//
// They go by the server, the scene, the state that the till shows and what it is about to do. None
// reads the facts that the rules decide by.
#ifndef TILLONCE_TESTS_RULES_PROPERTIES_H
#define TILLONCE_TESTS_RULES_PROPERTIES_H

#include "world.h"

// The five promises.
const char *broken_promise(const struct model *model, const struct world *world, tlo_plan plan);
// What docs/states.md leads a shop to expect beyond them.
const char *broken_expectation(const struct model *model, const struct world *world, tlo_plan plan);

// With no clock, the till can count only from its start.
static inline uint32_t give_up_time(const struct model *model, const struct scene *scene) {
    uint32_t counted_from = scene->knows_time ? 0 : scene->recent.booted_at;
    return counted_from + scene->history.first_left_at + model->timing.give_up;
}

#endif
