// One HTTP answer, read by llhttp in pieces of any size.
#ifndef TILLONCE_HTTPS_ANSWER_H
#define TILLONCE_HTTPS_ANSWER_H

#include <llhttp.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A header whose name and value together are longer is skipped, since a cut one could mislead.
#define TLH_HEADER_BYTES 192

// Whom a request belongs to. The calls mean what ports.h says of their namesakes.
typedef struct tlh_owner {
    void *context;
    bool (*may_send)(void *context);
    void (*header)(void *context, const char *name, const char *value);
    bool (*body)(void *context, const void *data, size_t size);
} tlh_owner;

typedef struct tlh_answer {
    llhttp_t parser;
    const tlh_owner *owner;
    uint32_t status; // 0 until the final answer's headers have all come
    bool complete;
    bool reusable; // the connection can carry another request
    size_t header_size;
    size_t value_at;
    char header[TLH_HEADER_BYTES]; // its name, a NUL and its value
} tlh_answer;

void tlh_answer_begin(tlh_answer *answer, const tlh_owner *owner);

// Gives why the bytes are no answer, or NULL.
const char *tlh_answer_feed(tlh_answer *answer, const char *data, size_t size);

// True if only the end of the connection can end the body.
bool tlh_answer_awaits_close(const tlh_answer *answer);

#endif
