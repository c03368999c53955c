#include "timeline.h"

#include <stdlib.h>

#define WAITING_MAX 65536

typedef struct story {
    tillonce_event *events; // room for a page
    size_t count;
} story;

void tl_timeline_note(tl_history *history, tl_noted_event noted) {
    if (history->event_count == history->event_capacity) {
        size_t capacity = history->event_capacity != 0 ? 2 * history->event_capacity : 64;
        tl_noted_event *grown =
            capacity <= WAITING_MAX ? realloc(history->events, capacity * sizeof *grown) : NULL;
        if (!grown) {
            return;
        }
        history->events = grown;
        history->event_capacity = capacity;
    }
    history->events[history->event_count++] = noted;
}

static tillonce_event event_of(const tl_history *history, const tl_noted_event *noted) {
    tl_date date = tl_history_date(history, noted->monotonic_ms);
    return (tillonce_event){
        .at_ms = date.ms,
        .clock_trusted = date.trusted,
        .type = (tillonce_event_type)noted->type,
        .state = (tillonce_state)noted->state,
        .reason = (tillonce_reason)noted->reason,
        .attempts = noted->attempts,
        .http_status = noted->http_status,
    };
}

// Each open tells of every live intent again, which is no news. An intent has a page of events at
// most: past that, the newest takes the last place.
void tl_timeline_write(tl_history *history) {
    for (size_t i = 0; i < history->event_count; i++) {
        const tl_noted_event *noted = &history->events[i];
        tillonce_event event = event_of(history, noted);
        tl_sql_run(&history->sql,
                   "INSERT OR REPLACE INTO timeline SELECT ?1, min(last + 1, ?9), ?2, ?3, ?4, ?5, "
                   "?6, ?7, ?8"
                   " FROM (SELECT ifnull(max(position), 0) AS last FROM timeline WHERE intent = ?1)"
                   " WHERE NOT EXISTS (SELECT 1 FROM timeline WHERE intent = ?1 AND position = last"
                   " AND event = ?4 AND state = ?5 AND reason = ?6)",
                   TL_VALUES(tl_integer(noted->id), tl_integer(event.at_ms),
                             tl_integer(event.clock_trusted), tl_integer(event.type),
                             tl_integer(event.state), tl_integer(event.reason),
                             tl_integer(event.attempts), tl_integer(event.http_status),
                             tl_integer(TL_PAGE_ROWS)));
    }
}

static bool says_the_same(const tillonce_event *one, const tillonce_event *other) {
    return one->type == other->type && one->state == other->state && one->reason == other->reason;
}

static void story_add(story *told, tillonce_event event) {
    if (told->count != 0 && says_the_same(&told->events[told->count - 1], &event)) {
        return;
    }
    told->count += told->count < TL_PAGE_ROWS ? 1 : 0;
    told->events[told->count - 1] = event;
}

static void event_read(void *context, const tillonce_sql_value *columns) {
    story_add(context, (tillonce_event){
                           .at_ms = columns[0].integer,
                           .clock_trusted = columns[1].integer != 0,
                           .type = (tillonce_event_type)columns[2].integer,
                           .state = (tillonce_state)columns[3].integer,
                           .reason = (tillonce_reason)columns[4].integer,
                           .attempts = (uint32_t)columns[5].integer,
                           .http_status = (uint32_t)columns[6].integer,
                       });
}

tillonce_error tl_timeline_read(tl_history *history, uint32_t id, tillonce_event **events,
                                size_t *count) {
    story told = {.events = malloc(TL_PAGE_ROWS * sizeof *told.events)};
    if (!told.events) {
        return TILLONCE_ERR_MEMORY;
    }
    tl_sql_rows(&history->sql,
                "SELECT at_ms, clock_trusted, event, state, reason, attempts, http_status"
                " FROM timeline WHERE intent = ?1 ORDER BY position" TL_PAGE_LIMIT,
                TL_VALUES(tl_integer(id)), 7, event_read, &told);
    tillonce_error error = tl_history_status(history);
    if (error != TILLONCE_OK) {
        free(told.events);
        return error;
    }
    for (size_t i = 0; i < history->event_count; i++) {
        if (history->events[i].id == id) {
            story_add(&told, event_of(history, &history->events[i]));
        }
    }
    *events = told.events;
    *count = told.count;
    return TILLONCE_OK;
}
