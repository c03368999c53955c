// Runs the callbacks. They have a thread of their own, or the application's loop, so that a slow
// one holds up no request.
#ifndef TILLONCE_CLIENT_DISPATCHER_H
#define TILLONCE_CLIENT_DISPATCHER_H

#include "state.h"

// Sets up delivery, if that is not done yet. Sets tillonce_last_error() on failure.
tillonce_error tl_dispatcher_start(tillonce_client *client);

#endif
