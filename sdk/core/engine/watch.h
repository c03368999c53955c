// After a person's verdict the server is asked for a while longer, since the person may be wrong.
// These are pure, as the three rules are, and take their place for an intent that is `watched`.
#ifndef TILLONCE_ENGINE_WATCH_H
#define TILLONCE_ENGINE_WATCH_H

#include "change.h"
#include "judge.h"

// A person settles an intent in review.
tlo_change tlo_on_resolve(tlo_facts *facts, tillonce_state as, const tlo_situation *situation);
// The same for a payment whose reversal is in doubt. These are the reversal's facts.
tlo_change tlo_on_resolve_reversal(tlo_facts *facts, bool given_back,
                                   const tlo_situation *situation);
// The application acknowledges it. It keeps its slot, unseen, until the watch is over.
tlo_change tlo_on_dismiss(tlo_facts *facts);

// Whether to ask no more. Only an intent of this core's endpoint `can_be_asked`.
bool tlo_watch_is_over(const tlo_facts *facts, const tlo_situation *situation, bool can_be_asked);
// The pause after a question, which grows.
uint32_t tlo_watch_pause(const tlo_facts *facts);
// A result that is found either ends the watch, or brings the intent back to review.
tlo_change tlo_watch_apply(tlo_facts *facts, const tlo_evidence *evidence);
void tlo_on_watch_over(tlo_facts *facts);

#endif
