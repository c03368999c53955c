// The Redis cache. A Redis that fails or is slow is left alone for a moment, and never waited for.
#include "cache.h"
#include "pool.h"

#include <hiredis.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HOST_MAX = 255,
    DEFAULT_PORT = 6379,
    TIMEOUT_US = 250000,
    REST_MS = 1000
};

struct redis_cache {
    struct cache base;
    char host[HOST_MAX + 1];
    int port;
    char database_name[RANDOM_NAME_SIZE];
    const char *password;
    struct pool pool;
    redisContext *contexts[POOL_SIZE_MAX];
    _Atomic int64_t resting_until_ms;
};

// Returns the reply if it is a success. Otherwise logs why not, and releases it.
static redisReply *reply_checked(const redisContext *context, redisReply *reply) {
    if (reply && reply->type != REDIS_REPLY_ERROR) {
        return reply;
    }
    log_line("going on without Redis: %s", reply ? reply->str : context->errstr);
    freeReplyObject(reply);
    return NULL;
}

static redisContext *context_open(const struct redis_cache *cache) {
    struct timeval timeout = {.tv_usec = TIMEOUT_US};
    redisContext *context = redisConnectWithTimeout(cache->host, cache->port, timeout);
    if (context && !context->err && redisSetTimeout(context, timeout) == REDIS_OK &&
        cache->password) {
        // A refusal shows again in the reply to the first command.
        freeReplyObject(reply_checked(context, redisCommand(context, "AUTH %s", cache->password)));
    }
    return context;
}

// Returns the reply's JSON, if it has any.
static json_t *command_run(struct redis_cache *cache, int count, const char **words) {
    size_t slot = pool_acquire(&cache->pool);
    redisContext **context = &cache->contexts[slot];
    redisReply *reply = NULL;
    if (clock_ms() >= cache->resting_until_ms) {
        *context = *context ? *context : context_open(cache);
        if (*context) {
            reply = reply_checked(*context, redisCommandArgv(*context, count, words, NULL));
        }
        if (!reply) {
            cache->resting_until_ms = clock_ms() + REST_MS;
        }
    }
    if (!reply) {
        redisFree(*context);
        *context = NULL;
    }
    pool_release(&cache->pool, slot);
    bool has_text = reply && reply->type == REDIS_REPLY_STRING;
    json_t *value = has_text ? json_loadb(reply->str, reply->len, 0, NULL) : NULL;
    freeReplyObject(reply);
    return value;
}

static json_t *entry_write(struct cache *base, const struct claim *claim, const json_t *entry,
                           int64_t lifetime_ms, bool only_if_absent) {
    struct redis_cache *cache = (struct redis_cache *)base;
    // Neither an account nor a key can hold a '/'.
    char name[sizeof "tillonce///" + RANDOM_NAME_SIZE + ACCOUNT_MAX + KEY_MAX];
    snprintf(name, sizeof name, "tillonce/%s/%s/%s", cache->database_name, claim->account,
             claim->key);
    if (lifetime_ms <= 0) {
        return command_run(cache, 2, (const char *[]){"DEL", name});
    }
    char lifetime[24];
    snprintf(lifetime, sizeof lifetime, "%lld", (long long)lifetime_ms);
    char *text = json_dumps(entry, JSON_COMPACT);
    const char *words[] = {"SET", name, text, "PX", lifetime, "NX", "GET"};
    json_t *earlier = command_run(cache, only_if_absent ? 7 : 5, words);
    free(text);
    return earlier;
}

static json_t *redis_claim(struct cache *cache, const struct claim *claim, const json_t *entry,
                           int64_t lifetime_ms) {
    return entry_write(cache, claim, entry, lifetime_ms, true);
}

static void redis_put(struct cache *cache, const struct claim *claim, const json_t *entry,
                      int64_t lifetime_ms) {
    json_decref(entry_write(cache, claim, entry, lifetime_ms, false));
}

static void redis_close(struct cache *base) {
    struct redis_cache *cache = (struct redis_cache *)base;
    for (size_t slot = 0; slot < POOL_SIZE_MAX; slot++) {
        redisFree(cache->contexts[slot]);
    }
    free(cache);
}

struct cache *redis_open(const char *address, const char *database_name) {
    const char *colon = strrchr(address, ':');
    size_t host_length = colon ? (size_t)(colon - address) : strlen(address);
    int64_t port = DEFAULT_PORT;
    if (!name_is_valid(address, HOST_MAX) || host_length == 0 ||
        (colon && !number_parse(colon + 1, 1, UINT16_MAX, &port))) {
        log_line("expected redis://HOST:PORT; a password goes in TILLONCE_SERVER_REDIS_PASSWORD");
        return NULL;
    }
    struct redis_cache *cache = memory_get(sizeof *cache);
    *cache = (struct redis_cache){
        .base = {.claim = redis_claim, .put = redis_put, .close = redis_close},
        .port = (int)port,
        .password = getenv("TILLONCE_SERVER_REDIS_PASSWORD"),
    };
    pool_init(&cache->pool, POOL_SIZE_MAX);
    memcpy(cache->host, address, host_length);
    snprintf(cache->database_name, sizeof cache->database_name, "%s", database_name);
    return &cache->base;
}
