// Calls about all of a client's intents.
#include "calls.h"
#include "changes.h"
#include "entry.h"
#include "events.h"
#include "filter.h"
#include "hooks.h"
#include "threads.h"
#include "url.h"

#include <stdlib.h>

// Five for each id, so that the history of a default store takes one pass.
#define HISTORY_WORDS (5 * (size_t)8192)

typedef struct listing {
    tillonce_filter filter;
    bool count_only;
    bool short_of_memory;
    tillonce_intent current;
    tillonce_intent *intents;
    size_t count;
    size_t capacity;
} listing;

static void listing_visit(void *context) {
    listing *list = context;
    if (!tl_filter_passes(&list->filter, &list->current)) {
        return;
    }
    if (list->count_only) {
        list->count++;
        return;
    }
    if (list->count == list->capacity) {
        size_t capacity = list->capacity + list->capacity / 2 + 16;
        tillonce_intent *intents = realloc(list->intents, capacity * sizeof *intents);
        if (!intents) {
            list->short_of_memory = true;
            return;
        }
        list->intents = intents;
        list->capacity = capacity;
    }
    list->intents[list->count++] = list->current;
}

static tillonce_error listing_fill(tillonce_core *core, listing *list) {
    uint32_t cursor = 0;
    tillonce_error error;
    while ((error = tillonce_core_next(core, &cursor, &list->current)) == TILLONCE_OK) {
        listing_visit(list);
    }
    if (error != TILLONCE_ERR_NOT_FOUND) {
        return error;
    }
    error = TILLONCE_OK;
    if (list->filter.acknowledged_too) {
        uint32_t *scratch = malloc(HISTORY_WORDS * sizeof *scratch);
        if (!scratch) {
            return TILLONCE_ERR_MEMORY;
        }
        error = tillonce_core_history(core, scratch, HISTORY_WORDS, &list->current, listing_visit,
                                      list);
        free(scratch);
    }
    return list->short_of_memory ? TILLONCE_ERR_MEMORY : error;
}

static tillonce_error listing_take(tillonce_client *client, listing *list) {
    tillonce_error error = tl_client_enter(client);
    if (error == TILLONCE_OK) {
        error = listing_fill(client->core, list);
    }
    return tl_client_leave(client, error, NULL);
}

static int by_id(const void *left, const void *right) {
    const tillonce_intent *a = left;
    const tillonce_intent *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

tillonce_error tillonce_list(tillonce_client *client, const tillonce_filter *filter,
                             tillonce_intent **intents, size_t *count) {
    listing list = {.filter = filter ? *filter : (tillonce_filter){0}, .count_only = !intents};
    tillonce_error error = tl_filter_check(filter);
    if (error == TILLONCE_OK) {
        error = listing_take(client, &list);
    }
    if (error != TILLONCE_OK) {
        free(list.intents);
        list.intents = NULL;
        list.count = 0;
    }
    if (list.intents) {
        qsort(list.intents, list.count, sizeof *list.intents, by_id);
    }
    if (intents) {
        *intents = list.intents;
    }
    *count = list.count;
    return error;
}

static tillonce_error drain(tillonce_client *client, uint32_t timeout_ms, size_t *open) {
    pthread_cond_t drained;
    tl_cond_init(&drained);
    tl_event event = {.waiter = &drained};
    tl_events_watch(client, &event);
    uint64_t deadline = tl_deadline(timeout_ms);
    bool in_time = timeout_ms > 0 && client->worker.running;
    tillonce_error error;
    while ((error = tl_client_status(client)) == TILLONCE_OK) {
        *open = tillonce_core_counters(client->core)->open;
        if (*open == 0 || !in_time) {
            break;
        }
        in_time = tl_cond_wait(client, &drained, deadline);
    }
    tl_events_unwatch(client, &event);
    pthread_cond_destroy(&drained);
    return error;
}

tillonce_error tillonce_drain(tillonce_client *client, uint32_t timeout_ms, size_t *still_open) {
    size_t open = 0;
    tillonce_error error = tl_client_enter(client);
    if (error == TILLONCE_OK) {
        bool waits_for_itself = timeout_ms > 0 && tl_hook_depth(client) > 0;
        error = waits_for_itself ? TILLONCE_ERR_IN_CALLBACK : drain(client, timeout_ms, &open);
    }
    if (still_open) {
        *still_open = open;
    }
    return tl_client_leave(client, error, NULL);
}

void tillonce_start(tillonce_client *client) {
    if (tl_client_enter(client) == TILLONCE_OK) {
        client->paused = false;
        tl_client_wake(client);
    }
    tl_client_release(client);
}

void tillonce_pause(tillonce_client *client) {
    tl_client_enter(client);
    client->paused = true;
    tl_client_release(client);
}

void tillonce_network_is_back(tillonce_client *client) {
    if (tl_client_enter(client) == TILLONCE_OK) {
        tillonce_core_network_is_back(client->core);
        tl_client_wake(client);
    }
    tl_client_release(client);
}

void tillonce_warm_up(tillonce_client *client) {
    if (tl_client_enter(client) == TILLONCE_OK && client->worker.running && !client->paused) {
        tl_calls_warm_up(client);
    }
    tl_client_release(client);
}

tillonce_error tillonce_credentials_ready(tillonce_client *client, const char *token) {
    tl_headers fresh = {.profile = client->config.profile};
    tillonce_error error = token ? tillonce_credentials_token(&fresh, token) : TILLONCE_OK;
    if (error != TILLONCE_OK) {
        tl_headers_clear(&fresh);
        return error;
    }
    error = tl_client_enter(client);
    if (token) {
        tl_headers_clear(&client->token);
        client->token = fresh;
    }
    if (error == TILLONCE_OK) {
        tillonce_core_credentials_ready(client->core);
        tl_client_wake(client);
    }
    return tl_client_leave(client, error, NULL);
}

tillonce_error tillonce_move_endpoint(tillonce_client *client, const char *old_url, size_t *moved) {
    char *url = NULL;
    bool loopback;
    uint32_t count = 0;
    tillonce_error error = tl_url_normalise(old_url ? old_url : "", &url, &loopback);
    if (error == TILLONCE_OK) {
        error = tl_client_enter(client);
        if (error == TILLONCE_OK) {
            error = tillonce_core_move_endpoint(client->core, url, &count);
            tl_client_changed(client);
        }
        tl_client_leave(client, error, NULL);
    }
    free(url);
    if (moved) {
        *moved = count;
    }
    return error;
}

tillonce_error tillonce_compact(tillonce_client *client) {
    tillonce_error error = tl_client_enter(client);
    if (error == TILLONCE_OK) {
        error = tillonce_core_compact(client->core);
    }
    return tl_client_leave(client, error, NULL);
}

tillonce_counters tillonce_get_counters(tillonce_client *client) {
    tillonce_counters counters = {0};
    if (tl_client_enter(client) != TILLONCE_ERR_CLOSED) {
        counters = *tillonce_core_counters(client->core);
    }
    tl_client_release(client);
    return counters;
}
