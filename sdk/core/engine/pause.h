// The pause for fresh credentials. The fault may be the server's, so it is tried again now and
// then.
#ifndef TILLONCE_ENGINE_PAUSE_H
#define TILLONCE_ENGINE_PAUSE_H

#include "state.h"

// An intent has been paused.
void tlo_pause_begin(tillonce_core *core);
// Lets every paused intent try again.
void tlo_pause_end(tillonce_core *core);
// Ends it if that is due.
void tlo_pause_step(tillonce_core *core);
// How long until it is due, or TILLONCE_FOREVER.
uint32_t tlo_pause_left(const tillonce_core *core);

#endif
