// How far back a store without an archive knows every sale.
#include "slots.h"

typedef struct horizon_search {
    tillonce_core *core;
    const tillonce_intent *intent;
    uint32_t last_id;
    uint32_t horizon;
    uint32_t since;
    uint32_t last_before; // the newest id that is dated before `since`
} horizon_search;

typedef struct period_visit {
    const tillonce_intent *intent;
    uint32_t after;
    void (*visit)(void *context);
    void *context;
} period_visit;

// Between two finished intents that the store remembers, whatever is not live is forgotten.
static void skip_to(horizon_search *search, uint32_t id) {
    uint32_t between = search->last_id + 1;
    while (between < id && tlo_slot_find(search->core, between) != NULL) {
        between++;
    }
    if (between < id) {
        search->horizon = TILLONCE_FOREVER;
    }
    search->last_id = id;
}

static void note_remembered(void *context) {
    horizon_search *search = context;
    uint32_t created_at = search->intent->created_at;
    skip_to(search, search->intent->id);
    // A forgotten sale may be of the same second.
    if (created_at != 0 && search->horizon == TILLONCE_FOREVER) {
        search->horizon = created_at + 1;
    }
    if (created_at != 0 && created_at < search->since) {
        search->last_before = search->intent->id;
    }
}

static tillonce_error search_horizon(horizon_search *search, uint32_t *scratch,
                                     size_t scratch_count, tillonce_intent *intent) {
    search->intent = intent;
    tillonce_error error = tillonce_core_history(search->core, scratch, scratch_count, intent,
                                                 note_remembered, search);
    skip_to(search, search->core->ledger.next_id);
    return error;
}

tillonce_error tillonce_core_horizon(tillonce_core *core, uint32_t *scratch, size_t scratch_count,
                                     tillonce_intent *intent, uint32_t *since) {
    horizon_search search = {.core = core};
    tillonce_error error = search_horizon(&search, scratch, scratch_count, intent);
    *since = error == TILLONCE_OK ? search.horizon : TILLONCE_FOREVER;
    return error;
}

static void visit_in_period(void *context) {
    const period_visit *period = context;
    if (period->intent->id > period->after) {
        period->visit(period->context);
    }
}

tillonce_error tillonce_core_history_since(tillonce_core *core, uint32_t since, uint32_t *scratch,
                                           size_t scratch_count, tillonce_intent *intent,
                                           void (*visit)(void *context), void *context) {
    horizon_search search = {.core = core, .since = since};
    tillonce_error error = search_horizon(&search, scratch, scratch_count, intent);
    if (error != TILLONCE_OK) {
        return error;
    }
    if (since < search.horizon) {
        return TILLONCE_ERR_INCOMPLETE;
    }
    period_visit period = {intent, search.last_before, visit, context};
    return tillonce_core_history(core, scratch, scratch_count, intent, visit_in_period, &period);
}
