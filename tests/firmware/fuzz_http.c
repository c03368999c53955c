// Any bytes as an HTTP answer, read whole and in pieces. Both readings must say the same.
#include "answer.h"
#include "input.h"

#include <stdlib.h>
#include <string.h>

#define ANSWER_MAX 1024

typedef struct reading {
    bool refused;
    tlh_answer answer;
    size_t size;
    char heard[2 * ANSWER_MAX];
} reading;

static bool on_body(void *context, const void *data, size_t size) {
    reading *made = context;
    INVARIANT(size <= sizeof made->heard - made->size);
    memcpy(made->heard + made->size, data, size);
    made->size += size;
    return true;
}

static void on_header(void *context, const char *name, const char *value) {
    INVARIANT(strpbrk(name, "\r\n") == NULL && strpbrk(value, "\r\n") == NULL);
    on_body(context, name, strlen(name) + 1);
    on_body(context, value, strlen(value) + 1);
}

static void answer_read(reading *made, input in, size_t piece) {
    const tlh_owner owner = {.context = made, .header = on_header, .body = on_body};
    tlh_answer_begin(&made->answer, &owner);
    while (in.size > 0 && !made->refused) {
        size_t size = piece < in.size ? piece : in.size;
        char *copy = malloc(size); // of the exact size, so that ASan sees a read past it
        INVARIANT(copy != NULL);
        memcpy(copy, in.data, size);
        made->refused = tlh_answer_feed(&made->answer, copy, size) != NULL;
        free(copy);
        in.data += size;
        in.size -= size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input in = {data, size < ANSWER_MAX ? size : ANSWER_MAX};
    size_t piece = 1 + input_byte(&in);
    reading whole = {0};
    reading pieces = {0};
    answer_read(&whole, in, SIZE_MAX);
    answer_read(&pieces, in, piece);
    INVARIANT(whole.refused == pieces.refused);
    if (!whole.refused) {
        INVARIANT(whole.answer.status == pieces.answer.status);
        INVARIANT(whole.answer.complete == pieces.answer.complete);
        INVARIANT(whole.answer.reusable == pieces.answer.reusable);
        INVARIANT(!whole.answer.complete || whole.answer.status >= 200);
        INVARIANT(whole.size == pieces.size && memcmp(whole.heard, pieces.heard, whole.size) == 0);
    }
    return 0;
}
