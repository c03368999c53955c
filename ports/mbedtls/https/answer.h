// One HTTP answer, read in pieces of any size. picohttpparser gets its head one line at a time, so
// no buffer need hold it whole.
#ifndef TILLONCE_HTTPS_ANSWER_H
#define TILLONCE_HTTPS_ANSWER_H

#include <picohttpparser.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// A header whose line is longer is skipped, since a cut one could mislead.
#define TLH_LINE_BYTES 192
// Makes a whole head of one line. Without the blank, a status line would need a reason phrase.
#define TLH_LINE_END " \r\n\r\n"

// Whom a request belongs to. The calls mean what ports.h says of their namesakes.
typedef struct tlh_owner {
    void *context;
    bool (*may_send)(void *context);
    void (*header)(void *context, const char *name, const char *value);
    bool (*body)(void *context, const void *data, size_t size);
} tlh_owner;

// What ends the body.
typedef enum tlh_framing {
    TLH_BY_CLOSE,
    TLH_BY_LENGTH,
    TLH_BY_CHUNKS,
} tlh_framing;

typedef struct tlh_answer {
    const tlh_owner *owner;
    uint32_t head_status; // of the head that is being read, or 0 before its first line
    uint32_t status;      // 0 until the final answer's headers have all come
    bool complete;
    bool reusable; // the connection can carry another request
    tlh_framing framing;
    size_t length_left;
    struct phr_chunked_decoder chunks;
    bool line_is_cut;
    size_t line_size;
    char line[TLH_LINE_BYTES + sizeof TLH_LINE_END];
} tlh_answer;

void tlh_answer_begin(tlh_answer *answer, const tlh_owner *owner);

// Gives why the bytes are no answer, or NULL. Chunks are joined in place, so `data` may change.
const char *tlh_answer_feed(tlh_answer *answer, char *data, size_t size);

// True if only the end of the connection can end the body.
bool tlh_answer_awaits_close(const tlh_answer *answer);

#endif
