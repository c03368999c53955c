#include "pool.h"

struct borrower {
    STAILQ_ENTRY(borrower) link;
    pthread_cond_t served;
    size_t slot; // the pool's size until it has one
};

void pool_init(struct pool *pool, size_t size) {
    *pool = (struct pool){.lock = PTHREAD_MUTEX_INITIALIZER, .size = size};
    STAILQ_INIT(&pool->queue);
}

size_t pool_acquire(struct pool *pool) {
    struct borrower borrower = {.served = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&pool->lock);
    while (borrower.slot < pool->size && pool->lent[borrower.slot]) {
        borrower.slot++;
    }
    if (borrower.slot == pool->size) {
        STAILQ_INSERT_TAIL(&pool->queue, &borrower, link);
    }
    while (borrower.slot == pool->size) {
        pthread_cond_wait(&borrower.served, &pool->lock);
    }
    pool->lent[borrower.slot] = true;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_destroy(&borrower.served);
    return borrower.slot;
}

void pool_release(struct pool *pool, size_t slot) {
    pthread_mutex_lock(&pool->lock);
    struct borrower *next = STAILQ_FIRST(&pool->queue);
    if (next) {
        STAILQ_REMOVE_HEAD(&pool->queue, link);
        next->slot = slot;
        pthread_cond_signal(&next->served);
    } else {
        pool->lent[slot] = false;
    }
    pthread_mutex_unlock(&pool->lock);
}
