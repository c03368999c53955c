#include "balance.h"

#include <string.h>

// An update that changes nothing is the row lock that both databases have.
static json_t *entry_lock(struct connection *connection, const char *account, const char *id) {
    static const char sql[] =
        "UPDATE ledger SET refundable = refundable"
        " WHERE account = $1 AND id = $2 RETURNING refundable, entry";
    return connection_query(connection, sql, json_pack("[ss]", account, id));
}

static bool is_kind(const json_t *entry, const char *kind) {
    return entry && strcmp(field_text(entry, "kind"), kind) == 0;
}

// Fills in the balance if the id is a payment's. If it is a capture's, names that one's payment.
static bool entry_read(struct connection *connection, const char *account, const char *id,
                       struct balance *balance, char captured[PAYMENT_ID_MAX + 1]) {
    json_t *rows = entry_lock(connection, account, id);
    const json_t *row = json_array_get(rows, 0);
    json_t *entry = row ? json_loads(field_text(row, "entry"), 0, NULL) : NULL;
    if (is_kind(entry, "payment")) {
        field_text_copy(entry, "id", balance->payment, sizeof balance->payment);
        field_text_copy(entry, "currency", balance->currency, sizeof balance->currency);
        balance->refundable = field_number(row, "refundable");
    } else if (is_kind(entry, "capture")) {
        field_text_copy(entry, "payment", captured, PAYMENT_ID_MAX + 1);
    }
    json_decref(entry);
    return rows_count(rows) >= 0;
}

// A statement of its own, so that it sees what the last holder of the payment's lock committed.
static bool hold_read(struct connection *connection, const char *account, struct balance *balance) {
    static const char sql[] = "SELECT held FROM holds WHERE account = $1 AND payment = $2";
    json_t *rows = connection_query(connection, sql, json_pack("[ss]", account, balance->payment));
    balance->is_hold = json_array_size(rows) > 0;
    balance->held = field_number(json_array_get(rows, 0), "held");
    return rows_count(rows) >= 0;
}

bool balance_lock(struct connection *connection, const char *account, const char *id,
                  struct balance *balance) {
    *balance = (struct balance){0};
    char captured[PAYMENT_ID_MAX + 1] = "";
    return entry_read(connection, account, id, balance, captured) &&
           (!captured[0] || entry_read(connection, account, captured, balance, captured)) &&
           hold_read(connection, account, balance);
}

bool hold_save(struct connection *connection, const char *account, const char *payment,
               int64_t held) {
    static const char sql[] =
        "INSERT INTO holds (account, payment, held) VALUES ($1, $2, $3)"
        " ON CONFLICT (account, payment) DO UPDATE SET held = $3";
    json_t *parameters = json_pack("[ssI]", account, payment, (json_int_t)held);
    return rows_count(connection_query(connection, sql, parameters)) >= 0;
}

static bool hold_drop(struct connection *connection, const char *account, const char *payment) {
    static const char sql[] = "DELETE FROM holds WHERE account = $1 AND payment = $2";
    return rows_count(connection_query(connection, sql, json_pack("[ss]", account, payment))) >= 0;
}

bool balance_save(struct connection *connection, const char *account,
                  const struct balance *balance) {
    if (balance->is_hold) {
        return hold_save(connection, account, balance->payment, balance->held);
    }
    static const char sql[] = "UPDATE ledger SET refundable = $1 WHERE account = $2 AND id = $3";
    json_t *parameters =
        json_pack("[Iss]", (json_int_t)balance->refundable, account, balance->payment);
    return rows_count(connection_query(connection, sql, parameters)) >= 0 &&
           hold_drop(connection, account, balance->payment);
}

struct movement balance_capture(struct balance *balance, int64_t asked) {
    if (!balance->is_hold) {
        return (struct movement){.refusal = "the payment is captured already"};
    }
    if (balance->held == 0) {
        return (struct movement){.refusal = "the hold has been released"};
    }
    struct movement movement = {.amount = asked ? asked : balance->held};
    if (movement.amount > balance->held) {
        movement.tip = movement.amount - balance->held;
    } else {
        movement.released = balance->held - movement.amount;
    }
    balance->is_hold = false;
    balance->held = 0;
    balance->refundable = movement.amount;
    return movement;
}

static struct movement take_from(int64_t *left, int64_t asked) {
    if (asked > *left) {
        return (struct movement){.refusal = "less than that is left of the payment"};
    }
    struct movement movement = {.amount = asked ? asked : *left};
    *left -= movement.amount;
    return movement;
}

struct movement balance_void(struct balance *balance, int64_t asked) {
    if (!balance->is_hold) {
        return take_from(&balance->refundable, asked);
    }
    // A hold that is released already is what the void was meant to bring about.
    struct movement movement = take_from(&balance->held, balance->held > 0 ? asked : 0);
    movement.released = movement.amount;
    return movement;
}

struct movement balance_refund(struct balance *balance, int64_t asked) {
    if (balance->is_hold) {
        return (struct movement){.refusal = "the payment was never captured; a void releases it"};
    }
    if (balance->refundable == 0) {
        return (struct movement){.refusal = "nothing is left of the payment"};
    }
    return take_from(&balance->refundable, asked);
}
