// Tells a repeat, which joins its intent, from a new operation.
#ifndef TILLONCE_ENGINE_SUBMIT_H
#define TILLONCE_ENGINE_SUBMIT_H

#include "state.h"

// What the public calls that submit share. `forward` is NULL unless it is a stored sale.
tillonce_error tlo_submit(tillonce_core *core, const tillonce_time *now,
                          const tillonce_operation *operation,
                          const tillonce_forward_limits *forward, tillonce_durability durability,
                          tillonce_intent *intent);

#endif
