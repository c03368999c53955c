#include "threads.h"

#include "../report/report.h"

#include <signal.h>
#include <string.h>
#include <time.h>

#define SECOND_NS 1000000000U
#define NEVER UINT64_MAX

tillonce_error tl_thread_start(tillonce_client *client, tl_thread *thread, void *(*run)(void *)) {
    // The application's signals stay with its own threads, and a dead socket raises no SIGPIPE.
    // Faults stay open for crash reporters and for a JVM.
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int error = pthread_create(&thread->id, NULL, run, client);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error != 0) {
        return TL_FAIL(TILLONCE_ERR_SYSTEM, "%s: cannot start a thread: %s", client->store,
                       strerror(error));
    }
    // In time, since the thread begins by waiting for the caller's mutex.
    atomic_fetch_add(&client->references, 1);
    thread->running = true;
    return TILLONCE_OK;
}

void tl_thread_join(const tl_thread *thread) {
    if (!thread->running) {
        return;
    }
    if (pthread_equal(thread->id, pthread_self())) {
        pthread_detach(thread->id);
    } else {
        pthread_join(thread->id, NULL);
    }
}

void tl_cond_init(pthread_cond_t *cond) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(cond, &attributes);
    pthread_condattr_destroy(&attributes);
}

uint64_t tl_deadline(uint32_t timeout_ms) {
    if (timeout_ms == TILLONCE_FOREVER) {
        return NEVER;
    }
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND_NS + (uint64_t)now.tv_nsec +
           timeout_ms * UINT64_C(1000000);
}

bool tl_cond_wait(tillonce_client *client, pthread_cond_t *cond, uint64_t deadline_ns) {
    struct timespec until = {(time_t)(deadline_ns / SECOND_NS), (long)(deadline_ns % SECOND_NS)};
    // NOLINTBEGIN(bugprone-spuriously-wake-up-functions,cert-con36-c): the callers loop
    return (deadline_ns == NEVER ? pthread_cond_wait(cond, &client->mutex)
                                 : pthread_cond_timedwait(cond, &client->mutex, &until)) == 0;
    // NOLINTEND(bugprone-spuriously-wake-up-functions,cert-con36-c)
}
