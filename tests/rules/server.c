#include "server.h"

static const enum answer first_answers[] = {
    [RESULT_OPEN] = OPEN, [RESULT_PAID] = PAID, [RESULT_DECLINED] = DECLINED};
static const enum answer replays[] = {
    [RESULT_OPEN] = REPLAY_OPEN, [RESULT_PAID] = REPLAY_PAID, [RESULT_DECLINED] = REPLAY_DECLINED};
static const enum answer findings[] = {
    [RESULT_OPEN] = FOUND_OPEN, [RESULT_PAID] = FOUND_PAID, [RESULT_DECLINED] = FOUND_DECLINED};

static enum answer begin_to_run(const struct provider *provider, struct server *server) {
    if (server->reference_held) {
        server->key = KEY_CLASHED;
        return CLASH;
    }
    server->ran_again = server->running != 0 || server->result != NO_RESULT;
    server->running++;
    server->reference_held = server->guards;
    if (provider->keys == CLAIMS_KEYS_FIRST) {
        server->key = KEY_CLAIMED;
    }
    return SILENCE;
}

static enum answer receive_send(const struct provider *provider, struct server *server) {
    switch (server->key) {
    case KEY_CLAIMED:
        return REPLAY_RUNNING;
    case KEY_HAS_RESULT:
        return replays[server->result];
    case KEY_CLOSED:
        return REPLAY_CLOSED;
    case KEY_CLASHED:
        return REPLAY_CLASH;
    default:
        return begin_to_run(provider, server);
    }
}

enum answer server_absent(const struct server *server) {
    return server->guards ? FOUND_NOTHING_GUARDED : FOUND_NOTHING;
}

static enum answer look_up(const struct server *server) {
    switch (server->key) {
    case KEY_CLAIMED:
        return FOUND_RUNNING;
    case KEY_HAS_RESULT:
        return server->guards && server->result == RESULT_DECLINED ? FOUND_DECLINED_GUARDED
                                                                   : findings[server->result];
    case KEY_CLOSED:
        return FOUND_CLOSED;
    case KEY_CLASHED:
        return FOUND_CLASH;
    default:
        return server_absent(server);
    }
}

// A close or an abort that stops a payment needs no case here: any payment may end as declined.
static enum answer receive_close(const struct provider *provider, struct server *server) {
    switch (provider->closing) {
    case CLOSES_KEYS:
        if (server->key == KEY_ABSENT) {
            server->key = KEY_CLOSED;
        }
        return look_up(server);
    case ONLY_ABORTS:
        return ABORT_ACCEPTED;
    default:
        return NO_ROUTE;
    }
}

enum answer server_receive(const struct provider *provider, struct server *server,
                           tillonce_purpose purpose) {
    switch (purpose) {
    case TILLONCE_SEND:
        return receive_send(provider, server);
    case TILLONCE_LOOKUP:
        return provider->has_lookup ? look_up(server) : NO_ROUTE;
    case TILLONCE_CLOSE:
        return receive_close(provider, server);
    case TILLONCE_POLL:
        return server->result == NO_RESULT ? NO_ROUTE : first_answers[server->result];
    default:
        return NO_ROUTE;
    }
}

void server_settle(struct server *server, enum result result) {
    server->result = (uint8_t)result;
    if (result == RESULT_PAID) {
        server->charges++;
    } else if (result == RESULT_DECLINED) {
        server->reference_held = false;
    }
}

enum answer server_finish(const struct provider *provider, struct server *server,
                          enum result result) {
    server->running--;
    server_settle(server, result);
    if (provider->keys != IGNORES_KEYS) {
        server->key = KEY_HAS_RESULT;
    }
    return first_answers[result];
}

void server_crash(struct server *server) {
    server->running--;
    server_settle(server, RESULT_PAID);
}

void server_tick(const struct model *model, struct server *server) {
    if (server->key != KEY_ABSENT && server->key_age < key_ttl_of(model)) {
        server->key_age++;
    }
}

bool server_may_forget(const struct model *model, const struct server *server) {
    return server->key != KEY_ABSENT && server->key != KEY_CLAIMED &&
           server->key_age == key_ttl_of(model);
}

void server_forget(struct server *server) {
    server->key = KEY_ABSENT;
    server->key_age = 0;
}
