// What tillonce_core_submit() and tillonce_core_forward() share.
#ifndef TILLONCE_SUBMIT_H
#define TILLONCE_SUBMIT_H

#include "state.h"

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
