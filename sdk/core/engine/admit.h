// Makes a new intent: finds it a key and room, and journals it.
#ifndef TILLONCE_ENGINE_ADMIT_H
#define TILLONCE_ENGINE_ADMIT_H

#include "state.h"
#include "submission.h"

// Its reference is sound, and free.
tillonce_error tlo_admit(tillonce_core *core, const tlo_submission *given, tillonce_intent *intent);

#endif
