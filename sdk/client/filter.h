#ifndef TILLONCE_CLIENT_FILTER_H
#define TILLONCE_CLIENT_FILTER_H

#include <tillonce/tillonce.h>

// Checks the caller's filter, which may be NULL, and copies it. It sets tillonce_last_error().
tillonce_error tl_filter_take(const tillonce_filter *given, tillonce_filter *filter);

#endif
