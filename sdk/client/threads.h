// The client's threads, and waiting under its mutex.
#ifndef TILLONCE_CLIENT_THREADS_H
#define TILLONCE_CLIENT_THREADS_H

#include "state.h"

// The thread holds a reference, which `run` must release. Sets tillonce_last_error() on failure.
tillonce_error tl_thread_start(tillonce_client *client, tl_thread *thread, void *(*run)(void *));
void tl_thread_join(const tl_thread *thread);
void tl_cond_init(pthread_cond_t *cond);
// These times are on CLOCK_MONOTONIC. A wait gives false once its deadline has passed.
uint64_t tl_deadline(uint32_t timeout_ms);
bool tl_cond_wait(tillonce_client *client, pthread_cond_t *cond, uint64_t deadline_ns);

#endif
