// The business: payments, refunds and stock reservations. None of it knows about retries.
#ifndef SERVER_OPERATIONS_H
#define SERVER_OPERATIONS_H

#include "database.h"
#include "message.h"
#include "support.h"

struct operation;

// The right to finish one key. Plain values, so it can be copied.
struct claim {
    char account[ACCOUNT_MAX + 1];
    char key[KEY_MAX + 1];         // empty for a request without one
    char holder[RANDOM_NAME_SIZE]; // changes when the key is taken over, which voids this claim
};

// One operation to carry out.
struct job {
    struct claim claim;
    const struct operation *operation;
    json_t *request;           // owned, and checked
    char id[RANDOM_NAME_SIZE]; // names the result; stays the same when the job is taken up again
    char fingerprint[DIGEST_SIZE]; // of the request's path and bytes
    int64_t age_ms;                // since the key was claimed, when this process took the job up
    bool was_open;                 // a pending result is already stored
};

// What the processor made of a job.
struct decision {
    enum {
        DECISION_APPROVED,
        DECISION_DECLINED,
        DECISION_OPEN
    } verdict;
    int64_t ask_again_ms; // when open
    const char *reason;   // when declined; a constant
};

// NULL when the path names no operation.
const struct operation *operation_find(const char *path);
const char *operation_path(const struct operation *operation);

// What is wrong with a request, or NULL.
const char *operation_check(const struct operation *operation, const json_t *request);

// Makes the job's effect, if it is to have one, inside the caller's transaction, and sets the
// result. False when the database failed. The caller owns result->body either way.
bool operation_apply(struct connection *connection, const struct job *job, struct decision decision,
                     struct reply *result);

#endif
