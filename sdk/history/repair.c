#include "repair.h"

#include "rows.h"
#include "schema.h"

#include <errno.h>
#include <stdio.h>

typedef struct row_scan {
    const tillonce_storage *storage;
    uint32_t after;
    size_t seen;
    uint32_t bad[TL_PAGE_ROWS];
    size_t bad_count;
} row_scan;

static void verdict_read(void *context, const tillonce_sql_value *columns) {
    *(bool *)context = columns[0].size == 2 && memcmp(columns[0].bytes, "ok", 2) == 0;
}

static void row_judge(void *context, const tillonce_sql_value *columns) {
    row_scan *scan = context;
    scan->after = (uint32_t)columns[0].integer;
    scan->seen++;
    if (!tl_row_is_sound(scan->storage, scan->after, columns[1], columns[2]) &&
        scan->bad_count < TL_PAGE_ROWS) {
        scan->bad[scan->bad_count++] = scan->after;
    }
}

// False after the last page.
static bool page_judge(tl_sql *sql, row_scan *scan) {
    scan->seen = 0;
    scan->bad_count = 0;
    tl_sql_rows(sql,
                "SELECT id, facts, CAST(ref AS BLOB) FROM main.intents WHERE id > ?1"
                " ORDER BY id" TL_PAGE_LIMIT,
                TL_VALUES(tl_integer(scan->after)), 3, row_judge, scan);
    return scan->seen != 0;
}

bool tl_history_verify(tl_sql *sql, const tillonce_storage *storage) {
    bool is_whole = sql->database == NULL;
    tl_sql_rows(sql, "PRAGMA integrity_check(1)", TL_NO_VALUES, 1, verdict_read, &is_whole);
    if (!is_whole) {
        tl_sql_fail(sql, "it fails SQLite's integrity check");
    }
    row_scan scan = {.storage = storage};
    while (page_judge(sql, &scan)) {
        if (scan.bad_count != 0) {
            tl_sql_fail(sql, "an intent in it fails its checksum");
        }
    }
    return !sql->failed;
}

// Runs a statement that reads the damaged file, and so may fail.
static bool old_try(tl_sql *sql, const char *text, tl_values parameters) {
    tl_sql attempt = *sql;
    tl_sql_run(&attempt, text, parameters);
    return !attempt.failed;
}

// The next open then takes it from the journal, or knows that it is lost.
static void row_give_up(tl_sql *sql, uint32_t id) {
    tl_sql_run(sql, "DELETE FROM main.intents WHERE id = ?1", TL_VALUES(tl_integer(id)));
    tl_sql_run(sql, "INSERT OR IGNORE INTO main.unfinished VALUES (?1, '', 0, 0, 0)",
               TL_VALUES(tl_integer(id)));
}

static bool rows_copy(tl_sql *sql, uint32_t first, uint32_t end) {
    return old_try(sql,
                   "INSERT INTO main.intents SELECT * FROM old.intents WHERE id >= ?1 AND id < ?2",
                   TL_VALUES(tl_integer(first), tl_integer(end)));
}

// SQLite refuses to commit a transaction in which it has met damage, so each copy is its own.
static void page_rescue(tl_sql *sql, uint32_t first, uint32_t end) {
    if (!rows_copy(sql, first, end)) {
        for (uint32_t id = first; id < end; id++) {
            if (!rows_copy(sql, id, id + 1)) {
                row_give_up(sql, id);
            }
        }
    }
    (void)old_try(sql,
                  "INSERT OR IGNORE INTO main.timeline SELECT * FROM old.timeline"
                  " WHERE intent >= ?1 AND intent < ?2",
                  TL_VALUES(tl_integer(first), tl_integer(end)));
}

// Without the old progress, the new history counts as empty, whatever it has rescued.
static void contents_rescue(tl_history *history, tl_sql *sql) {
    const tlo_ledger *ledger = tl_history_ledger(history);
    // This lets SQLite read a file that was cut short.
    tl_sql_run(sql, "PRAGMA writable_schema = ON", TL_NO_VALUES);
    if (!old_try(sql, "ATTACH CAST(?1 AS TEXT) AS old", TL_VALUES(tl_string(history->file.path)))) {
        return;
    }
    (void)old_try(sql, "INSERT OR IGNORE INTO main.endpoints SELECT * FROM old.endpoints",
                  TL_NO_VALUES);
    if (old_try(sql, "INSERT INTO main.unfinished SELECT * FROM old.unfinished", TL_NO_VALUES)) {
        (void)old_try(sql,
                      "INSERT OR REPLACE INTO main.store (rowid, version, next_id, whole_from,"
                      " known_since) SELECT 1, 1, next_id, whole_from, known_since FROM old.store"
                      " WHERE next_id <= ?1 AND whole_from BETWEEN 1 AND next_id",
                      TL_VALUES(tl_integer(ledger->next_id)));
    }
    for (uint32_t first = 1; first < ledger->next_id && !sql->failed; first += TL_PAGE_ROWS) {
        page_rescue(sql, first, tlo_min(first + TL_PAGE_ROWS, ledger->next_id));
    }
    row_scan scan = {.storage = ledger->journal.storage};
    while (page_judge(sql, &scan)) {
        for (size_t i = 0; i < scan.bad_count; i++) {
            row_give_up(sql, scan.bad[i]);
        }
    }
}

static tillonce_error system_fail(tl_history *history) {
    tl_sql_fail(&history->sql, strerror(errno));
    return TILLONCE_ERR_HISTORY;
}

// The new one is built beside the old, and takes its place only once it is whole.
static tillonce_error replace(tl_history *history, bool rescues, char kept[TL_HISTORY_NAME_BYTES]) {
    tl_history_file draft;
    if (!tl_history_file_draft(&history->file, &draft)) {
        return system_fail(history);
    }
    tl_sql *sql = &history->sql;
    if (tl_sql_open(sql, draft.path, false)) {
        tl_sql_begin(sql);
        tl_schema_create(sql);
        sql->failed = !tl_sql_end(sql);
    }
    if (rescues) {
        contents_rescue(history, sql);
    }
    // Only the main file is put in place, so it must hold everything.
    int64_t busy;
    tl_sql_integers(sql, "PRAGMA main.wal_checkpoint(TRUNCATE)", TL_NO_VALUES, &busy, 1);
    if (busy != 0) {
        tl_sql_fail(sql, "another program is using its draft");
    }
    tl_sql_close(sql);
    if (sql->failed) {
        return TILLONCE_ERR_HISTORY;
    }
    return tl_history_file_swap(&history->file, &draft, kept) ? TILLONCE_OK : system_fail(history);
}

tillonce_error tl_history_repair(tl_history *history, char kept[TL_HISTORY_NAME_BYTES]) {
    tl_sql *sql = &history->sql;
    if (!history->file.exists) {
        return TILLONCE_OK;
    }
    tillonce_error error = tl_sql_open(sql, history->file.path, false) ? tl_schema_read(history)
                                                                       : TILLONCE_ERR_HISTORY;
    bool is_foreign = error == TILLONCE_OK && tl_schema_is_of_another_store(history);
    bool is_sound = error == TILLONCE_OK && !is_foreign &&
                    tl_history_verify(sql, tl_history_ledger(history)->journal.storage);
    tl_sql_close(sql);
    sql->failed = false;
    if (is_sound || error == TILLONCE_ERR_NEWER) {
        return error;
    }
    return replace(history, !is_foreign, kept);
}
