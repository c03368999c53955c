#include "submission.h"

#include "../text/text.h"
#include "../text/utf8.h"

static bool read_currency(char code[4], const char *currency) {
    size_t size = tlo_length(currency);
    if (size != 0 && size != 3) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        uint8_t letter = (uint8_t)currency[i];
        if (!tlo_is_letter(letter)) {
            return false;
        }
        code[i] = (char)(tlo_is_lower(letter) ? letter - 'a' + 'A' : letter);
    }
    return true;
}

static tillonce_error read_request(tlo_submission *given, uint32_t request_max) {
    const tillonce_operation *operation = given->operation;
    const char *path = operation->path;
    if (path == NULL || path[0] != '/' || strlen(path) > TILLONCE_PATH_MAX ||
        !tlo_is_path_text(path)) {
        return TILLONCE_ERR_BAD_PATH;
    }
    given->path = tlo_text_of(path);
    size_t body_size = 0;
    if (operation->body != NULL) {
        body_size = operation->body_size != 0 ? operation->body_size : strlen(operation->body);
    }
    if (body_size > request_max || given->path.size + body_size > request_max) {
        return TILLONCE_ERR_TOO_LARGE;
    }
    given->body = (tlo_text){body_size != 0 ? operation->body : "", (uint32_t)body_size};
    return TILLONCE_OK;
}

static uint32_t deadline_of(const tlo_submission *given, const tillonce_settings *settings) {
    if (given->forward != NULL) {
        return given->forward->age_ms;
    }
    uint32_t own = given->operation->send_within_ms;
    return own != 0 ? own : settings->send_within_ms;
}

tillonce_error tlo_submission_read(tlo_submission *given, const tillonce_operation *operation,
                                   const tillonce_forward_limits *forward,
                                   const tillonce_settings *settings, uint32_t request_max) {
    *given = (tlo_submission){
        .operation = operation,
        .amount = operation->amount,
        .forward = forward,
    };
    if (!TLO_RESERVED_IS_ZERO(operation) || (forward != NULL && !TLO_RESERVED_IS_ZERO(forward))) {
        return TILLONCE_ERR_CONFIG;
    }
    if ((unsigned)operation->kind > TILLONCE_ACTION ||
        (unsigned)operation->method > TILLONCE_DELETE) {
        return TILLONCE_ERR_BAD_KIND;
    }
    if (!tlo_is_text(operation->tag, TILLONCE_TAG_MAX)) {
        return TILLONCE_ERR_BAD_TAG;
    }
    if (operation->amount < 0 || !read_currency(given->currency, operation->currency)) {
        return TILLONCE_ERR_BAD_AMOUNT;
    }
    tillonce_error error = read_request(given, request_max);
    if (error != TILLONCE_OK) {
        return error;
    }
    given->send_within = deadline_of(given, settings);
    if (given->send_within == 0 || given->send_within > TILLONCE_DURATION_MAX_MS) {
        return TILLONCE_ERR_BAD_DURATION;
    }
    return TILLONCE_OK;
}
