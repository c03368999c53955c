// All that can happen next.
#ifndef TILLONCE_TESTS_RULES_STEPS_H
#define TILLONCE_TESTS_RULES_STEPS_H

#include "world.h"

#define STEPS_MAX 64

struct step {
    const char *words;
    struct world world; // afterwards
};

struct steps {
    size_t count;
    struct step list[STEPS_MAX];
};

void steps_at_first(const struct model *model, struct steps *steps);
// `plan` is the till's. While the intent is open, the first step is what happens if the network is
// dead and nobody helps, so following first steps must lead to an end.
void steps_from(const struct model *model, const struct world *from, tlo_plan plan,
                struct steps *steps);

#endif
