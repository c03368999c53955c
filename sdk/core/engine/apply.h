// The second of the three rules: what one piece of evidence makes of an intent's facts.
#ifndef TILLONCE_ENGINE_APPLY_H
#define TILLONCE_ENGINE_APPLY_H

#include "change.h"
#include "judge.h"

// The intent is open, and the situation no longer counts the request that has ended.
tlo_change tlo_apply(tlo_facts *facts, const tlo_evidence *evidence,
                     const tlo_situation *situation);

#endif
