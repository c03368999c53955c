// A step of a trace, in words.
#ifndef TILLONCE_TESTS_RULES_DESCRIBE_H
#define TILLONCE_TESTS_RULES_DESCRIBE_H

#include <stdio.h>

#include "world.h"

// One line: what has happened, and how things then stand.
void describe(FILE *out, const char *words, const struct world *world, tlo_plan plan);

#endif
