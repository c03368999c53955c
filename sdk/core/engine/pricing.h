// Gives a new intent its amount, its currency and its payment, or refuses it for them.
#ifndef TILLONCE_ENGINE_PRICING_H
#define TILLONCE_ENGINE_PRICING_H

#include "state.h"
#include "submission.h"

// The terms have their name, kinds and parent. They keep their `payment` on a refusal.
tillonce_error tlo_price(tillonce_core *core, const tlo_submission *given, tlo_terms *terms);
// Whether priced terms void or refund no more than is left of their payment.
bool tlo_stays_within_balance(tillonce_core *core, const tlo_terms *terms);

#endif
