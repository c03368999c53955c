// The searches. One world with everything in it would have too many states, so each search leaves
// something out.
#ifndef TILLONCE_TESTS_RULES_SCOPES_H
#define TILLONCE_TESTS_RULES_SCOPES_H

#include "world.h"

struct scope {
    const char *test; // that runs it
    const char *provider;
    const struct timing *timing;
    struct bounds bounds;
};

extern const struct scope scopes[];
extern const size_t scope_count;

#endif
