#include "server.h"

#include "story.h"

#include <stdlib.h>

model_server server;

void server_reset(void) {
    memset(&server, 0, sizeof server);
    server_charges_with(201, "{\"id\":\"pay_1\",\"status\":\"succeeded\"}");
    server.has_lookup = server.has_close = true;
    server.marks_replays = server.states_retention = true;
    server.retention_s = 24 * 60 * 60;
}

void server_charges_with(uint32_t status, const char *body) {
    server.result = (reply){.status = status, .body = body};
    server.has_effect = true;
}

void server_refuses_with(uint32_t status, const char *body) {
    server_charges_with(status, body);
    server.has_effect = false;
}

void server_has_replay_only(void) {
    server.has_lookup = server.has_close = false;
    server.stores_late = true;
}

static server_key *key_find(const char *key) {
    for (size_t i = 0; i < server.key_count; i++) {
        server_key *entry = &server.keys[i];
        if (strcmp(entry->key, key) != 0) {
            continue;
        }
        if (entry->state != KEY_PROCESSING &&
            rig_now - entry->stored_at >= (uint64_t)server.retention_s * SECOND) {
            entry->state = KEY_ABSENT;
        }
        return entry;
    }
    assert_true(server.key_count < SERVER_KEYS_MAX);
    server_key *entry = &server.keys[server.key_count++];
    snprintf(entry->key, sizeof entry->key, "%s", key);
    return entry;
}

uint32_t server_charges_of(const char *key) {
    return key_find(key)->charges;
}

static void key_complete(server_key *entry, reply result, bool has_effect) {
    entry->state = KEY_COMPLETED;
    entry->result = result;
    entry->charges += has_effect;
    server.charges += has_effect;
}

void server_settle(const char *key, const char *body, bool has_effect) {
    server_key *entry = key_find(key);
    assert_int_equal(entry->state, KEY_COMPLETED);
    key_complete(entry, (reply){.status = 201, .body = body}, has_effect);
}

static void answer_with(request *arrived, uint32_t status, const char *body) {
    arrived->status = status;
    arrived->answer = message_fill(body, arrived->key);
}

static void answer_with_document(request *arrived, uint32_t status, const server_key *entry) {
    static const char *const states[] = {"absent", "processing", "completed", "cancelled"};
    const char *body = entry->result.body && entry->result.body[0] ? entry->result.body : "null";
    size_t size = strlen(body) + 256;
    char *text = malloc(size);
    assert_non_null(text);
    size_t at =
        (size_t)snprintf(text, size, "{\"key\":\"{key}\",\"state\":\"%s\"", states[entry->state]);
    if (server.states_retention) {
        at += (size_t)snprintf(text + at, size - at, ",\"retention\":%lu",
                               (unsigned long)server.retention_s);
    }
    if (entry->state == KEY_COMPLETED) {
        at += (size_t)snprintf(text + at, size - at, ",\"response\":{\"status\":%lu,\"body\":%s}",
                               (unsigned long)entry->result.status, body);
    }
    snprintf(text + at, size - at, "}");
    answer_with(arrived, status, text);
    free(text);
}

uint64_t server_receive(request *arrived) {
    static const char prefer[] = "Prefer: wait=";
    server_key *entry = key_find(arrived->key);
    if (arrived->purpose == TILLONCE_SEND && entry->state == KEY_ABSENT) {
        arrived->runs = true;
        entry->first = arrived;
        entry->stored_at = rig_now;
        entry->state = server.stores_late ? KEY_ABSENT : KEY_PROCESSING;
        return rig_now + server.work_ms;
    }
    const char *wait = strstr(arrived->headers, prefer);
    if (wait && server.has_lookup && entry->state == KEY_PROCESSING) {
        uint64_t limit = rig_now + strtoul(wait + strlen(prefer), NULL, 10) * SECOND;
        return entry->first->due < limit ? entry->first->due : limit;
    }
    return rig_now;
}

static void operation_answer(request *arrived, server_key *entry) {
    if (arrived->runs) {
        key_complete(entry, server.result, server.has_effect);
        answer_with(arrived, server.result.status, server.result.body);
    } else if (entry->state == KEY_CANCELLED) {
        answer_with_document(arrived, 410, entry);
    } else if (!request_equals(arrived, entry->first)) {
        answer_with(arrived, 422, "{\"error\":\"the key names another request\"}");
    } else if (entry->state == KEY_PROCESSING) {
        answer_with(arrived, 409, "{\"error\":\"still running\"}");
    } else {
        arrived->replayed = server.marks_replays;
        answer_with(arrived, entry->result.status, entry->result.body);
    }
}

// Routes by method and path, so that a query to the wrong place finds nothing.
static bool request_has_route(const request *arrived, const char *method, const char *route) {
    char *path = message_fill(route, arrived->key);
    bool has_route = strcmp(arrived->method, method) == 0 && strcmp(arrived->path, path) == 0;
    free(path);
    return has_route;
}

void server_answer(request *arrived) {
    server_key *entry = key_find(arrived->key);
    if (arrived->purpose == TILLONCE_SEND) {
        operation_answer(arrived, entry);
    } else if (server.has_lookup && request_has_route(arrived, "GET", "/intents/{key}")) {
        answer_with_document(arrived, entry->state == KEY_ABSENT ? 404 : 200, entry);
    } else if (server.has_close && request_has_route(arrived, "POST", "/intents/{key}/cancel")) {
        if (entry->state == KEY_ABSENT) {
            entry->state = KEY_CANCELLED;
            entry->stored_at = rig_now;
        }
        answer_with_document(arrived, 200, entry);
    } else {
        answer_with(arrived, 404, "<h1>Not Found</h1>");
    }
}
