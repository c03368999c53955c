// The classes of profile, each with a server that fits it.
#ifndef TILLONCE_TESTS_RULES_PROVIDERS_H
#define TILLONCE_TESTS_RULES_PROVIDERS_H

#include "world.h"

// Aborts if there is none.
const struct provider *provider_named(const char *name);

#endif
