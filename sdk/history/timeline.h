// When each intent changed. Events wait in memory for the next save, so they cost no sync.
#ifndef TILLONCE_HISTORY_TIMELINE_H
#define TILLONCE_HISTORY_TIMELINE_H

#include "state.h"

#include <tillonce/tillonce.h>

typedef struct tl_noted_event {
    uint64_t monotonic_ms;
    uint32_t id;
    // As in tillonce_event, in less room: each live intent may have one waiting.
    uint32_t attempts;
    uint16_t http_status;
    uint8_t type;
    uint8_t state;
    uint8_t reason;
} tl_noted_event;

// It is dropped if too many wait, or there is no memory.
void tl_timeline_note(tl_history *history, tl_noted_event noted);
// Inside a transaction. The events stay until that has been committed.
void tl_timeline_write(tl_history *history);
// Free the array.
tillonce_error tl_timeline_read(tl_history *history, uint32_t id, tillonce_event **events,
                                size_t *count);

#endif
