// Runs statements through the history's port. The first failure is kept, and until it is cleared
// nothing more is run, so a caller may check once after several.
#ifndef TILLONCE_HISTORY_SQL_H
#define TILLONCE_HISTORY_SQL_H

#include "../core/basics.h"

#include <tillonce/history.h>

// The most rows that a statement may give. Between two pages a reader holds no lock.
#define TL_PAGE_ROWS 256
#define TL_PAGE_LIMIT " LIMIT 256"

typedef struct tl_sql {
    const tillonce_history_port *port;
    void *database; // NULL: there is none, and a query gives no rows
    bool failed;
    char why[TILLONCE_SQL_WHY_BYTES];
} tl_sql;

typedef struct tl_values {
    const tillonce_sql_value *values;
    size_t count;
} tl_values;

#define TL_NO_VALUES ((tl_values){0})
#define TL_VALUES(...)                                                                             \
    ((tl_values){(const tillonce_sql_value[]){__VA_ARGS__},                                        \
                 sizeof((const tillonce_sql_value[]){__VA_ARGS__}) / sizeof(tillonce_sql_value)})

static inline tillonce_sql_value tl_integer(int64_t integer) {
    return (tillonce_sql_value){.integer = integer};
}

static inline tillonce_sql_value tl_blob(tlo_text text) {
    return (tillonce_sql_value){.bytes = text.size != 0 ? text.bytes : "", .size = text.size};
}

// NULL is the empty text. The statement casts it.
static inline tillonce_sql_value tl_string(const char *string) {
    return tl_blob(tlo_text_of(string));
}

typedef void tl_row_reader(void *context, const tillonce_sql_value *columns);

bool tl_sql_open(tl_sql *sql, const char *path, bool read_only);
void tl_sql_close(tl_sql *sql);
// Keeps an earlier failure.
void tl_sql_fail(tl_sql *sql, const char *why);

void tl_sql_run(tl_sql *sql, const char *text, tl_values parameters);
void tl_sql_rows(tl_sql *sql, const char *text, tl_values parameters, size_t column_count,
                 tl_row_reader *read, void *context);
// The integers of the only row; zeros if there is none.
void tl_sql_integers(tl_sql *sql, const char *text, tl_values parameters, int64_t *integers,
                     size_t count);
// The id in the only row; 0 if there is none.
uint32_t tl_sql_id(tl_sql *sql, const char *text, tl_values parameters);
// Returns how many rows there are.
size_t tl_sql_ids(tl_sql *sql, const char *text, tl_values parameters, uint32_t ids[TL_PAGE_ROWS]);

void tl_sql_begin(tl_sql *sql);
// Commits, or rolls back after a failure. That clears the failure, and leaves its text in `why`.
bool tl_sql_end(tl_sql *sql);

#endif
