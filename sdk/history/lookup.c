#include "lookup.h"

#include "../core/engine/describe.h"
#include "rows.h"

#include <stdlib.h>

// NULL where none is needed. One walk of the journal serves the finished intents that follow too.
static const tlo_index *index_for(tl_history *history, uint32_t id) {
    tlo_ledger *ledger = tl_history_ledger(history);
    tlo_index *index = &history->index;
    bool is_current = history->indexed_appends == ledger->journal.appends;
    if (is_current && id >= index->first && id - index->first < index->count) {
        return index;
    }
    if (tlo_table_find(&ledger->table, id) != NULL || tl_row_fetch(history, id)) {
        return NULL;
    }
    // Without the memory each takes a search of its own.
    uint32_t count = tlo_min(tlo_less(ledger->next_id, id), TL_INDEX_CELLS);
    free(index->cells);
    *index = (tlo_index){count != 0 ? malloc(count * sizeof *index->cells) : NULL, id, 0};
    if (!index->cells) {
        return NULL;
    }
    index->count = count;
    tlo_ledger_fill_index(ledger, index);
    history->indexed_appends = ledger->journal.appends;
    return index;
}

tlo_places tl_lookup_places(tl_history *history, uint32_t id) {
    return tlo_ledger_locate(tl_history_ledger(history), index_for(history, id), id);
}

bool tl_lookup_intent(tl_history *history, uint32_t id, tillonce_intent *intent) {
    return id != 0 && tlo_describe_intent(history->core, index_for(history, id), id, intent) &&
           tl_history_status(history) == TILLONCE_OK;
}

// Its stamp has only a time that had passed by then.
static tl_date date_by_stamp(tl_history *history, uint32_t id) {
    const tlo_clock *clock = &history->core->clock;
    tlo_terms terms = {0};
    tlo_ledger_load_terms(tl_history_ledger(history), tl_lookup_places(history, id).terms_at,
                          TLO_AS_STORED, &terms);
    tlo_age age = tlo_clock_age_of(clock, &terms.submitted);
    if (age.this_boot && age.least <= clock->monotonic_ms) {
        return tl_history_date(history, clock->monotonic_ms - age.least);
    }
    int64_t noted[2];
    tl_sql_integers(&history->sql, "SELECT created_at, clock_trusted FROM unfinished WHERE id = ?1",
                    TL_VALUES(tl_integer(id)), noted, 2);
    uint32_t seconds = noted[0] != 0 ? (uint32_t)noted[0] : terms.submitted.wall;
    if (seconds == 0) {
        seconds = tl_history_after_now(history) - 1;
    }
    return (tl_date){(int64_t)seconds * 1000, noted[1] != 0};
}

tl_date tl_lookup_date(tl_history *history, const tillonce_intent *intent) {
    if (tl_row_fetch(history, intent->id)) {
        return history->row.created;
    }
    return intent->created_at != 0 ? (tl_date){(int64_t)intent->created_at * 1000, true}
                                   : date_by_stamp(history, intent->id);
}
