// What follows a change in the core: a commit, the news of it, or a stop.
#ifndef TILLONCE_CLIENT_CHANGES_H
#define TILLONCE_CLIENT_CHANGES_H

#include "state.h"

// Stops all work, and wakes whoever waits.
void tl_client_fail(tillonce_client *client, tillonce_error error);
// Tells the listeners what has changed.
void tl_client_publish(tillonce_client *client);
// After any call that may have changed an intent: tells the listeners and the worker.
void tl_client_changed(tillonce_client *client);
// Makes the waiting submits durable. Whoever else uses the core does this first, so that a
// submitter is never told of a failure that came after its intent was sent.
void tl_client_commit(tillonce_client *client);

#endif
