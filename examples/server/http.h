// HTTP and TLS, by libmicrohttpd, with a thread per connection so that handlers may block.
#ifndef SERVER_HTTP_H
#define SERVER_HTTP_H

#include "options.h"
#include "protocol.h"

struct http;

// NULL after logging why not.
struct http *http_start(const struct options *options, const struct service *service);
unsigned http_port(const struct http *http);

// Closes every connection, and waits for the handlers that are running.
void http_stop(struct http *http);

#endif
