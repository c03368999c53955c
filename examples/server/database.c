#include "database.h"

#include "message.h"

#include <stdlib.h>

size_t connection_slot(struct connection *connection, const char *sql) {
    for (size_t slot = 0; slot < STATEMENTS_MAX; slot++) {
        if (!connection->statements[slot] || connection->statements[slot] == sql) {
            connection->statements[slot] = sql;
            return slot;
        }
    }
    log_line("STATEMENTS_MAX is too small");
    abort();
}

json_t *connection_query(struct connection *connection, const char *sql, json_t *parameters) {
    json_t *rows = connection->query(connection, sql, parameters);
    json_decref(parameters);
    return rows;
}

bool connection_read_name(struct connection *connection, char name[RANDOM_NAME_SIZE]) {
    static const char sql[] =
        "INSERT INTO identity (id, name) VALUES (1, $1)"
        " ON CONFLICT (id) DO UPDATE SET id = 1 RETURNING name";
    random_name(name);
    json_t *rows = connection_query(connection, sql, json_pack("[s]", name));
    field_text_copy(json_array_get(rows, 0), "name", name, RANDOM_NAME_SIZE);
    return rows_count(rows) > 0;
}

json_t *database_query(struct database *database, const char *sql, json_t *parameters) {
    struct connection *connection = database->acquire(database);
    if (!connection) {
        json_decref(parameters);
        return NULL;
    }
    json_t *rows = connection_query(connection, sql, parameters);
    database->release(database, connection);
    return rows;
}

int rows_count(json_t *rows) {
    int count = rows ? (int)json_array_size(rows) : -1;
    json_decref(rows);
    return count;
}

bool database_transact(struct database *database,
                       bool (*body)(struct connection *connection, void *context), void *context) {
    struct connection *connection = database->acquire(database);
    if (!connection) {
        return false;
    }
    bool committed = rows_count(connection_query(connection, database->begin, NULL)) >= 0 &&
                     body(connection, context) &&
                     rows_count(connection_query(connection, "COMMIT", NULL)) >= 0;
    // A driver rolls back whatever is left open.
    database->release(database, connection);
    return committed;
}
