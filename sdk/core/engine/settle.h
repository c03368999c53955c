// The end of an intent that is over: a person's verdict, the goods, and the acknowledgement.
#ifndef TILLONCE_ENGINE_SETTLE_H
#define TILLONCE_ENGINE_SETTLE_H

#include "state.h"

// NOT_SETTLED unless the intent is shown as succeeded or failed. Otherwise `first` gets the slot to
// acknowledge and `second` that of its reversal. Either may be NULL, for nothing to do.
tillonce_error tlo_settle_prepare(tillonce_core *core, uint32_t id, tlo_slot **first,
                                  tlo_slot **second);
// Lazily. NULL is allowed.
void tlo_settle_acknowledge(tillonce_core *core, tlo_slot *slot);
// Frees its slot too, if it was acknowledged meanwhile.
void tlo_settle_end_watch(tillonce_core *core, tlo_slot *slot);
// Does so for every such intent, to make room for a sale. False if there was none.
bool tlo_settle_drop_dismissed(tillonce_core *core);

#endif
