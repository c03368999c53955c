// How the command reports a payment that is being undone because its customer has left.
#ifndef CLI_REVERSAL_H
#define CLI_REVERSAL_H

#include "session.h"

// The reversal of a succeeded payment. With none, its id is 0.
tillonce_error reversal_find(tillonce_client *client, const tillonce_intent *payment,
                             tillonce_intent *reversal);

// What to tell a cashier about such a payment, in place of "hand over the goods".
const char *reversal_advice(const tillonce_intent *reversal);

// The exit code of a succeeded payment, given its reversal.
int reversal_exit_code(const tillonce_intent *reversal);

#endif
