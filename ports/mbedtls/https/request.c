#include "request.h"

#include "../../../sdk/core/text/header.h"

#include <stdio.h>
#include <string.h>

typedef struct writer {
    char *text;
    size_t size;
} writer;

static void bytes_put(writer *out, const char *data, size_t size) {
    if (out->text != NULL && size != 0) {
        memcpy(out->text + out->size, data, size);
    }
    out->size += size;
}

// Each text, up to a NULL.
static void texts_put(writer *out, const char *const *texts) {
    for (; *texts != NULL; texts++) {
        bytes_put(out, *texts, strlen(*texts));
    }
}

#define PUT(out, ...) texts_put(out, (const char *const[]){__VA_ARGS__, NULL})

static void number_put(writer *out, const char *before, size_t number) {
    char digits[24];
    snprintf(digits, sizeof digits, "%lu", (unsigned long)number);
    PUT(out, before, digits);
}

bool tlh_credential_may_join(const tillonce_request *request, const tillonce_header *header) {
    for (size_t i = 0; i < request->header_count; i++) {
        if (tlo_is_same_header(header->name, request->headers[i].name)) {
            return false;
        }
    }
    return tlo_is_header_name(header->name) && !tlo_is_transport_header(header->name) &&
           tlo_is_header_value(header->value);
}

size_t tlh_request_write(const tlh_request *request, char *text) {
    writer out = {.text = text};
    PUT(&out, request->method, " ", request->base_path, request->path, " HTTP/1.1\r\n");
    PUT(&out, "Host: ", request->host);
    if (request->port != 0) {
        number_put(&out, ":", request->port);
    }
    bool has_agent = false;
    for (size_t i = 0; i < request->header_count; i++) {
        const tillonce_header *header = &request->headers[i];
        PUT(&out, "\r\n", header->name, header->value[0] != '\0' ? ": " : ":", header->value);
        has_agent |= tlo_is_same_header(header->name, "User-Agent");
    }
    if (!has_agent) {
        PUT(&out, "\r\nUser-Agent: tillonce/" TILLONCE_VERSION);
    }
    if (strcmp(request->method, "GET") != 0) {
        number_put(&out, "\r\nContent-Length: ", request->body_size);
    }
    PUT(&out, "\r\n\r\n");
    bytes_put(&out, request->body, request->body_size);
    return out.size;
}
