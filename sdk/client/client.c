// Entering and leaving a client, and its end.
#include "client.h"

#include <stdio.h>
#include <stdlib.h>

tillonce_error tl_client_status(const tillonce_client *client) {
    return client->closed ? TILLONCE_ERR_CLOSED : client->failure;
}

void tl_client_describe(const tillonce_client *client, tillonce_error error, const char *ref) {
    char detail[160] = "";
    if (error == TILLONCE_ERR_STORAGE && client->file) {
        snprintf(detail, sizeof detail, " (%s)", tillonce_file_failure(client->file));
    } else if (error == TILLONCE_ERR_BAD_URL && !client->url) {
        snprintf(detail, sizeof detail, " (the client was opened without one)");
    } else if (error == TILLONCE_ERR_TOO_LARGE && client->core) {
        snprintf(detail, sizeof detail, " (the path and the body may take %u bytes)",
                 tillonce_core_counters(client->core)->request_max);
    }
    if (ref) {
        tl_error_set("reference \"%.80s\" in %s: %s%s", ref, client->store,
                     tillonce_strerror(error), detail);
    } else {
        tl_error_set("%s: %s%s", client->store, tillonce_strerror(error), detail);
    }
}

void tl_client_fail(tillonce_client *client, tillonce_error error) {
    if (client->failure != TILLONCE_OK) {
        return;
    }
    client->failure = error;
    tl_log(client, TILLONCE_LOG_ERROR, "%s: %s; nothing more is sent until it is opened again. %s",
           client->store, tillonce_strerror(error), tillonce_file_failure(client->file));
    tl_events_wake_all(client);
    pthread_cond_broadcast(&client->commit_done);
    tl_worker_wake(client);
}

void tl_client_changed(tillonce_client *client) {
    tl_events_publish(client);
    tl_worker_wake(client);
}

void tl_client_commit(tillonce_client *client) {
    if (client->committed == client->tickets || tl_client_status(client) != TILLONCE_OK) {
        return;
    }
    tillonce_error error = tillonce_core_commit(client->core);
    if (error != TILLONCE_OK) {
        tl_client_fail(client, error);
        return;
    }
    client->committed = client->tickets;
    pthread_cond_broadcast(&client->commit_done);
    tl_client_changed(client);
}

tillonce_error tl_client_enter(tillonce_client *client) {
    atomic_fetch_add(&client->references, 1);
    pthread_mutex_lock(&client->mutex);
    tl_client_commit(client);
    return tl_client_status(client);
}

void tl_client_release(tillonce_client *client) {
    tl_log_flush(client);
    pthread_mutex_unlock(&client->mutex);
    if (atomic_fetch_sub(&client->references, 1) == 1) {
        tl_client_free(client);
    }
}

tillonce_error tl_client_leave(tillonce_client *client, tillonce_error error, const char *ref) {
    if ((error == TILLONCE_ERR_STORAGE || error == TILLONCE_ERR_DAMAGED) && !client->closed) {
        tl_client_fail(client, error);
    }
    if (error != TILLONCE_OK) {
        // The log hook goes first, since its own calls could overwrite the message.
        tl_log_flush(client);
        tl_client_describe(client, error, ref);
    }
    tl_client_release(client);
    return error;
}

void tl_client_free(tillonce_client *client) {
    tl_calls_free(client);
    tl_events_free(&client->events);
    tl_headers_clear(&client->headers);
    tl_headers_clear(&client->token);
    tillonce_file_close(client->file);
    pthread_cond_destroy(&client->commit_done);
    pthread_cond_destroy(&client->work_due);
    pthread_cond_destroy(&client->hook_done);
    pthread_mutex_destroy(&client->mutex);
    free(client->core_memory);
    free(client->store);
    free(client->url);
    free(client->account);
    free(client);
}

// A program that lives for one checkout is never idle, so its store is tidied here.
static void store_finish(tillonce_client *client) {
    tillonce_error error = tillonce_core_idle(client->core);
    if (error == TILLONCE_OK) {
        error = tillonce_core_close(client->core);
    }
    if (error != TILLONCE_OK) {
        tl_client_fail(client, error);
    }
}

void tillonce_close(tillonce_client *client) {
    if (!client) {
        return;
    }
    tillonce_error status = tl_client_enter(client);
    if (status == TILLONCE_ERR_CLOSED) {
        tl_client_release(client); // a callback, while another thread closes
        return;
    }
    if (status == TILLONCE_OK && !client->config.read_only) {
        store_finish(client);
    }
    tl_worker_wake(client);
    client->closed = true;
    client->core = NULL;
    tillonce_file_close(client->file);
    client->file = NULL;
    tl_events_wake_all(client);
    pthread_cond_signal(&client->events.posted);
    tl_log_flush(client);
    while (client->hooks_running > tl_hook_depth(client)) {
        pthread_cond_wait(&client->hook_done, &client->mutex);
    }
    pthread_mutex_unlock(&client->mutex);

    tl_thread_join(&client->worker);
    tl_thread_join(&client->dispatcher);

    pthread_mutex_lock(&client->mutex);
    atomic_fetch_sub(&client->references, 1); // the owner's
    tl_client_release(client);
}
