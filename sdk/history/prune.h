#ifndef TILLONCE_HISTORY_PRUNE_H
#define TILLONCE_HISTORY_PRUNE_H

#include "state.h"

// As tillonce_prune(). It adds to `pruned`.
tillonce_error tl_history_prune(tl_history *history, uint32_t before, size_t *pruned);

#endif
