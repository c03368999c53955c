// A finished intent's row. Its `facts` are the two memos that the journal would keep, so the core
// reads both in one way.
#ifndef TILLONCE_HISTORY_ROWS_H
#define TILLONCE_HISTORY_ROWS_H

#include "state.h"

// What an intent follows: its payment, or else its parent.
static inline uint32_t tl_follows(uint32_t payment, uint32_t parent) {
    return payment != 0 ? payment : parent;
}

// Whether the facts pass their checksum, and name this reference.
bool tl_row_is_sound(const tillonce_storage *storage, uint32_t id, tillonce_sql_value facts,
                     tillonce_sql_value ref);
// Brings the row into `history->row`. False if there is none, or it is pending.
bool tl_row_fetch(tl_history *history, uint32_t id);
// One of that row's memos, with its texts in the work buffer.
bool tl_row_memo(tl_history *history, uint8_t type, tlo_record *record);

// Writes the row from the records at these places in the journal.
void tl_row_put(tl_history *history, const tillonce_intent *intent, tl_date created,
                tlo_places places);
// Writes the columns that a later follow-up may change.
void tl_row_put_outcome(tl_history *history, const tillonce_intent *intent);

#endif
