// The merchant's books: the ledger of real effects, and the stock.
#ifndef SERVER_BOOKS_H
#define SERVER_BOOKS_H

#include "database.h"
#include "message.h"

// The largest amount or quantity. It is exact in a JavaScript number too.
#define COUNT_MAX INT64_C(1000000000000000)

enum {
    SKU_MAX = 64
};

bool ledger_append(struct connection *connection, const char *account, const json_t *entry,
                   int64_t refundable);

// Checks and takes in one statement: 1 when taken, 0 when there is not enough, -1 on failure.
int stock_reserve(struct connection *connection, const char *account, const char *sku,
                  int64_t quantity);

// GET /ledger, GET /stock/<sku> and PUT /stock/<sku>.
struct reply ledger_list(struct database *database, const struct request *request);
struct reply stock_get(struct database *database, const struct request *request, const char *sku);
struct reply stock_put(struct database *database, const struct request *request, const char *sku);

#endif
