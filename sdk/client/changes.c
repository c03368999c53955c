#include "changes.h"

#include "events.h"
#include "hooks.h"

void tl_client_fail(tillonce_client *client, tillonce_error error) {
    if (client->failure != TILLONCE_OK) {
        return;
    }
    error = error == TILLONCE_ERR_IN_DOUBT ? TILLONCE_ERR_STORAGE : error;
    client->failure = error;
    client->took_back = client->file->took_back;
    tl_log(client, TILLONCE_LOG_ERROR, "%s: %s; nothing more is sent until it is opened again. %s",
           client->store, tillonce_strerror(error),
           error == TILLONCE_ERR_HISTORY ? client->history->sql.why
                                         : tillonce_file_failure(client->file));
    tl_events_wake_all(client);
    pthread_cond_broadcast(&client->commit_done);
    tl_client_wake(client);
}

void tl_client_publish(tillonce_client *client) {
    tillonce_error error = tl_events_collect(client);
    if (error != TILLONCE_OK) {
        tl_client_fail(client, error);
    }
}

void tl_client_changed(tillonce_client *client) {
    tl_client_publish(client);
    tl_client_wake(client);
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
