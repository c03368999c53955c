// A fast claim in front of the database. It can turn a duplicate away, but only the database lets
// a request run, so losing it or anything in it costs time and nothing else.
#ifndef SERVER_CACHE_H
#define SERVER_CACHE_H

#include "operations.h"

struct cache {
    // Sets the key's entry unless it has one, which is then returned. NULL means "go on to the
    // database", and is also the answer when the cache is out of reach.
    json_t *(*claim)(struct cache *cache, const struct claim *claim, const json_t *entry,
                     int64_t lifetime_ms);
    // Replaces the key's entry. Without a lifetime, removes it.
    void (*put)(struct cache *cache, const struct claim *claim, const json_t *entry,
                int64_t lifetime_ms);
    void (*close)(struct cache *cache);
};

// address is HOST or HOST:PORT, and need not be up. Entries are kept under the database's name, so
// that those of another database, or of a wiped one, never answer. NULL after logging why not.
struct cache *redis_open(const char *address, const char *database_name);

#endif
