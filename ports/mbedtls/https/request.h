// A request as the bytes that leave.
#ifndef TILLONCE_HTTPS_REQUEST_H
#define TILLONCE_HTTPS_REQUEST_H

#include <tillonce/ports.h>

typedef struct tlh_request {
    const char *method;
    const char *host;
    uint16_t port; // 0 to leave it unsaid
    const char *base_path;
    const char *path;
    const tillonce_header *headers;
    size_t header_count;
    const char *body;
    size_t body_size;
} tlh_request;

// False for a header that could break the request, or that it has already, such as the key's.
bool tlh_credential_may_join(const tillonce_request *request, const tillonce_header *header);

// Gives the size, and with NULL for `text` only that.
size_t tlh_request_write(const tlh_request *request, char *text);

#endif
