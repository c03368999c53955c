#ifndef TILLONCE_CLIENT_URL_H
#define TILLONCE_CLIENT_URL_H

#include <tillonce/types.h>

// Checks an endpoint's URL and gives its one spelling, to be freed: scheme and host in lower case,
// no default port, no trailing slash. Sets tillonce_last_error() on failure.
tillonce_error tl_url_normalise(const char *text, char **url, bool *loopback);

#endif
