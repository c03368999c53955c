#include "guard.h"

#include "balance.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    REFERENCE_MAX = 64
};

// Returns the number of bytes, or 0 if the text is malformed or too long.
static size_t reference_decode(const char *text, char bytes[REFERENCE_MAX]) {
    size_t size = 0;
    while (*text && size < REFERENCE_MAX) {
        if (isalnum((unsigned char)*text) || strchr("-._~/", *text)) {
            bytes[size++] = *text++;
        } else if (*text == '%' && isxdigit((unsigned char)text[1]) &&
                   isxdigit((unsigned char)text[2])) {
            bytes[size++] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 3;
        } else {
            return 0;
        }
    }
    return *text ? 0 : size;
}

const char *guard_read(struct job *job, const struct request *request) {
    if (!request->reference) {
        return request->replaces ? "Idempotency-Replaces needs an Idempotency-Reference." : NULL;
    }
    char bytes[REFERENCE_MAX];
    size_t size = reference_decode(request->reference, bytes);
    if (size == 0) {
        return "Idempotency-Reference is given once, and is 1 to 64 bytes. Percent-encode every "
               "byte but letters, digits, '-', '.', '_', '~' and '/'.";
    }
    if (request->replaces && (!name_is_valid(request->replaces, KEY_MAX) ||
                              strcmp(request->replaces, job->claim.key) == 0)) {
        return "Idempotency-Replaces is given once, and is the key of an earlier attempt, "
               "unquoted.";
    }
    digest_of("reference", bytes, size, job->reference);
    snprintf(job->replaces, sizeof job->replaces, "%s", request->replaces ? request->replaces : "");
    return NULL;
}

// The id is left empty while the key has no result.
static bool result_id_read(struct connection *connection, const char *account, const char *key,
                           char id[PAYMENT_ID_MAX + 1]) {
    static const char sql[] = "SELECT response FROM intents WHERE account = $1 AND key = $2";
    json_t *rows = connection_query(connection, sql, json_pack("[ss]", account, key));
    const char *response = field_text(json_array_get(rows, 0), "response");
    json_t *result = response ? json_loads(response, 0, NULL) : NULL;
    field_text_copy(result, "id", id, PAYMENT_ID_MAX + 1);
    json_decref(result);
    return rows_count(rows) >= 0;
}

static bool is_replaced(const json_t *guard, const char *column, const struct job *job) {
    const char *key = field_text(guard, column);
    return key && strcmp(key, job->replaces) == 0;
}

// A till names its latest failed attempt, which may be a decline that followed the undone payment.
static bool asks_to_replace(const json_t *guard, const struct job *job) {
    return !field_text(guard, "running_key") &&
           (is_replaced(guard, "effect_key", job) || is_replaced(guard, "failed_key", job));
}

static bool clash_find(struct connection *connection, const struct job *job, const json_t *guard,
                       struct reply *clash) {
    const char *running = field_text(guard, "running_key");
    const char *earlier = running ? running : field_text(guard, "effect_key");
    if (!earlier) {
        return true;
    }
    char id[PAYMENT_ID_MAX + 1];
    struct balance balance = {0};
    if (!result_id_read(connection, job->claim.account, earlier, id) ||
        (asks_to_replace(guard, job) &&
         !balance_lock(connection, job->claim.account, id, &balance))) {
        return false;
    }
    bool undone = balance.payment[0] && balance.held == 0 && balance.refundable == 0;
    if (!undone) {
        *clash = (struct reply){.status = 409,
                                .body = json_pack("{s:s,s:s*,s:s}", "error", "reference_taken",
                                                  "earlier_id", id[0] ? id : NULL, "earlier_key",
                                                  earlier)};
    }
    return true;
}

bool guard_take(struct connection *connection, const struct job *job, struct reply *clash) {
    // New or not, the row stays locked until the transaction ends, so rivals take turns.
    static const char lock_sql[] =
        "INSERT INTO guards (account, reference) VALUES ($1, $2)"
        " ON CONFLICT (account, reference) DO UPDATE SET running_key = guards.running_key"
        " RETURNING running_key, effect_key, failed_key";
    static const char take_sql[] =
        "UPDATE guards SET running_key = $1 WHERE account = $2 AND reference = $3";
    const struct claim *claim = &job->claim;
    json_t *rows =
        connection_query(connection, lock_sql, json_pack("[ss]", claim->account, job->reference));
    bool judged = rows && clash_find(connection, job, json_array_get(rows, 0), clash);
    json_decref(rows);
    if (!judged || clash->body) {
        return judged;
    }
    json_t *parameters = json_pack("[sss]", claim->key, claim->account, job->reference);
    return rows_count(connection_query(connection, take_sql, parameters)) >= 0;
}

static int guard_update(struct connection *connection, const char *sql, const struct claim *claim) {
    return rows_count(
        connection_query(connection, sql, json_pack("[ss]", claim->account, claim->key)));
}

int guard_settle(struct connection *connection, const struct claim *claim, bool had_effect) {
#define SQL_OF_RUNNING_KEY " WHERE account = $1 AND running_key = $2"
    static const char keep_sql[] =
        "UPDATE guards SET effect_key = running_key, running_key = NULL, failed_key = "
        "NULL" SQL_OF_RUNNING_KEY " RETURNING reference";
    static const char free_sql[] =
        "DELETE FROM guards" SQL_OF_RUNNING_KEY " AND effect_key IS NULL";
    static const char give_back_sql[] =
        "UPDATE guards SET failed_key = running_key, running_key = NULL" SQL_OF_RUNNING_KEY;
    if (had_effect) {
        return guard_update(connection, keep_sql, claim);
    }
    return guard_update(connection, free_sql, claim) < 0
               ? -1
               : guard_update(connection, give_back_sql, claim);
}
