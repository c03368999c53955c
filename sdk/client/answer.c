#include "answer.h"

#include <stdlib.h>
#include <string.h>

static void follow(tl_answer *answer, char byte) {
    bool opens = byte == '{' || byte == '[';
    if (!answer->begun) {
        // White space and a byte-order mark come before a document.
        answer->begun = !strchr(" \t\r\n\xEF\xBB\xBF", byte);
        answer->depth = opens ? 1 : 0;
    } else if (answer->in_string) {
        answer->in_string = answer->escaped || byte != '"';
        answer->escaped = !answer->escaped && byte == '\\';
    } else if (byte == '"') {
        answer->in_string = true;
    } else if (opens) {
        answer->depth++;
    } else if (byte == '}' || byte == ']') {
        answer->depth--;
    }
}

static void keep(tl_answer *answer, const char *data, size_t size, size_t limit) {
    if (size >= limit - answer->kept_size) {
        size = limit - answer->kept_size;
        answer->cut = true;
    }
    size_t needed = answer->kept_size + size;
    if (needed > answer->capacity) {
        size_t capacity = 2 * needed < limit ? 2 * needed : limit;
        char *kept = realloc(answer->kept, capacity);
        if (!kept) {
            answer->cut = true;
            return;
        }
        answer->kept = kept;
        answer->capacity = capacity;
    }
    memcpy(answer->kept + answer->kept_size, data, size);
    answer->kept_size = needed;
}

void tl_answer_add(tl_answer *answer, const char *data, size_t size, size_t limit) {
    for (size_t i = 0; i < size && (!answer->begun || answer->depth > 0); i++) {
        follow(answer, data[i]);
    }
    if (size > 0 && !answer->cut) {
        keep(answer, data, size, limit);
    }
}

bool tl_answer_looks_cut(const tl_answer *answer, uint32_t http_status) {
    // These are the statuses that mean one thing with a body and another without.
    bool body_matters = http_status < 300 || http_status == 404;
    return answer->begun ? answer->depth > 0 : body_matters;
}
