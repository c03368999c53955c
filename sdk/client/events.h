// From the core's changes to waiting threads and to the queue of callbacks.
#ifndef TILLONCE_CLIENT_EVENTS_H
#define TILLONCE_CLIENT_EVENTS_H

#include "state.h"

// Takes the core's changes to the log, the callbacks and the waiting threads.
tillonce_error tl_events_collect(tillonce_client *client);
// Delivers the event when its intent is over, which may be now.
void tl_events_watch(tillonce_client *client, tl_event *event);
void tl_events_unwatch(tillonce_client *client, const tl_event *event);
void tl_events_wake_all(tillonce_client *client);
// Runs the oldest callback that is due, without the mutex. There must be one.
void tl_events_deliver_first(tillonce_client *client);
void tl_events_free(tl_events *events);

#endif
