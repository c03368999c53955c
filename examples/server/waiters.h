// Lookups that wait for a key's result, and the means to wake them.
#ifndef SERVER_WAITERS_H
#define SERVER_WAITERS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

struct waiter {
    LIST_ENTRY(waiter) link;
    const char *key;
    pthread_cond_t wake;
    bool woken;
};

struct waiters {
    pthread_mutex_t lock;
    LIST_HEAD(, waiter) list;
    bool closed;
};

// Join before reading the key, so that a result committed after the read cannot be missed.
void waiters_join(struct waiters *waiters, struct waiter *waiter, const char *key);
void waiters_leave(struct waiters *waiters, struct waiter *waiter);

// Sleeps until woken, closed or deadline_ms on clock_ms(). False when waiting on is pointless.
bool waiters_sleep(struct waiters *waiters, struct waiter *waiter, int64_t deadline_ms);

// Wakes those who wait for a key, or everyone for NULL. It is only a hint to read again.
void waiters_wake(struct waiters *waiters, const char *key);

// Ends all waiting, for good.
void waiters_close(struct waiters *waiters);

#endif
