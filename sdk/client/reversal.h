#ifndef TILLONCE_CLIENT_REVERSAL_H
#define TILLONCE_CLIENT_REVERSAL_H

#include <tillonce/types.h>

// Whether tillonce_cancel_or_reverse() stored this child for this payment.
bool tl_is_reversal(const tillonce_intent *child, const tillonce_intent *payment);

#endif
