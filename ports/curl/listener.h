// Whom a transfer reports to. Each function is as its tillonce_call_ namesake in link.h.
#ifndef TILLONCE_CURL_LISTENER_H
#define TILLONCE_CURL_LISTENER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct tl_listener {
    void *context;
    bool (*may_send)(void *context);
    void (*header)(void *context, const char *name, const char *value);
    bool (*body)(void *context, const void *data, size_t size);
} tl_listener;

#endif
