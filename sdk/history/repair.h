// Checks a history, and replaces one that is damaged with all that can be read of it.
#ifndef TILLONCE_HISTORY_REPAIR_H
#define TILLONCE_HISTORY_REPAIR_H

#include "state.h"

// Reads all of it. A failure is left in `sql`.
bool tl_history_verify(tl_sql *sql, const tillonce_storage *storage);

// Before the history is opened, and with the store locked. If it had to be replaced, `kept` gets
// the original's new path.
tillonce_error tl_history_repair(tl_history *history, char kept[TL_HISTORY_NAME_BYTES]);

#endif
