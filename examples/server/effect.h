// What an operation works with while it is applied, inside its job's transaction.
#ifndef SERVER_EFFECT_H
#define SERVER_EFFECT_H

#include "operations.h"

struct effect {
    struct connection *connection;
    const struct job *job;
    const char *kind; // in the ledger
    struct decision decision;
    struct reply *result; // starts as the decision has it, with the request's own figures
    bool *recorded;       // set once it is in the ledger
};

void effect_set_text(const struct effect *effect, const char *name, const char *text);
void effect_set_number(const struct effect *effect, const char *name, int64_t number);

// Makes the result say that nothing happened, and why.
void effect_refuse(const struct effect *effect, unsigned http_status, const char *status,
                   const char *reason);

// Enters the result in the ledger. False when the database failed.
bool effect_record(const struct effect *effect, int64_t refundable);

#endif
