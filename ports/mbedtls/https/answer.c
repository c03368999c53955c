#include "answer.h"

#include <string.h>

#define NO_BODY 1 // to llhttp, after the headers

static int header_add(llhttp_t *parser, const char *data, size_t size) {
    tlh_answer *answer = parser->data;
    if (size >= sizeof answer->header - answer->header_size) {
        answer->header_size = sizeof answer->header;
        return 0;
    }
    memcpy(answer->header + answer->header_size, data, size);
    answer->header_size += size;
    return 0;
}

static int name_end(llhttp_t *parser) {
    tlh_answer *answer = parser->data;
    header_add(parser, "", 1);
    answer->value_at = answer->header_size;
    return 0;
}

static int value_end(llhttp_t *parser) {
    tlh_answer *answer = parser->data;
    size_t size = answer->header_size;
    answer->header_size = 0;
    // Neither an interim answer's headers nor trailers speak for the answer.
    if (size == sizeof answer->header || parser->status_code < 200 || answer->status != 0) {
        return 0;
    }
    while (size > answer->value_at && strchr(" \t", answer->header[size - 1]) != NULL) {
        size--;
    }
    answer->header[size] = '\0';
    answer->owner->header(answer->owner->context, answer->header,
                          answer->header + answer->value_at);
    return 0;
}

static int head_end(llhttp_t *parser) {
    tlh_answer *answer = parser->data;
    uint32_t status = parser->status_code;
    answer->status = status < 200 ? 0 : status;
    return status < 200 || status == 204 || status == 304 ? NO_BODY : 0;
}

static int body_add(llhttp_t *parser, const char *data, size_t size) {
    const tlh_answer *answer = parser->data;
    if (answer->owner->body(answer->owner->context, data, size)) {
        return 0;
    }
    llhttp_set_error_reason(parser, "the answer is too long");
    return HPE_USER;
}

static int message_end(llhttp_t *parser) {
    tlh_answer *answer = parser->data;
    answer->complete = answer->status != 0;
    answer->reusable = llhttp_should_keep_alive(parser);
    return answer->complete ? HPE_PAUSED : 0;
}

void tlh_answer_begin(tlh_answer *answer, const tlh_owner *owner) {
    static const llhttp_settings_t settings = {
        .on_header_field = header_add,
        .on_header_field_complete = name_end,
        .on_header_value = header_add,
        .on_header_value_complete = value_end,
        .on_headers_complete = head_end,
        .on_body = body_add,
        .on_message_complete = message_end,
    };
    *answer = (tlh_answer){.owner = owner};
    llhttp_init(&answer->parser, HTTP_RESPONSE, &settings);
    answer->parser.data = answer;
}

const char *tlh_answer_feed(tlh_answer *answer, const char *data, size_t size) {
    llhttp_errno_t result = llhttp_execute(&answer->parser, data, size);
    if (answer->complete) {
        // What follows an answer must never pass for the next one.
        answer->reusable = answer->reusable && llhttp_get_error_pos(&answer->parser) == data + size;
        return NULL;
    }
    return result == HPE_OK ? NULL : llhttp_get_error_reason(&answer->parser);
}

bool tlh_answer_awaits_close(const tlh_answer *answer) {
    return answer->status != 0 && llhttp_message_needs_eof(&answer->parser);
}
