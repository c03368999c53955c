// Choosing intents, for a list or for totals.
#ifndef TILLONCE_CLIENT_FILTER_H
#define TILLONCE_CLIENT_FILTER_H

#include <tillonce/tillonce.h>

// NULL is allowed. Sets tillonce_last_error() on failure.
tillonce_error tl_filter_check(const tillonce_filter *filter);

// Whether the intent has the filter's state, tag and prefix.
bool tl_filter_passes(const tillonce_filter *filter, const tillonce_intent *intent);

#endif
