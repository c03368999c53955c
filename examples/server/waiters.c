#include "waiters.h"

#include "support.h"

#include <string.h>

void waiters_join(struct waiters *waiters, struct waiter *waiter, const char *key) {
    *waiter = (struct waiter){.key = key};
    pthread_cond_init(&waiter->wake, NULL);
    pthread_mutex_lock(&waiters->lock);
    LIST_INSERT_HEAD(&waiters->list, waiter, link);
    pthread_mutex_unlock(&waiters->lock);
}

void waiters_leave(struct waiters *waiters, struct waiter *waiter) {
    pthread_mutex_lock(&waiters->lock);
    LIST_REMOVE(waiter, link);
    pthread_mutex_unlock(&waiters->lock);
    pthread_cond_destroy(&waiter->wake);
}

bool waiters_sleep(struct waiters *waiters, struct waiter *waiter, int64_t deadline_ms) {
    struct timespec deadline = timespec_from_ms(deadline_ms);
    int result = 0;
    pthread_mutex_lock(&waiters->lock);
    while (!waiter->woken && !waiters->closed && result == 0) {
        result = pthread_cond_clockwait(&waiter->wake, &waiters->lock, CLOCK_MONOTONIC, &deadline);
    }
    bool wait_on = !waiters->closed && result == 0;
    waiter->woken = false;
    pthread_mutex_unlock(&waiters->lock);
    return wait_on;
}

void waiters_wake(struct waiters *waiters, const char *key) {
    pthread_mutex_lock(&waiters->lock);
    struct waiter *waiter;
    LIST_FOREACH(waiter, &waiters->list, link) {
        if (!key || strcmp(waiter->key, key) == 0) {
            waiter->woken = true;
            pthread_cond_signal(&waiter->wake);
        }
    }
    pthread_mutex_unlock(&waiters->lock);
}

void waiters_close(struct waiters *waiters) {
    pthread_mutex_lock(&waiters->lock);
    waiters->closed = true;
    pthread_mutex_unlock(&waiters->lock);
    waiters_wake(waiters, NULL);
}
