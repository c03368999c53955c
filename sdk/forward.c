// Store and forward: a longer deadline, within the limits of the risk that a shop will take.
#include "clock.h"
#include "ledger.h"
#include "submit.h"
#include "text.h"

tillonce_error tlo_forward_check(tillonce_core *core, const tillonce_operation *operation,
                                 const tillonce_forward_limits *limits) {
    uint32_t currency = tlo_currency_code(operation->currency);
    if (operation->amount <= 0 || currency == 0) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    if (operation->amount > limits->amount) {
        return TILLONCE_ERR_FORWARD_AMOUNT;
    }
    uint32_t count = 0;
    int64_t room = limits->total < 0 ? -1 : limits->total - operation->amount;
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        // One in review is as much at risk as one that is open.
        if (slot->stored_sale && !tlo_is_settled(slot->state)) {
            const tlo_record *record = tlo_journal_load(core, slot->intent_at);
            count += record->type != 0;
            if (record->value[TLO_CURRENCY] == currency && room >= 0) {
                room -= tlo_join64(record->value[TLO_AMOUNT], record->value[TLO_AMOUNT_HIGH]);
            }
        }
    }
    if (count >= limits->count) {
        return TILLONCE_ERR_FORWARD_COUNT;
    }
    return room < 0 ? TILLONCE_ERR_FORWARD_TOTAL : TILLONCE_OK;
}

tillonce_error tillonce_core_forward(tillonce_core *core, const tillonce_time *now,
                                     const tillonce_operation *operation,
                                     const tillonce_forward_limits *limits,
                                     tillonce_intent *intent) {
    tlo_clock_advance(core, now);
    // A second tap adds no risk, so it joins its sale even when the limits are reached.
    tillonce_error error = tillonce_core_find(core, operation->ref, NULL, intent);
    if (error == TILLONCE_ERR_NOT_FOUND ||
        (error == TILLONCE_OK && tlo_one_of(operation->replaces, intent->key) &&
         intent->state == TILLONCE_FAILED)) {
        error = tlo_forward_check(core, operation, limits);
    }
    if (error == TILLONCE_OK) {
        error = tlo_submit(core, operation, limits->age_ms, TLO_FORWARDED, intent);
    }
    return error == TILLONCE_OK ? tlo_submit_finish(core, operation, intent, TILLONCE_SYNC) : error;
}
