#include "message.h"

struct reply reply_error(unsigned status, const char *code, const char *message) {
    json_t *body = json_pack("{s:{s:s,s:s}}", "error", "code", code, "message", message);
    return (struct reply){.status = status, .body = body};
}

struct reply reply_unavailable(void) {
    return reply_error(503, "store_unavailable",
                       "The store failed, so the outcome is unknown. Ask again with the same key.");
}

const char *field_text(const json_t *object, const char *name) {
    return json_string_value(json_object_get(object, name));
}

int64_t field_number(const json_t *object, const char *name) {
    return json_integer_value(json_object_get(object, name));
}

bool field_is_between(const json_t *object, const char *name, int64_t min, int64_t max) {
    const json_t *value = json_object_get(object, name);
    return json_is_integer(value) && json_integer_value(value) >= min &&
           json_integer_value(value) <= max;
}
