// A list of request headers that owns its text and admits nothing that could break a request.
#ifndef TILLONCE_CLIENT_HEADERS_H
#define TILLONCE_CLIENT_HEADERS_H

#include <tillonce/tillonce.h>

struct tillonce_credentials {
    const tillonce_profile *profile;
    tillonce_header *items;
    size_t count;
    bool refused; // a header was, so the list is not what its author meant
};
typedef struct tillonce_credentials tl_headers;

// Adds a "Name: value" line. Sets tillonce_last_error() on failure.
tillonce_error tl_headers_add_line(tl_headers *headers, const char *line);

// Copies those of `items` whose names the list does not have yet, unchecked. False without memory.
bool tl_headers_fill(tl_headers *headers, const tillonce_header *items, size_t count);

// Wipes the values too, since they hold credentials.
void tl_headers_clear(tl_headers *headers);

#endif
