#include "forwards.h"

bool forward_record(struct connection *connection, const struct job *job) {
    // A server that knows no such table may have finished the key's last life.
    static const char sql[] =
        "INSERT INTO forwards (account, key, destination) VALUES ($1, $2, $3)"
        " ON CONFLICT (account, key) DO UPDATE SET destination = excluded.destination";
    if (!job->destination[0]) {
        return true;
    }
    json_t *parameters = json_pack("[sss]", job->claim.account, job->claim.key, job->destination);
    return rows_count(connection_query(connection, sql, parameters)) >= 0;
}

bool forward_forget(struct connection *connection, const struct job *job) {
    static const char sql[] = "DELETE FROM forwards WHERE account = $1 AND key = $2";
    if (!job->destination[0]) {
        return true;
    }
    json_t *parameters = json_pack("[ss]", job->claim.account, job->claim.key);
    return rows_count(connection_query(connection, sql, parameters)) >= 0;
}
