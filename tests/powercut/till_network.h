// The till's transport. Private to the till.
#ifndef TILLONCE_TESTS_TILL_NETWORK_H
#define TILLONCE_TESTS_TILL_NETWORK_H

#include "till.h"

tillonce_transport till_transport(till *self);
// Ends every request that the core has started. False if there was none.
bool till_carry(till *self);

#endif
