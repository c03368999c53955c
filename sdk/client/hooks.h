// Running the application's functions without the mutex, and the log.
#ifndef TILLONCE_CLIENT_HOOKS_H
#define TILLONCE_CLIENT_HOOKS_H

#include "../report/report.h"
#include "state.h"

// One of the application's functions, running on this thread.
typedef struct tl_hook {
    struct tl_hook *outer;
    tillonce_client *client;
} tl_hook;

// The begin releases the mutex and the end takes it again.
void tl_hook_begin(tillonce_client *client, tl_hook *hook);
void tl_hook_end(tl_hook *hook);
// How many of the client's hooks this thread is inside.
unsigned tl_hook_depth(const tillonce_client *client);

// Queues a line. The flush releases the mutex for a while.
TL_PRINTF(3, 4)
void tl_log(tillonce_client *client, tillonce_log_level level, const char *format, ...);
void tl_log_flush(tillonce_client *client);

#endif
