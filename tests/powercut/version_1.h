// Stores of format version 1. Plain sales whose answers give no amounts have the same records in
// both versions, so such a store needs only other headers.
#ifndef TILLONCE_TESTS_VERSION_1_H
#define TILLONCE_TESTS_VERSION_1_H

#include "till.h"

// For a till whose medium has had no faults. It cuts the power, and leaves the till down.
void version_1_relabel(till *self);
// Whether the open store has yet to be upgraded.
bool version_1_is_current(const till *self);
// Checks that no block of version 1 holds what only version 2 may.
void version_1_audit(till *self);

#endif
