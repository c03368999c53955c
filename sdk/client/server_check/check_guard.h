// Whether a server lets one reference have two effects.
#ifndef TILLONCE_CHECK_GUARD_H
#define TILLONCE_CHECK_GUARD_H

#include "trial.h"

void try_guard(struct trial *known, bool has_lookup);

#endif
