// What an operation does, and the ledger of what it has really done. Nothing here knows of keys.
#ifndef KEY_SERVER_OPERATION_H
#define KEY_SERVER_OPERATION_H

#include <stdbool.h>
#include <stdint.h>

// What an operation came to.
typedef enum operation_result {
    RESULT_DONE,
    RESULT_AUTHORIZED, // payments only
    RESULT_PARTIAL,    // payments only: less was approved
    RESULT_DECLINED,
    RESULT_REJECTED, // the request is invalid
    RESULT_PROCESSING,
    RESULT_ACTION_REQUIRED, // payments only
    RESULT_STRANGE,         // its word does not tell whether it took effect
    RESULT_COUNT,
} operation_result;

// A test's own words for a result, which the generic dialect passes on as they are.
typedef struct operation_wording {
    uint32_t status; // 0 leaves the words to the dialect
    const char *body;
} operation_wording;

// How an answer gives its amount.
typedef enum amount_style {
    AMOUNT_PLAIN,
    AMOUNT_LEFT_OUT,
    AMOUNT_WITH_COMMA,
    AMOUNT_NEGATIVE,
    AMOUNT_OVERFLOWING,
    AMOUNT_TOO_FINE, // a fraction of a minor unit
} amount_style;

// The money that an operation moves, in minor units.
typedef struct takings {
    int64_t amount; // with the tip
    int64_t tip;
    const char *currency;
    const char *sale; // the shop's own id of it, or NULL
    bool held;        // only authorised
    amount_style style;
} takings;

// How a test wants an operation to end.
typedef struct operation_outcome {
    operation_result result;
    bool has_effect;
    operation_wording wording;
    takings took; // with no currency: just what was asked for
} operation_outcome;

// One operation's page of the ledger. It outlasts the server's memory of the key.
typedef struct operation_entry {
    int64_t amount;       // asked for, in minor units
    const char *currency; // NULL in a test that is not about money
    operation_outcome latest;
    operation_result first_result; // of the last run, before it was settled
    uint32_t effects;              // more than one is a double charge
} operation_entry;

// The result with the effect that it usually has. A strange one takes effect.
operation_outcome operation_ends_as(operation_result result);
bool operation_is_open(operation_result result);
bool operation_is_refused(operation_result result);

void operation_run(operation_entry *entry, operation_outcome outcome);
// Replaces an open result.
void operation_settle(operation_entry *entry, operation_outcome outcome);
// The money that an answer shows.
takings operation_takings(const operation_entry *entry);

#endif
