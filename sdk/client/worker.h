// The client's thread: steps the core under the mutex, and runs the link without it.
#ifndef TILLONCE_CLIENT_WORKER_H
#define TILLONCE_CLIENT_WORKER_H

// For tl_thread_start().
void *tl_worker_run(void *context);

#endif
