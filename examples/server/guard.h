// One effect for each account and reference, for as long as the ledger lasts. Both calls run inside
// the transaction that writes the job's key.
#ifndef SERVER_GUARD_H
#define SERVER_GUARD_H

#include "operations.h"

// Sets the job's reference and the key that it replaces, from their headers. Returns what is wrong
// with them, or NULL.
const char *guard_read(struct job *job, const struct request *request);

// Takes the job's reference, or sets clash to the answer that names its holder. False when the
// database failed. The caller owns clash->body, which stays NULL if there is no clash.
bool guard_take(struct connection *connection, const struct job *job, struct reply *clash);

// Keeps or frees the reference of a key that has its final result. Returns 1 if the key now holds a
// reference for good, 0 if not, and -1 when the database failed.
int guard_settle(struct connection *connection, const struct claim *claim, bool had_effect);

#endif
