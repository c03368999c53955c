// Looks up many intents in the order of their ids, wherever each is kept.
#ifndef TILLONCE_HISTORY_LOOKUP_H
#define TILLONCE_HISTORY_LOOKUP_H

#include "state.h"

tlo_places tl_lookup_places(tl_history *history, uint32_t id);
// False if the store does not know it, and on failure.
bool tl_lookup_intent(tl_history *history, uint32_t id, tillonce_intent *intent);
// When it was submitted, even if no reliable clock was at hand then.
tl_date tl_lookup_date(tl_history *history, const tillonce_intent *intent);

#endif
