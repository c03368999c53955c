#include "message.h"

#include "story.h"

#include <stdlib.h>

uint64_t rig_now;

char *message_copy(const char *text, size_t size) {
    char *copy = calloc(size + 1, 1);
    if (!copy) {
        abort();
    }
    if (size > 0) {
        memcpy(copy, text, size);
    }
    return copy;
}

char *message_fill(const char *text, const char *key) {
    static const char mark[] = "{key}";
    const char *at = strstr(text, mark);
    char *filled = message_copy(text, strlen(text));
    while (at) {
        size_t tail = strlen(at);
        size_t size = strlen(filled) + strlen(key) + 1;
        char *longer = malloc(size);
        if (!longer) {
            abort();
        }
        snprintf(longer, size, "%.*s%s%s", (int)(strlen(filled) - tail), filled, key,
                 at + strlen(mark));
        free(filled);
        filled = longer;
        at = strstr(at + strlen(mark), mark);
    }
    return filled;
}

bool request_equals(const request *one, const request *other) {
    return strcmp(one->method, other->method) == 0 && strcmp(one->path, other->path) == 0 &&
           one->body_size == other->body_size &&
           memcmp(one->body, other->body, one->body_size) == 0;
}
