#include "horizon.h"

#include <stdlib.h>

static tillonce_error horizon_of_journal(tillonce_core *core, uint32_t *since) {
    size_t words = TL_INDEX_CELLS * sizeof(tlo_index_cell) / sizeof(uint32_t);
    uint32_t *scratch = malloc(words * sizeof *scratch);
    tillonce_intent intent;
    tillonce_error error =
        scratch ? tillonce_core_horizon(core, scratch, words, &intent, since) : TILLONCE_ERR_MEMORY;
    free(scratch);
    return error;
}

tillonce_error tl_history_horizon(tl_history *history, uint32_t *since) {
    if (!history->sql.port) {
        return horizon_of_journal(history->core, since);
    }
    *since = tlo_max(history->progress.known_since,
                     tl_sql_id(&history->sql, "SELECT known_since FROM store", TL_NO_VALUES));
    return tl_history_status(history);
}
