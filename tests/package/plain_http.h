// A blocking HTTP/1.0 request to the loopback server in TILLONCE_URL, with no library at all.
#ifndef PACKAGE_PLAIN_HTTP_H
#define PACKAGE_PLAIN_HTTP_H

#include <tillonce/ports.h>

// Gives the answer's body, valid until the next call. Ends the program if there is none.
const char *plain_http(const char *method, const char *path, const tillonce_header *headers,
                       size_t header_count, const char *body, size_t body_size, uint32_t *status);

#endif
