// Gives a new intent its amount, its currency and its payment, or refuses it for them.
#ifndef TILLONCE_ENGINE_PRICING_H
#define TILLONCE_ENGINE_PRICING_H

#include "state.h"
#include "submission.h"

// The terms have their name, kinds and parent. They keep their `payment` on a refusal.
tillonce_error tlo_price(tillonce_core *core, const tlo_submission *given, tlo_terms *terms);
// Refuses priced terms that undo more than is left of their payment, or are one follow-up too many.
tillonce_error tlo_check_against_payment(tillonce_core *core, const tlo_terms *terms);

#endif
