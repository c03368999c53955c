// What an HTTP header may be, wherever it comes from: a profile, a setting or a credentials hook.
#ifndef TILLONCE_HEADER_H
#define TILLONCE_HEADER_H

#include <stdbool.h>

#define TLO_HEADER_NAME_MAX 128

// A token of RFC 9110, no longer than the above. NULL is not one.
bool tlo_is_header_name(const char *name);

// It has no control character but tabs, so it cannot end early and start another. NULL is not one.
bool tlo_is_header_value(const char *value);

// Only the transport sets these: they choose the server, or say where the request ends.
bool tlo_is_transport_header(const char *name);

// Names are the same in any letter case. NULL is the same as no name, not even NULL.
bool tlo_is_same_header(const char *name, const char *other);

#endif
