// Store and forward: a longer deadline, within the limits of the risk that a shop will take.
#include "ledger.h"
#include "submit.h"
#include "text.h"

static tillonce_error limits_check(const tlo_submission *given,
                                   const tillonce_forward_limits *limits) {
    tillonce_core *core = given->record.core;
    int64_t amount = given->operation->amount;
    if (amount <= 0 || given->record.value[TLO_CURRENCY] == 0) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    if (amount > limits->amount) {
        return TILLONCE_ERR_FORWARD_AMOUNT;
    }
    uint32_t count = 0;
    int64_t room = limits->total;
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        // One in review is as much at risk as one that is open.
        if (slot->stored_sale && !tlo_is_settled(slot->state)) {
            const tlo_record *record = tlo_journal_load(core, slot->intent_at);
            const uint32_t *value = record->value;
            count += record->type != 0;
            if (value[TLO_CURRENCY] == given->record.value[TLO_CURRENCY]) {
                // A made-up store may hold any amount, and a negative one must not add room.
                int64_t stored = tlo_join64(value[TLO_AMOUNT], value[TLO_AMOUNT_HIGH]);
                room = stored < 0 || stored > room ? 0 : room - stored;
            }
        }
    }
    if (count >= limits->count) {
        return TILLONCE_ERR_FORWARD_COUNT;
    }
    return room < given->operation->amount ? TILLONCE_ERR_FORWARD_TOTAL : TILLONCE_OK;
}

tillonce_error tillonce_core_forward(tillonce_core *core, const tillonce_time *now,
                                     const tillonce_operation *operation,
                                     const tillonce_forward_limits *limits,
                                     tillonce_intent *intent) {
    tlo_submission given;
    tlo_submission_init(core, now, operation, &given);
    given.send_within = limits->age_ms;
    given.record.value[TLO_TRAITS] |= TLO_FORWARDED;
    // A second tap adds no risk, so it joins its sale even when the limits are reached.
    tillonce_error error = tillonce_core_find(core, operation->ref, NULL, intent);
    if (error == TILLONCE_ERR_NOT_FOUND ||
        (error == TILLONCE_OK && tlo_one_of(operation->replaces, intent->key) &&
         intent->state == TILLONCE_FAILED)) {
        error = limits_check(&given, limits);
    }
    return error == TILLONCE_OK ? tlo_submit(&given, TILLONCE_SYNC, intent) : error;
}
