// One request on a connection of its own, with no client around it. The server check uses this.
#ifndef TILLONCE_CURL_FETCH_H
#define TILLONCE_CURL_FETCH_H

#include "listener.h"

#include <tillonce/link.h>
#include <tillonce/tillonce.h>

typedef struct tl_fetch {
    const tillonce_http_options *options;
    uint32_t timeout_ms;
    bool hang_up; // as soon as the request's body has left
    tl_listener listener;
} tl_fetch;

// Call once before any fetch, and before there are threads.
void tl_fetch_init(void);

// Blocks. Gives the HTTP status of a complete answer, or else 0 and the reason in `error`.
uint32_t tl_fetch_run(const tl_fetch *fetch, const tillonce_call_request *request, char *error,
                      size_t error_size);

#endif
