// Lets a second tap join the intent of the first.
#ifndef TILLONCE_ENGINE_JOIN_H
#define TILLONCE_ENGINE_JOIN_H

#include "state.h"
#include "submission.h"

// Takes the operation as a repeat of the intent that was found, if they are the same request.
tillonce_error tlo_join(tillonce_core *core, const tlo_submission *given, tillonce_intent *intent);

#endif
