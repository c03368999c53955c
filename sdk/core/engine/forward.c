#include "forward.h"

// One in review is as much at risk as one that is open.
static bool is_at_risk(const tlo_slot *slot) {
    return slot->entry != NULL && slot->facts.stored_sale &&
           !tlo_is_settled(slot->facts.status.state);
}

// Takes one sale from what is left of the limits.
static tillonce_error take_from_limits(tillonce_forward_limits *left, int64_t amount) {
    if (left->count == 0) {
        return TILLONCE_ERR_FORWARD_COUNT;
    }
    // A made-up store may hold any amount, and a negative one must not add room.
    if (amount < 0 || amount > left->total) {
        return TILLONCE_ERR_FORWARD_TOTAL;
    }
    left->count--;
    left->total -= amount;
    return TILLONCE_OK;
}

// 0 for a sale in another currency.
static int64_t amount_in_currency(tillonce_core *core, const tlo_slot *slot, const char *currency) {
    tlo_terms terms;
    tlo_core_flush(core);
    bool loaded =
        tlo_ledger_load_terms(&core->ledger, slot->entry->terms_at, TLO_AS_STORED, &terms);
    return loaded && strcmp(terms.currency, currency) == 0 ? terms.amount : 0;
}

tillonce_error tlo_forward_check(tillonce_core *core, const tillonce_forward_limits *limits,
                                 const tlo_terms *sale) {
    if (sale->amount == 0 || sale->currency[0] == '\0') {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    if (sale->amount > limits->amount) {
        return TILLONCE_ERR_FORWARD_AMOUNT;
    }
    tillonce_forward_limits left = *limits;
    tillonce_error error = take_from_limits(&left, sale->amount);
    for (const tlo_slot *slot = core->slots; error == TILLONCE_OK && slot < tlo_slots_end(core);
         slot++) {
        if (is_at_risk(slot)) {
            error = take_from_limits(&left, amount_in_currency(core, slot, sale->currency));
        }
    }
    return error;
}
