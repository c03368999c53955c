#include "store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SWEEP_BATCH = 1000
};

static const char *const state_names[] = {[KEY_ABSENT] = "absent",
                                          [KEY_PROCESSING] = "processing",
                                          [KEY_COMPLETED] = "completed",
                                          [KEY_CANCELLED] = "cancelled"};

const char *key_state_name(enum key_state state) {
    return state_names[state];
}

struct store *store_open(const char *location, int64_t retention_ms, int64_t lease_ms) {
    struct database *database = sqlite_open(location);
    if (!database) {
        return NULL;
    }
    struct store *store = memory_get(sizeof *store);
    *store = (struct store){.database = database,
                            .waiters = {.lock = PTHREAD_MUTEX_INITIALIZER},
                            .retention_ms = retention_ms,
                            .lease_ms = lease_ms};
    return store;
}

void store_close(struct store *store) {
    store->database->close(store->database);
    free(store);
}

static void column_copy(const json_t *row, const char *name, char *to, size_t size) {
    const char *text = field_text(row, name);
    snprintf(to, size, "%s", text ? text : "");
}

static struct record record_from(const json_t *row) {
    struct record record = {.state = KEY_ABSENT};
    const char *state = field_text(row, "state");
    for (enum key_state known = KEY_PROCESSING; state && known <= KEY_CANCELLED; known++) {
        if (strcmp(state, state_names[known]) == 0) {
            record.state = known;
        }
    }
    column_copy(row, "fingerprint", record.fingerprint, sizeof record.fingerprint);
    if (record.state == KEY_COMPLETED) {
        record.response = (struct reply){.status = (unsigned)field_number(row, "status"),
                                         .body = json_loads(field_text(row, "response"), 0, NULL),
                                         .replayed = true};
    }
    return record;
}

static bool record_read(struct store *store, const char *account, const char *key,
                        struct record *record) {
    static const char sql[] =
        "SELECT state, fingerprint, status, response FROM intents"
        " WHERE account = $1 AND key = $2";
    json_t *rows = database_query(store->database, sql, json_pack("[ss]", account, key));
    *record = record_from(json_array_get(rows, 0));
    return rows_count(rows) >= 0;
}

bool store_find(struct store *store, const char *account, const char *key, int64_t wait_ms,
                struct record *record) {
    int64_t deadline_ms = clock_ms() + wait_ms;
    struct waiter waiter;
    waiters_join(&store->waiters, &waiter, key);
    bool wait_on = wait_ms > 0;
    bool found = record_read(store, account, key, record);
    while (found && record->state == KEY_PROCESSING && wait_on) {
        wait_on = waiters_sleep(&store->waiters, &waiter, deadline_ms);
        found = record_read(store, account, key, record);
    }
    waiters_leave(&store->waiters, &waiter);
    return found;
}

bool store_cancel(struct store *store, const char *account, const char *key) {
    static const char sql[] =
        "INSERT INTO intents (account, key, state, expires_at)"
        " VALUES ($1, $2, 'cancelled', " SQL_NOW
        " + $3)"
        " ON CONFLICT (account, key) DO NOTHING";
    json_t *parameters = json_pack("[ssI]", account, key, (json_int_t)store->retention_ms);
    return rows_count(database_query(store->database, sql, parameters)) >= 0;
}

enum store_result store_claim(struct store *store, const struct job *job, const char *body,
                              const char *fingerprint, struct record *record) {
    static const char sql[] =
        "INSERT INTO intents (account, key, holder, id, path, request, fingerprint, state, due_at)"
        " VALUES ($1, $2, $3, $4, $5, $6, $7, 'processing', " SQL_NOW
        " + $8)"
        " ON CONFLICT (account, key) DO NOTHING RETURNING key";
    const struct claim *claim = &job->claim;
    json_t *parameters =
        json_pack("[sssssssI]", claim->account, claim->key, claim->holder, job->id,
                  operation_path(job->operation), body, fingerprint, (json_int_t)store->lease_ms);
    int inserted = rows_count(database_query(store->database, sql, parameters));
    if (inserted > 0) {
        return STORE_DONE;
    }
    bool found = inserted == 0 && record_read(store, claim->account, claim->key, record);
    return found ? STORE_LOST : STORE_FAILED;
}

struct finishing {
    const struct store *store;
    const struct job *job;
    struct decision decision;
    struct reply *result;
    bool lost;
};

// The request may hold card data, so it is dropped as soon as nobody can need it again.
static int result_write(struct connection *connection, const struct finishing *finishing) {
#define SQL_COMPLETE(columns)                                                                      \
    "UPDATE intents SET state = 'completed', holder = NULL, status = $1, response = $2, " columns  \
    " WHERE account = $4 AND key = $5 AND holder = $6 RETURNING key"
    static const char open_sql[] = SQL_COMPLETE("due_at = " SQL_NOW " + $3");
    static const char final_sql[] =
        SQL_COMPLETE("request = NULL, due_at = NULL, expires_at = " SQL_NOW " + $3");
    const struct claim *claim = &finishing->job->claim;
    bool open = finishing->decision.verdict == DECISION_OPEN;
    json_int_t delay_ms = open ? finishing->decision.ask_again_ms : finishing->store->retention_ms;
    char *response = json_dumps(finishing->result->body, JSON_COMPACT);
    json_t *parameters = json_pack("[isIsss]", (int)finishing->result->status, response, delay_ms,
                                   claim->account, claim->key, claim->holder);
    free(response);
    return rows_count(connection_query(connection, open ? open_sql : final_sql, parameters));
}

// If the key has another holder by now, no row matches, and the effect is rolled back.
static bool finish_transaction(struct connection *connection, void *context) {
    struct finishing *finishing = context;
    if (!operation_apply(connection, finishing->job, finishing->decision, finishing->result)) {
        return false;
    }
    int written = finishing->job->claim.key[0] ? result_write(connection, finishing) : 1;
    finishing->lost = written == 0;
    return written > 0;
}

enum store_result store_finish(struct store *store, const struct job *job, struct decision decision,
                               struct reply *result) {
    *result = (struct reply){0};
    struct finishing finishing = {store, job, decision, result, false};
    if (!database_transact(store->database, finish_transaction, &finishing)) {
        json_decref(result->body);
        result->body = NULL;
        return finishing.lost ? STORE_LOST : STORE_FAILED;
    }
    waiters_wake(&store->waiters, job->claim.key);
    return STORE_DONE;
}

struct renewal {
    const struct claim *claims;
    size_t count;
    json_int_t lease_ms;
};

static bool renew_transaction(struct connection *connection, void *context) {
    static const char sql[] = "UPDATE intents SET due_at = " SQL_NOW
                              " + $1"
                              " WHERE account = $2 AND key = $3 AND holder = $4";
    const struct renewal *renewal = context;
    for (size_t i = 0; i < renewal->count; i++) {
        const struct claim *claim = &renewal->claims[i];
        json_t *parameters =
            json_pack("[Isss]", renewal->lease_ms, claim->account, claim->key, claim->holder);
        if (rows_count(connection_query(connection, sql, parameters)) < 0) {
            return false;
        }
    }
    return true;
}

void store_renew(struct store *store, const struct claim *claims, size_t count) {
    struct renewal renewal = {claims, count, store->lease_ms};
    database_transact(store->database, renew_transaction, &renewal);
}

bool store_take_due(struct store *store, struct job *job) {
    // The outer test of due_at is repeated under the row's lock, so only one taker wins.
    static const char sql[] =
        "UPDATE intents SET holder = $1, due_at = " SQL_NOW
        " + $2 WHERE (account, key) IN"
        " (SELECT account, key FROM intents WHERE due_at <= " SQL_NOW
        " ORDER BY due_at LIMIT 1)"
        " AND due_at <= " SQL_NOW " RETURNING account, key, id, path, request, state";
    *job = (struct job){0};
    random_name(job->claim.holder);
    json_t *rows = database_query(
        store->database, sql, json_pack("[sI]", job->claim.holder, (json_int_t)store->lease_ms));
    const json_t *row = json_array_get(rows, 0);
    // During an upgrade, a newer server may have claimed an operation that this one lacks.
    job->operation = row ? operation_find(field_text(row, "path")) : NULL;
    if (job->operation) {
        column_copy(row, "account", job->claim.account, sizeof job->claim.account);
        column_copy(row, "key", job->claim.key, sizeof job->claim.key);
        column_copy(row, "id", job->id, sizeof job->id);
        job->request = json_loads(field_text(row, "request"), 0, NULL);
        job->was_open = strcmp(field_text(row, "state"), state_names[KEY_COMPLETED]) == 0;
    }
    json_decref(rows);
    return job->operation != NULL;
}

bool store_sweep(struct store *store) {
    static const char sql[] =
        "DELETE FROM intents WHERE (account, key) IN"
        " (SELECT account, key FROM intents WHERE expires_at < " SQL_NOW
        " LIMIT $1)"
        " AND expires_at < " SQL_NOW " RETURNING key";
    json_t *parameters = json_pack("[i]", SWEEP_BATCH);
    return rows_count(database_query(store->database, sql, parameters)) == SWEEP_BATCH;
}
