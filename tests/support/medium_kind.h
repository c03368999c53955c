// How the two kinds of medium differ. Private to the medium.
#ifndef TILLONCE_TESTS_MEDIUM_KIND_H
#define TILLONCE_TESTS_MEDIUM_KIND_H

#include "medium.h"

typedef struct medium_kind {
    // The rule that the change would break, or NULL.
    const char *(*objection)(const medium *self, const medium_change *change);
    // Gets `bytes` ready for a read. False if part of the range is unreadable.
    bool (*sense)(medium *self, uint32_t offset, uint32_t size);
    void (*apply)(medium *self, const medium_change *change);
    void (*tear)(medium *self, const medium_change *change);
    void (*lose_power)(medium *self);
} medium_kind;

extern const medium_kind medium_kind_nor;
extern const medium_kind medium_kind_file;

// realloc() that aborts when memory runs out.
void *medium_resize(void *memory, size_t size);

#endif
