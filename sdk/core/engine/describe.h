// Shows intents to the application, from their records and, while they live, their slots.
#ifndef TILLONCE_ENGINE_DESCRIBE_H
#define TILLONCE_ENGINE_DESCRIBE_H

#include "state.h"

// All that its terms and its slot say, which is all there is of one that has just been admitted.
void tlo_describe_terms(const tillonce_core *core, const tlo_terms *terms, tillonce_intent *intent);
// As tillonce_core_get(), which is this without an index. False if it is not found.
bool tlo_describe_intent(tillonce_core *core, const tlo_index *index, uint32_t id,
                         tillonce_intent *intent);

#endif
