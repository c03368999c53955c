#ifndef TILLONCE_HISTORY_HORIZON_H
#define TILLONCE_HISTORY_HORIZON_H

#include "state.h"

// As tillonce_horizon(), as of now: a writer may have pruned since a reader's open.
tillonce_error tl_history_horizon(tl_history *history, uint32_t *since);

#endif
