// Store and forward: a longer deadline, within the limits of the risk that a shop will take.
#include "../ledger/ledger.h"
#include "submit.h"

// Takes the new sale from the limits, and then each stored one.
static tillonce_error limits_check(const tlo_submission *given,
                                   const tillonce_forward_limits *limits) {
    const uint32_t *value = given->record.value;
    int64_t amount = tlo_join64(value[TLO_AMOUNT], value[TLO_AMOUNT_HIGH]);
    if (amount == 0 || value[TLO_CURRENCY] == 0) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    if (amount > limits->amount) {
        return TILLONCE_ERR_FORWARD_AMOUNT;
    }
    tillonce_forward_limits left = *limits;
    const tlo_record *sale = &given->record;
    const tlo_slot *slot = given->record.core->slots;
    while (left.count-- > 0) {
        if (sale->value[TLO_CURRENCY] == value[TLO_CURRENCY]) {
            amount = tlo_join64(sale->value[TLO_AMOUNT], sale->value[TLO_AMOUNT_HIGH]);
            // A made-up store may hold any amount, and a negative one must not add room.
            if (amount < 0 || amount > left.total) {
                return TILLONCE_ERR_FORWARD_TOTAL;
            }
            left.total -= amount;
        }
        // On to the next stored sale. One in review is as much at risk as one that is open.
        for (;; slot++) {
            if (slot == given->record.core->slots_end) {
                return TILLONCE_OK;
            }
            if (slot->stored_sale && !tlo_is_settled(slot->state)) {
                break;
            }
        }
        sale = tlo_journal_load(given->record.core, slot++->intent_at);
    }
    return TILLONCE_ERR_FORWARD_COUNT;
}

tillonce_error tillonce_core_forward(tillonce_core *core, const tillonce_time *now,
                                     const tillonce_operation *operation,
                                     const tillonce_forward_limits *limits,
                                     tillonce_intent *intent) {
    tlo_submission given;
    tillonce_error error = tlo_submission_init(core, now, operation, &given);
    if (error != TILLONCE_OK) {
        return error;
    }
    given.record.value[TLO_SEND_WITHIN] = limits->age_ms;
    given.record.value[TLO_TRAITS] |= TLO_FORWARDED;
    // A second tap adds no risk, so it joins its sale even when the limits are reached.
    given.refusal = limits_check(&given, limits);
    return tlo_submit(&given, TILLONCE_SYNC, intent);
}
