// Whether a server claims a key before it acts.
#ifndef TILLONCE_CHECK_CLAIMS_H
#define TILLONCE_CHECK_CLAIMS_H

#include "trial.h"

// Looks for a second result among duplicates that are sent at once.
void try_races(tl_server_check *check);

// True if a duplicate that arrives in the middle of the work is shown not to do that work.
bool try_overlaps(const struct trial *known, bool has_lookup);

#endif
