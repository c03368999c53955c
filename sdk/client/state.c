#include "state.h"

tillonce_error tl_client_status(const tillonce_client *client) {
    return client->closed ? TILLONCE_ERR_CLOSED : client->failure;
}

void tl_client_wake(tillonce_client *client) {
    client->step_due = true;
    if (client->in_link) {
        client->in_link = false;
        client->link.wake(client->link.context);
    } else {
        pthread_cond_signal(&client->work_due);
    }
}
