// What a new intent takes from its operation, and from the profile, the clock and the endpoint.
#ifndef TILLONCE_ENGINE_NEW_TERMS_H
#define TILLONCE_ENGINE_NEW_TERMS_H

#include "state.h"
#include "submission.h"

// All but its name, its parent, its money and its request's bytes.
void tlo_new_terms(const tillonce_core *core, const tlo_submission *given, tlo_terms *terms);

#endif
