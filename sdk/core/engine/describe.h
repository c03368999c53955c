// Shows intents to the application, from their records and, while they live, their slots.
#ifndef TILLONCE_ENGINE_DESCRIBE_H
#define TILLONCE_ENGINE_DESCRIBE_H

#include "state.h"

// Fills in all but what only its status record holds.
void tlo_describe_terms(const tillonce_core *core, const tlo_terms *terms, tillonce_intent *intent);

#endif
