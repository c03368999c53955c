// The part of an answer's body that is kept, and whether the body can be all there.
#ifndef TILLONCE_CLIENT_ANSWER_H
#define TILLONCE_CLIENT_ANSWER_H

#include <tillonce/types.h>

typedef struct tl_answer {
    char *kept;
    size_t kept_size;
    size_t capacity;
    bool cut; // nothing more is kept
    // Just enough of JSON to see whether a document has ended. The core judges the rest.
    bool begun;
    bool in_string;
    bool escaped;
    uint32_t depth;
} tl_answer;

// Keeps the body's first `limit` bytes.
void tl_answer_add(tl_answer *answer, const char *data, size_t size, size_t limit);

// For a body that only a closed connection ended: true if that may have cut it in a way that
// matters. Half a status document would otherwise pass for a 404 from a server that has none.
bool tl_answer_looks_cut(const tl_answer *answer, uint32_t http_status);

#endif
