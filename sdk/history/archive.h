// Answers the core's searches from the history.
#ifndef TILLONCE_HISTORY_ARCHIVE_H
#define TILLONCE_HISTORY_ARCHIVE_H

#include "state.h"

// For tlo_core_open(). NULL if the history has no port.
tlo_archive *tl_history_archive(tl_history *history);

#endif
