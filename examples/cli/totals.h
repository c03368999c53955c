#ifndef CLI_TOTALS_H
#define CLI_TOTALS_H

#include <tillonce/types.h>

// Prints one row for each currency, and returns the exit code. The intents are oldest first.
int totals_print(const tillonce_intent *intents, size_t count, bool json);

#endif
