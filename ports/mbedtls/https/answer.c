#include "answer.h"

#include "../../../sdk/core/text/header.h"

#include <string.h>

static const char not_http[] = "the answer is not HTTP/1";
static const char unclear_end[] = "the answer does not say clearly where it ends";

static const char *status_line_take(tlh_answer *answer, size_t size) {
    int minor_version;
    int status;
    const char *phrase;
    size_t phrase_size;
    size_t header_count = 0;
    if (phr_parse_response(answer->line, size, &minor_version, &status, &phrase, &phrase_size, NULL,
                           &header_count, 0) < 0 ||
        status < 100 || status == 101) {
        return not_http;
    }
    answer->head_status = (uint32_t)status;
    answer->reusable = minor_version > 0;
    return NULL;
}

static bool length_read(const char *text, size_t *length) {
    *length = 0;
    do {
        if (*text < '0' || *text > '9' || *length >= SIZE_MAX / 10) {
            return false;
        }
        *length = *length * 10 + (size_t)(*text - '0');
    } while (*++text != '\0');
    return true;
}

// Cuts the list into its words.
static bool list_has(char *list, const char *wanted) {
    for (bool last = false; !last;) {
        size_t size = strcspn(list, ", \t");
        last = list[size] == '\0';
        list[size] = '\0';
        if (tlo_is_same_header(list, wanted)) {
            return true;
        }
        list += size + 1;
    }
    return false;
}

// False if the header leaves the body's end in doubt.
static bool framing_note(tlh_answer *answer, const char *name, char *value) {
    bool usable = answer->framing == TLH_BY_CLOSE && !answer->line_is_cut;
    if (tlo_is_same_header(name, "Content-Length")) {
        answer->framing = TLH_BY_LENGTH;
        return usable && length_read(value, &answer->length_left);
    }
    if (tlo_is_same_header(name, "Transfer-Encoding")) {
        answer->framing = TLH_BY_CHUNKS;
        return usable && tlo_is_same_header(value, "chunked");
    }
    if (tlo_is_same_header(name, "Connection") &&
        (answer->line_is_cut || list_has(value, "close"))) {
        answer->reusable = false;
    }
    return true;
}

static bool is_blank(char letter) {
    return letter == ' ' || letter == '\t';
}

static const char *header_take(tlh_answer *answer, size_t size) {
    char *name = answer->line;
    // Neither an interim answer's headers nor the rest of a folded one speak for the answer.
    if (answer->head_status < 200 || is_blank(name[0])) {
        return NULL;
    }
    struct phr_header header;
    size_t count = 1;
    if (phr_parse_headers(name, size, &header, &count, 0) < 0 || count != 1) {
        return "the answer has a malformed header";
    }
    char *value = name + (header.value - name);
    while (header.value_len > 0 && is_blank(value[header.value_len - 1])) {
        header.value_len--;
    }
    name[header.name_len] = '\0';
    value[header.value_len] = '\0';
    if (!answer->line_is_cut) {
        answer->owner->header(answer->owner->context, name, value);
    }
    return framing_note(answer, name, value) ? NULL : unclear_end;
}

static void head_end(tlh_answer *answer) {
    uint32_t status = answer->head_status;
    answer->head_status = 0;
    if (status >= 200) {
        answer->status = status;
        answer->complete = status == 204 || status == 304 ||
                           (answer->framing == TLH_BY_LENGTH && answer->length_left == 0);
    }
}

static const char *line_take(tlh_answer *answer) {
    size_t size = answer->line_size;
    if (size > 0 && answer->line[size - 1] == '\r') {
        size--;
    }
    if (size == 0) {
        head_end(answer);
        return NULL;
    }
    memcpy(answer->line + size, TLH_LINE_END, sizeof TLH_LINE_END);
    size += strlen(TLH_LINE_END);
    return answer->head_status == 0 ? status_line_take(answer, size) : header_take(answer, size);
}

static const char *head_add(tlh_answer *answer, char byte) {
    if (byte == '\n') {
        const char *fault = line_take(answer);
        answer->line_size = 0;
        answer->line_is_cut = false;
        return fault;
    }
    if (answer->line_size < TLH_LINE_BYTES) {
        answer->line[answer->line_size++] = byte;
    } else if (byte != '\r') {
        answer->line_is_cut = true;
    }
    // Another protocol may never end its line.
    bool may_be_http = answer->line[0] == 'H' || answer->line[0] == '\r';
    return answer->head_status != 0 || may_be_http ? NULL : not_http;
}

static const char *body_add(tlh_answer *answer, char *data, size_t size) {
    bool has_surplus = false;
    if (answer->framing == TLH_BY_CHUNKS) {
        ssize_t surplus = phr_decode_chunked(&answer->chunks, data, &size);
        if (surplus == -1) {
            return unclear_end;
        }
        answer->complete = surplus >= 0;
        has_surplus = surplus > 0;
    } else if (answer->framing == TLH_BY_LENGTH) {
        has_surplus = size > answer->length_left;
        size = has_surplus ? answer->length_left : size;
        answer->length_left -= size;
        answer->complete = answer->length_left == 0;
    }
    answer->reusable = answer->reusable && !has_surplus;
    bool taken = size == 0 || answer->owner->body(answer->owner->context, data, size);
    return taken ? NULL : "the answer is too long";
}

void tlh_answer_begin(tlh_answer *answer, const tlh_owner *owner) {
    *answer = (tlh_answer){.owner = owner, .chunks.consume_trailer = 1};
}

const char *tlh_answer_feed(tlh_answer *answer, char *data, size_t size) {
    const char *fault = NULL;
    for (; size > 0 && answer->status == 0 && fault == NULL; size--) {
        fault = head_add(answer, *data++);
    }
    if (size == 0 || fault != NULL) {
        return fault;
    }
    if (answer->complete) {
        answer->reusable = false; // what follows an answer must never pass for the next one
        return NULL;
    }
    return body_add(answer, data, size);
}

bool tlh_answer_awaits_close(const tlh_answer *answer) {
    return answer->status != 0 && !answer->complete && answer->framing == TLH_BY_CLOSE;
}
