#include "operation.h"

bool operation_is_open(operation_result result) {
    return result == RESULT_PROCESSING || result == RESULT_ACTION_REQUIRED;
}

bool operation_is_refused(operation_result result) {
    return result == RESULT_DECLINED || result == RESULT_REJECTED;
}

operation_outcome operation_ends_as(operation_result result) {
    bool has_effect = !operation_is_open(result) && !operation_is_refused(result);
    return (operation_outcome){.result = result, .has_effect = has_effect};
}

void operation_settle(operation_entry *entry, operation_outcome outcome) {
    entry->latest = outcome;
    entry->effects += outcome.has_effect;
}

void operation_run(operation_entry *entry, operation_outcome outcome) {
    entry->first_result = outcome.result;
    operation_settle(entry, outcome);
}

takings operation_takings(const operation_entry *entry) {
    if (entry->latest.took.currency) {
        return entry->latest.took;
    }
    return (takings){.amount = entry->amount,
                     .currency = entry->currency,
                     .held = entry->latest.result == RESULT_AUTHORIZED};
}
