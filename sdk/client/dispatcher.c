#include "dispatcher.h"

#include "entry.h"
#include "events.h"
#include "hooks.h"
#include "threads.h"

#include <errno.h>
#include <string.h>
#include <sys/eventfd.h>

static void *dispatcher_run(void *context) {
    tillonce_client *client = context;
    pthread_mutex_lock(&client->mutex);
    while (!client->closed) {
        if (client->events.first) {
            tl_events_deliver_first(client);
        } else {
            pthread_cond_wait(&client->events.posted, &client->mutex);
        }
    }
    tl_client_release(client);
    return NULL;
}

tillonce_error tl_dispatcher_start(tillonce_client *client) {
    tl_events *events = &client->events;
    if (events->fd >= 0 || client->dispatcher.running) {
        return TILLONCE_OK;
    }
    if (!client->config.own_loop) {
        return tl_thread_start(client, &client->dispatcher, dispatcher_run);
    }
    events->fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (events->fd < 0) {
        return TL_FAIL(TILLONCE_ERR_SYSTEM, "cannot make an event descriptor: %s", strerror(errno));
    }
    return TILLONCE_OK;
}

int tillonce_fd(tillonce_client *client) {
    return client->events.fd;
}

tillonce_error tillonce_dispatch(tillonce_client *client) {
    if (!client->config.own_loop) {
        return TL_FAIL(TILLONCE_ERR_CONFIG, "tillonce_dispatch() needs own_loop");
    }
    tl_client_enter(client);
    if (tl_hook_depth(client) > 0) {
        return tl_client_leave(client, TILLONCE_ERR_IN_CALLBACK, NULL);
    }
    // One thread at a time keeps the order. Later events wait, so that the loop gets its turn.
    if (!client->events.dispatching) {
        client->events.dispatching = true;
        for (size_t due = client->events.count; due > 0 && !client->closed; due--) {
            tl_events_deliver_first(client);
        }
        client->events.dispatching = false;
    }
    return tl_client_leave(client, tl_client_status(client), NULL);
}
