// The engine: what to do next about an intent, and what to make of an answer.
#ifndef TILLONCE_ENGINE_H
#define TILLONCE_ENGINE_H

#include "state.h"

// The flag which says that a query of this purpose can tell nothing.
static inline uint32_t tlo_no_route_flag(unsigned purpose) {
    return purpose == TILLONCE_PROBE ? TLO_HEARD : (uint32_t)TLO_NO_LOOKUP / 2 << purpose;
}

// plan.c
// Does what is due for an open intent, and sets when to look at it again.
void tlo_drive(tillonce_core *core, tlo_slot *slot);
// Whether the operation may leave at this instant.
bool tlo_may_send(const tillonce_core *core, const tlo_slot *slot);
// Why the intent has failed, once it is known to have had no effect.
tillonce_reason tlo_failure_reason(const tlo_slot *slot);

// exchange.c
typedef struct tlo_traffic {
    tillonce_exchange *send; // the oldest
    tillonce_exchange *query;
    uint32_t count;
    bool connecting;
} tlo_traffic;

void tlo_traffic_of(const tillonce_core *core, const tlo_slot *slot, tlo_traffic *traffic);
// Whether the budget, Retry-After and the free exchanges allow this intent a request.
bool tlo_has_turn(const tillonce_core *core, const tlo_slot *slot);
// False if the request has to wait its turn.
bool tlo_exchange_start(tillonce_core *core, tlo_slot *slot, unsigned purpose,
                        const tlo_traffic *traffic);
// Aborts what has timed out or is needed no more, and returns the time until the next time-out.
uint32_t tlo_exchanges_reap(tillonce_core *core);

// request.c
// Builds the request from the journal and hands it to the transport. False if it cannot be built.
bool tlo_request_start(tillonce_core *core, tlo_slot *slot, tillonce_exchange *exchange);

// evidence.c
typedef struct tlo_evidence {
    tillonce_meaning meaning;
    tillonce_proof proof;
    bool wrapped;
    bool by_status; // a rule took a body that is not JSON, which anything on the way may have sent
} tlo_evidence;

static inline bool tlo_is_result(tillonce_meaning meaning) {
    return meaning >= TILLONCE_MEANS_PROCESSING && meaning <= TILLONCE_MEANS_PARTIAL;
}

void tlo_evidence_visit(tlo_json *json, bool ended);
tlo_evidence tlo_evidence_judge(tillonce_exchange *exchange, const tlo_slot *slot, uint32_t status);

// outcome.c
void tlo_outcome_apply(tillonce_exchange *exchange, tlo_slot *slot, const tillonce_ending *ending);

// chain.c: lets a child go once its parent has succeeded, or orphans it.
void tlo_chain_resolve(tillonce_core *core, tlo_slot *slot);

// forward.c. It is not static, so that its record is off the stack before the submit.
tillonce_error tlo_forward_check(tillonce_core *core, const tillonce_operation *operation,
                                 const tillonce_forward_limits *limits);

// submit.c
uint32_t tlo_currency_code(const char *currency);
tillonce_error tlo_submit(tillonce_core *core, const tillonce_operation *operation,
                          uint32_t send_within, uint32_t traits, tillonce_intent *intent);
// Follows each tlo_submit() that succeeds. Apart, they need less stack.
tillonce_error tlo_submit_finish(tillonce_core *core, const tillonce_operation *operation,
                                 const tillonce_intent *intent, tillonce_durability durability);

#endif
