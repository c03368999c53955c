#include "message.h"

#include "support.h"

#include <stdio.h>
#include <string.h>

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

bool field_is_name(const json_t *object, const char *name, size_t max_length) {
    const char *text = field_text(object, name);
    return text && name_is_valid(text, max_length);
}

void field_text_copy(const json_t *object, const char *name, char *to, size_t size) {
    const char *text = field_text(object, name);
    snprintf(to, size, "%s", text ? text : "");
}

bool path_matches(const char *path, const char *prefix, const char *suffix, char *name,
                  size_t name_size) {
    if (strncmp(path, prefix, strlen(prefix)) != 0) {
        return false;
    }
    const char *start = path + strlen(prefix);
    size_t length = strcspn(start, "/");
    if (length >= name_size || strcmp(start + length, suffix) != 0) {
        return false;
    }
    memcpy(name, start, length);
    name[length] = '\0';
    return name_is_valid(name, length);
}
