#include "sql.h"

#include <stdio.h>

typedef struct integer_row {
    int64_t *integers;
    size_t count;
} integer_row;

typedef struct id_page {
    uint32_t *ids;
    size_t count;
} id_page;

bool tl_sql_open(tl_sql *sql, const char *path, bool read_only) {
    void *database = NULL;
    sql->failed = !sql->port->open(sql->port->context, path, read_only, &database, sql->why);
    sql->database = sql->failed ? NULL : database;
    return !sql->failed;
}

void tl_sql_close(tl_sql *sql) {
    if (sql->database) {
        sql->port->close(sql->database);
    }
    sql->database = NULL;
}

void tl_sql_fail(tl_sql *sql, const char *why) {
    if (!sql->failed) {
        snprintf(sql->why, sizeof sql->why, "%s", why);
    }
    sql->failed = true;
}

void tl_sql_rows(tl_sql *sql, const char *text, tl_values parameters, size_t column_count,
                 tl_row_reader *read, void *context) {
    if (sql->failed || !sql->database) {
        return;
    }
    tillonce_sql_statement statement = {
        .sql = text,
        .parameters = parameters.values,
        .parameter_count = parameters.count,
        .column_count = column_count,
        .on_row = read,
        .context = context,
    };
    char why[TILLONCE_SQL_WHY_BYTES] = "";
    if (!sql->port->run(sql->database, &statement, why)) {
        tl_sql_fail(sql, why);
    }
}

void tl_sql_run(tl_sql *sql, const char *text, tl_values parameters) {
    tl_sql_rows(sql, text, parameters, 0, NULL, NULL);
}

static void integers_read(void *context, const tillonce_sql_value *columns) {
    const integer_row *row = context;
    for (size_t i = 0; i < row->count; i++) {
        row->integers[i] = columns[i].integer;
    }
}

void tl_sql_integers(tl_sql *sql, const char *text, tl_values parameters, int64_t *integers,
                     size_t count) {
    memset(integers, 0, count * sizeof *integers);
    tl_sql_rows(sql, text, parameters, count, integers_read, &(integer_row){integers, count});
}

uint32_t tl_sql_id(tl_sql *sql, const char *text, tl_values parameters) {
    int64_t id;
    tl_sql_integers(sql, text, parameters, &id, 1);
    return (uint32_t)id;
}

static void id_read(void *context, const tillonce_sql_value *columns) {
    id_page *page = context;
    if (page->count < TL_PAGE_ROWS) {
        page->ids[page->count++] = (uint32_t)columns[0].integer;
    }
}

size_t tl_sql_ids(tl_sql *sql, const char *text, tl_values parameters, uint32_t ids[TL_PAGE_ROWS]) {
    id_page page = {.count = 0};
    page.ids = ids;
    tl_sql_rows(sql, text, parameters, 1, id_read, &page);
    return sql->failed ? 0 : page.count;
}

void tl_sql_begin(tl_sql *sql) {
    tl_sql_run(sql, "BEGIN IMMEDIATE", TL_NO_VALUES);
}

bool tl_sql_end(tl_sql *sql) {
    tl_sql_run(sql, "COMMIT", TL_NO_VALUES);
    if (!sql->failed) {
        return true;
    }
    // SQLite may have rolled back already, which makes this fail.
    tl_sql again = {.port = sql->port, .database = sql->database};
    tl_sql_run(&again, "ROLLBACK", TL_NO_VALUES);
    sql->failed = false;
    return false;
}
