#include "operations.h"

#include "books.h"

#include <string.h>

enum {
    ORDER_MAX = 255,
    CURRENCY_LENGTH = 3,
    PAYMENT_ID_MAX = 64,
    COPIED_FIELDS = 3
};

struct operation {
    const char *path;
    const char *kind;
    const char *id_prefix;
    const char *copied[COPIED_FIELDS]; // from the request into the result and the ledger
    const char *(*check)(const json_t *request);
    // Takes what the operation uses up: 1 when taken, 0 when there is not enough, -1 on failure.
    int (*take)(struct connection *connection, const char *account, const json_t *request);
    bool refundable;
    const char *success;
    struct {
        unsigned http_status;
        const char *status;
        const char *reason;
    } shortage;
};

static bool field_is_name(const json_t *request, const char *field, size_t max_length) {
    const char *text = field_text(request, field);
    return text && name_is_valid(text, max_length);
}

static const char *payment_check(const json_t *request) {
    if (!field_is_between(request, "amount", 1, COUNT_MAX)) {
        return "amount must be a whole number of minor units, from 1 to 10^15.";
    }
    const char *currency = field_text(request, "currency");
    if (json_object_get(request, "currency") &&
        !(field_is_name(request, "currency", CURRENCY_LENGTH) &&
          strlen(currency) == CURRENCY_LENGTH)) {
        return "currency must be a three-letter code.";
    }
    return NULL;
}

static const char *refund_check(const json_t *request) {
    if (!field_is_name(request, "payment", PAYMENT_ID_MAX)) {
        return "payment must be the id of the payment to refund.";
    }
    return payment_check(request);
}

static const char *reservation_check(const json_t *request) {
    if (!field_is_name(request, "sku", SKU_MAX)) {
        return "sku must be 1 to 64 letters, digits, '-', '_', '.' or ':'.";
    }
    if (!field_is_between(request, "quantity", 1, COUNT_MAX)) {
        return "quantity must be a whole number from 1 to 10^15.";
    }
    return NULL;
}

static int refund_take(struct connection *connection, const char *account, const json_t *request) {
    return ledger_refund(connection, account, field_text(request, "payment"),
                         field_number(request, "amount"));
}

static int reservation_take(struct connection *connection, const char *account,
                            const json_t *request) {
    return stock_reserve(connection, account, field_text(request, "sku"),
                         field_number(request, "quantity"));
}

static const struct operation operations[] = {
    {.path = "/payments",
     .kind = "payment",
     .id_prefix = "pay",
     .copied = {"amount", "currency"},
     .check = payment_check,
     .refundable = true,
     .success = "succeeded"},
    {.path = "/refunds",
     .kind = "refund",
     .id_prefix = "ref",
     .copied = {"amount", "currency", "payment"},
     .check = refund_check,
     .take = refund_take,
     .success = "succeeded",
     .shortage = {402, "failed", "no such payment, or less of it is left to refund"}},
    {.path = "/reservations",
     .kind = "reservation",
     .id_prefix = "res",
     .copied = {"sku", "quantity"},
     .check = reservation_check,
     .take = reservation_take,
     .success = "reserved",
     .shortage = {200, "unavailable", "not enough in stock"}},
};

const struct operation *operation_find(const char *path) {
    for (size_t i = 0; i < sizeof operations / sizeof operations[0]; i++) {
        if (strcmp(operations[i].path, path) == 0) {
            return &operations[i];
        }
    }
    return NULL;
}

const char *operation_path(const struct operation *operation) {
    return operation->path;
}

const char *operation_check(const struct operation *operation, const json_t *request) {
    const json_t *order = json_object_get(request, "order");
    if (order && !json_is_integer(order) &&
        !(json_is_string(order) && json_string_length(order) <= ORDER_MAX)) {
        return "order must be a whole number, or a string of up to 255 bytes.";
    }
    return operation->check(request);
}

static void field_copy(json_t *to, const json_t *from, const char *name) {
    json_t *value = json_object_get(from, name);
    if (value) {
        json_object_set(to, name, value);
    }
}

static struct reply result_make(const struct job *job, unsigned http_status, const char *status,
                                const char *reason) {
    const struct operation *operation = job->operation;
    json_t *body = json_pack("{s:s++,s:s,s:s*}", "id", operation->id_prefix, "_", job->id, "status",
                             status, "reason", reason);
    field_copy(body, job->request, "order");
    for (size_t i = 0; i < COPIED_FIELDS && operation->copied[i]; i++) {
        field_copy(body, job->request, operation->copied[i]);
    }
    return (struct reply){.status = http_status, .body = body};
}

static bool effect_record(struct connection *connection, const struct job *job, json_t *result) {
    const struct claim *claim = &job->claim;
    json_t *entry = json_pack("{s:s,s:s?}", "kind", job->operation->kind, "key",
                              claim->key[0] ? claim->key : NULL);
    json_object_update(entry, result);
    int64_t refundable = job->operation->refundable ? field_number(result, "amount") : 0;
    bool recorded = ledger_append(connection, claim->account, entry, refundable);
    json_decref(entry);
    return recorded;
}

bool operation_apply(struct connection *connection, const struct job *job, struct decision decision,
                     struct reply *result) {
    const struct operation *operation = job->operation;
    if (decision.verdict == DECISION_OPEN) {
        *result = result_make(job, 202, "pending", NULL);
        return true;
    }
    if (decision.verdict == DECISION_DECLINED) {
        *result = result_make(job, 402, "declined", decision.reason);
        return true;
    }
    int taken = operation->take ? operation->take(connection, job->claim.account, job->request) : 1;
    if (taken <= 0) {
        *result = result_make(job, operation->shortage.http_status, operation->shortage.status,
                              operation->shortage.reason);
        return taken == 0;
    }
    *result = result_make(job, 201, operation->success, NULL);
    return effect_record(connection, job, result->body);
}
