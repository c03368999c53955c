// Joins a history to the journal that the core has opened, if the two belong together.
#ifndef TILLONCE_HISTORY_OPEN_H
#define TILLONCE_HISTORY_OPEN_H

#include "state.h"

typedef enum tl_history_fit {
    TL_FITS,
    // The journal is an older copy or a new store. To a reader it may just be an older snapshot.
    TL_JOURNAL_IS_BEHIND,
    TL_LACKS_SALES, // that the journal forgot on its word
    TL_OF_ANOTHER_STORE,
} tl_history_fit;

// Opens the file if it exists, and writes nothing. Where sales are lost, the horizon moves. An
// error of HISTORY has its cause in `sql.why`.
tillonce_error tl_history_open(tl_history *history, tillonce_core *core, tl_history_fit *fit);
// For a journal that is truly behind, and so may have lost sales until now.
void tl_history_distrust_the_past(tl_history *history);
// For a writer, once the file exists: makes the tables if need be, and saves.
tillonce_error tl_history_catch_up(tl_history *history, tl_history_fit fit);

#endif
