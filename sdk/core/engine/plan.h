// The third of the three rules: whether to send, ask, close, wait or end, from an intent's facts.
#ifndef TILLONCE_ENGINE_PLAN_H
#define TILLONCE_ENGINE_PLAN_H

#include "facts.h"

typedef enum tlo_action {
    TLO_WAIT,
    TLO_WAIT_FOR_QUIET,
    TLO_REQUEST,
    TLO_CONCLUDE,
    TLO_DOUBT, // see tlo_on_doubt(), then plan again
} tlo_action;

typedef struct tlo_plan {
    tlo_action action;
    uint32_t quiet_until;     // for TLO_WAIT_FOR_QUIET
    tillonce_purpose purpose; // for TLO_REQUEST
    tlo_verdict verdict;      // for TLO_CONCLUDE
} tlo_plan;

// The intent is open.
tlo_plan tlo_plan_next(const tlo_facts *facts, const tlo_situation *situation);

// How long until time alone may change the plan, apart from the pause between requests.
uint32_t tlo_plan_holds_for(const tlo_facts *facts, const tlo_situation *situation);

// For the check that each rule is needed: the plan as if that rule were not in the table.
size_t tlo_plan_rule_count(void);
tlo_plan tlo_plan_without_rule(size_t left_out, const tlo_facts *facts,
                               const tlo_situation *situation);

#endif
