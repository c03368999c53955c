#ifndef CLI_TOTALS_H
#define CLI_TOTALS_H

#include <tillonce/tillonce.h>

// Prints one row for each currency.
void totals_print(const tillonce_total *totals, size_t count, bool json);

#endif
