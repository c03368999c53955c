// From the text of --store to drivers: [redis://HOST:PORT,] and then a PostgreSQL URL or a file.
#include "store.h"

#include <stdlib.h>
#include <string.h>

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool name_transaction(struct connection *connection, void *context) {
    struct database *database = context;
    return connection_read_name(connection, database->name);
}

static bool database_attach(struct store *store, const char *location) {
    if (starts_with(location, "postgresql://") || starts_with(location, "postgres://")) {
#ifdef SERVER_HAS_POSTGRES
        store->database = postgres_open(location, &store->waiters);
#else
        log_line("this server was built without PostgreSQL; install libpq-dev and build again");
#endif
    } else if (!location[0] || (!strchr("/.", location[0]) && strpbrk(location, ":="))) {
        // A mistyped URL must not become a private SQLite file, nor ":memory:" a forgetful store.
        log_line("a store is a postgresql:// URL, or a SQLite file: ./NAME if it holds ':' or '='");
    } else {
        store->database = sqlite_open(location);
    }
    return store->database && database_transact(store->database, name_transaction, store->database);
}

static bool cache_attach(struct store *store, const char *address) {
#ifdef SERVER_HAS_REDIS
    store->cache = redis_open(address, store->database->name);
#else
    (void)address;
    log_line("this server was built without Redis; install libhiredis-dev and build again");
#endif
    return store->cache != NULL;
}

static bool drivers_attach(struct store *store, const char *location) {
    static const char redis_scheme[] = "redis://";
    if (!starts_with(location, redis_scheme)) {
        return database_attach(store, location);
    }
    location += strlen(redis_scheme);
    size_t length = strcspn(location, ",");
    if (!location[length]) {
        log_line("Redis needs a database behind it: redis://HOST:PORT,postgresql://...");
        return false;
    }
    char *address = memcpy(memory_get(length + 1), location, length);
    bool attached = database_attach(store, location + length + 1) && cache_attach(store, address);
    free(address);
    return attached;
}

struct store *store_open(const char *location, int64_t retention_ms, int64_t lease_ms) {
    struct store *store = memory_get(sizeof *store);
    *store = (struct store){.waiters = {.lock = PTHREAD_MUTEX_INITIALIZER},
                            .retention_ms = retention_ms,
                            .lease_ms = lease_ms};
    if (!drivers_attach(store, location)) {
        store_close(store);
        return NULL;
    }
    return store;
}

void store_close(struct store *store) {
    if (store->cache) {
        store->cache->close(store->cache);
    }
    if (store->database) {
        store->database->close(store->database);
    }
    free(store);
}
