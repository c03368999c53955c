// Where each unfinished key was forwarded. Only there does "absent" mean that it was not charged.
#ifndef SERVER_FORWARDS_H
#define SERVER_FORWARDS_H

#include "operations.h"

// Of the row of intents that a statement is at. NULL if it was claimed without one.
#define SQL_DESTINATION                                                                            \
    "(SELECT destination FROM forwards"                                                            \
    " WHERE forwards.account = intents.account AND forwards.key = intents.key)"

// These run in the transactions that claim and that finish the job, and do nothing for one with no
// destination. False when the database failed.
bool forward_record(struct connection *connection, const struct job *job);
bool forward_forget(struct connection *connection, const struct job *job);

#endif
