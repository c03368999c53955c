// Lends the slots of a fixed array of connections, each to one thread at a time. Threads are served
// in order: a bare mutex lets busy ones overtake, which starves lease renewals and the unlucky.
#ifndef SERVER_POOL_H
#define SERVER_POOL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/queue.h>

enum {
    POOL_SIZE_MAX = 16
};

struct pool {
    pthread_mutex_t lock;
    size_t size;
    bool lent[POOL_SIZE_MAX];
    STAILQ_HEAD(, borrower) queue;
};

void pool_init(struct pool *pool, size_t size);

// Waits for a slot. It is the lowest free one, so a quiet server opens few connections.
size_t pool_acquire(struct pool *pool);
void pool_release(struct pool *pool, size_t slot);

#endif
