#include "database.h"

#include "support.h"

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
