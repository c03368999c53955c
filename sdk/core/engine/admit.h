// Makes a new intent: finds it a key and room, and journals it.
#ifndef TILLONCE_ENGINE_ADMIT_H
#define TILLONCE_ENGINE_ADMIT_H

#include "state.h"
#include "submission.h"

static inline bool tlo_is_refusal_over_payment(tillonce_error error) {
    return error == TILLONCE_ERR_EXCEEDS_BALANCE || error == TILLONCE_ERR_OTHER_CURRENCY;
}

// Its reference is sound, and free. `parent` is what its `parent_ref` names, or NULL, and may be
// `intent` itself. A refusal over its payment leaves that id in `intent->payment`.
tillonce_error tlo_admit(tillonce_core *core, const tlo_submission *given,
                         const tillonce_intent *parent, tillonce_intent *intent);

#endif
