// HistoryDatabases.java as a tillonce_history_port.
#include "bridge.h"

#include <stdio.h>
#include <stdlib.h>

// Java knows a database by this address. It keeps the host alive, since it may close last.
typedef struct database {
    tla_host *host;
} database;

static tla_message question_about(const database *open) {
    tla_message in = {0};
    tla_put_number(&in, (intptr_t)open);
    return in;
}

// A reply starts with why it failed, or null.
static bool ask(const database *open, tla_hook hook, tla_message *in, tla_message *out,
                char why[TILLONCE_SQL_WHY_BYTES]) {
    const char *fault =
        tla_host_ask(open->host, hook, in, out) ? tla_take_text(out) : "Java gave no answer";
    if (fault) {
        snprintf(why, TILLONCE_SQL_WHY_BYTES, "%s", fault);
    }
    return !fault;
}

static void database_close(void *handle) {
    database *open = handle;
    tla_message in = question_about(open);
    tla_host_ask(open->host, TLA_SQL_CLOSE, &in, NULL);
    tla_host_release(open->host);
    free(open);
}

static bool database_open(void *context, const char *path, bool read_only, void **handle,
                          char why[TILLONCE_SQL_WHY_BYTES]) {
    database *made = malloc(sizeof *made);
    if (!made) {
        snprintf(why, TILLONCE_SQL_WHY_BYTES, "out of memory");
        return false;
    }
    made->host = context;
    atomic_fetch_add(&made->host->references, 1);
    tla_message in = question_about(made);
    tla_message out = {0};
    tla_put_text(&in, path);
    tla_put_number(&in, read_only);
    bool opened = ask(made, TLA_SQL_OPEN, &in, &out, why);
    tla_message_free(&out);
    if (opened) {
        *handle = made;
    } else {
        database_close(made);
    }
    return opened;
}

// A value crosses as its bytes, or as null and its integer.
static void value_put(tla_message *message, const tillonce_sql_value *value) {
    tla_put_bytes(message, value->bytes, value->size);
    if (!value->bytes) {
        tla_put_number(message, value->integer);
    }
}

static tillonce_sql_value value_take(tla_message *message) {
    tillonce_sql_value value = {0};
    value.bytes = tla_take_bytes(message, &value.size);
    if (!value.bytes) {
        value.integer = tla_take_number(message);
    }
    return value;
}

static bool database_run(void *handle, const tillonce_sql_statement *statement,
                         char why[TILLONCE_SQL_WHY_BYTES]) {
    tla_message in = question_about(handle);
    tla_message out = {0};
    tla_put_text(&in, statement->sql);
    tla_put_number(&in, (int64_t)statement->column_count);
    tla_put_number(&in, (int64_t)statement->parameter_count);
    for (size_t i = 0; i < statement->parameter_count; i++) {
        value_put(&in, &statement->parameters[i]);
    }
    bool ran = ask(handle, TLA_SQL_RUN, &in, &out, why);
    while (ran && out.read < out.size) {
        tillonce_sql_value columns[TILLONCE_SQL_COLUMNS_MAX] = {0};
        for (size_t i = 0; i < statement->column_count; i++) {
            columns[i] = value_take(&out);
        }
        statement->on_row(statement->context, columns);
    }
    tla_message_free(&out);
    return ran;
}

tillonce_history_port tla_history_of(tla_host *host) {
    return (tillonce_history_port){
        .context = host,
        .open = database_open,
        .run = database_run,
        .close = database_close,
    };
}
