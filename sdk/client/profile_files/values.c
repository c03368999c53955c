#include "values.h"

#include "../../core/text/json.h"
#include "../../profiles/placeholder.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define NAME_MAX_BYTES 32
#define HEADER_MAX_BYTES 128
#define TEMPLATE_MAX_BYTES 1024

tl_value tl_value_member(const tl_value *object, const char *name) {
    tl_value member = {.json = json_object_get(object->json, name), .file = object->file};
    snprintf(member.place, sizeof member.place, "%.50s%s%.40s", object->place,
             object->place[0] ? "." : "", name);
    return member;
}

tl_value tl_value_element(const tl_value *array, size_t index) {
    tl_value element = {.json = json_array_get(array->json, index), .file = array->file};
    snprintf(element.place, sizeof element.place, "%.70s[%zu]", array->place, index);
    return element;
}

bool tl_value_fault(const tl_value *value, const char *format, ...) {
    char fault[TL_LINE_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(fault, sizeof fault, format, values);
    va_end(values);
    tl_error_set("%s: %s %s%s", value->file, value->place[0] ? value->place : "a profile",
                 value->json ? "" : "is missing; it ", fault);
    return false;
}

static const char *words_join(const char *const *words, char list[TL_LINE_BYTES]) {
    size_t size = 0;
    for (size_t i = 0; words[i]; i++) {
        size += (size_t)snprintf(list + size, TL_LINE_BYTES - size, "%s%s",
                                 i == 0         ? ""
                                 : words[i + 1] ? ", "
                                                : " or ",
                                 words[i]);
    }
    return list;
}

bool tl_value_object(const tl_value *value, const char *const *names) {
    char list[TL_LINE_BYTES];
    if (!json_is_object(value->json)) {
        return tl_value_fault(value, "must be an object, in braces");
    }
    for (void *at = json_object_iter(value->json); at;
         at = json_object_iter_next(value->json, at)) {
        const char *const *name = names;
        while (*name && strcmp(*name, json_object_iter_key(at)) != 0) {
            name++;
        }
        if (!*name) {
            tl_value member = tl_value_member(value, json_object_iter_key(at));
            return tl_value_fault(&member, "is not known; a member here is %s",
                                  words_join(names, list));
        }
    }
    return true;
}

bool tl_value_switch(const tl_value *value, bool *on) {
    *on = json_is_true(value->json);
    return json_is_boolean(value->json) ||
           tl_value_fault(value, "must be true or false, without quotes");
}

bool tl_value_number(const tl_value *value, uint32_t least, uint32_t most, uint32_t *number) {
    double given = json_number_value(value->json);
    if (!json_is_number(value->json) || given < least || given > most ||
        given != (double)(uint32_t)given) {
        return tl_value_fault(value, "must be a whole number from %lu to %lu, without quotes",
                              (unsigned long)least, (unsigned long)most);
    }
    *number = (uint32_t)given;
    return true;
}

bool tl_value_word(const tl_value *value, const char *const *words, uint8_t *index) {
    const char *given = json_string_value(value->json);
    for (*index = 0; given && words[*index]; ++*index) {
        if (strcasecmp(words[*index], given) == 0) {
            return true;
        }
    }
    char list[TL_LINE_BYTES];
    return given
               ? tl_value_fault(value, "must be %s, not \"%.40s\"", words_join(words, list), given)
               : tl_value_fault(value, "must be %s", words_join(words, list));
}

bool tl_value_words(const tl_value *value, const char *const *words, uint8_t *bits) {
    bool is_list = json_is_array(value->json);
    *bits = 0;
    for (size_t i = 0; i < (is_list ? json_array_size(value->json) : 1); i++) {
        tl_value word = is_list ? tl_value_element(value, i) : *value;
        uint8_t index;
        if (!tl_value_word(&word, words, &index)) {
            return false;
        }
        *bits |= (uint8_t)TILLONCE_BIT(index);
    }
    return true;
}

static bool is_made_of(const char *text, const char *bytes, size_t most) {
    size_t size = strlen(text);
    return size > 0 && size <= most && strspn(text, bytes) == size;
}

static bool is_within(const char *text, unsigned char least, unsigned char most) {
    while (*text && (unsigned char)*text >= least && (unsigned char)*text <= most) {
        text++;
    }
    return *text == '\0';
}

static bool string_read(const tl_value *value, const char **text) {
    *text = json_string_value(value->json);
    if (!*text) {
        tl_value_fault(value, "must be a text, in quotes");
    }
    return *text != NULL;
}

bool tl_header_name_check(const tl_value *value, const char *name) {
    static const char *const reserved[] = {"Host",   "Content-Length", "Transfer-Encoding",
                                           "Expect", "Upgrade",        "Content-Type"};
    for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++) {
        if (strcasecmp(name, reserved[i]) == 0) {
            return tl_value_fault(value, "names a header that is the library's to set");
        }
    }
    return is_made_of(name, ALPHANUMERIC "-_", HEADER_MAX_BYTES) ||
           tl_value_fault(value, "must name a header, in letters, digits and hyphens");
}

// Each alternative must be one that the core's reader can match.
static bool alternatives_check(const tl_value *value, const char *list, size_t most) {
    for (const char *next = list;; next++) {
        size_t size = strcspn(next, "|");
        if (size == 0 || size > most || next[0] == ' ' || next[size - 1] == ' ') {
            return tl_value_fault(value,
                                  "must be 1 to %zu bytes with no space at either end, or several "
                                  "such with | between",
                                  most);
        }
        next += size;
        if (*next == '\0') {
            return true;
        }
    }
}

static bool fields_check(const tl_value *value, const char *fields) {
    for (const char *at = fields; *at; at++) {
        bool starts = at == fields || at[-1] == '|';
        bool sound = *at == '.'   ? !starts && at[1] && !strchr(".|[", at[1])
                     : *at == '[' ? at[1] == ']'
                                  : *at >= ' ' && *at <= '~' && !strchr("@\"\\", *at) &&
                                        !(starts && *at == '$' && at[1] == '.');
        if (!sound) {
            return tl_value_fault(value,
                                  "must be a path such as payment.status, or errors[].code "
                                  "for any element of a list");
        }
    }
    return alternatives_check(value, fields, TILLONCE_FIELD_MAX);
}

bool tl_value_text(const tl_value *value, tl_member_type type, const char **text) {
    *text = NULL;
    if (json_is_null(value->json) && type != TL_MEMBER_NAME) {
        return true;
    }
    if (!string_read(value, text)) {
        return false;
    }
    switch (type) {
    case TL_MEMBER_NAME:
        return is_made_of(*text, ALPHANUMERIC "-_.", NAME_MAX_BYTES) ||
               tl_value_fault(value, "must be 1 to %d letters, digits, hyphens or dots",
                              NAME_MAX_BYTES);
    case TL_MEMBER_HEADER_NAME:
        return tl_header_name_check(value, *text);
    case TL_MEMBER_HEADER_VALUE:
        return is_within(*text, ' ', '~') ||
               tl_value_fault(value, "goes in a header, so it must be one line of ASCII");
    case TL_MEMBER_FIELD:
        return strpbrk(*text, "|[") ? tl_value_fault(value, "must be one field, outside any list")
                                    : fields_check(value, *text);
    default:
        return fields_check(value, *text);
    }
}

bool tl_value_condition(const tl_value *value, tillonce_condition *condition) {
    static const char *const names[] = {"field", "words", NULL};
    tl_value field = tl_value_member(value, "field");
    tl_value words = tl_value_member(value, "words");
    if (!tl_value_object(value, names) || !string_read(&field, &condition->field) ||
        !(condition->field[0] == '@' ? tl_header_name_check(&field, condition->field + 1)
                                     : fields_check(&field, condition->field))) {
        return false;
    }
    if (!words.json) {
        return true;
    }
    condition->words = json_string_value(words.json);
    if (!condition->words) {
        return tl_value_fault(&words,
                              "must be a text such as \"paid|captured\", \"true\" or \"0\"");
    }
    return alternatives_check(&words, condition->words, TLO_JSON_TOKEN_MAX);
}

bool tl_value_template(const tl_value *value, bool is_path, bool has_id, const char **text) {
    if (!string_read(value, text)) {
        return false;
    }
    size_t size = strlen(*text);
    if (size > TEMPLATE_MAX_BYTES) {
        return tl_value_fault(value, "must be at most %d bytes", TEMPLATE_MAX_BYTES);
    }
    bool rooted = **text == '/' || tlo_placeholder_read(*text, size).type == TLO_PLACEHOLDER_PATH;
    if (is_path && (!rooted || !is_within(*text, '!', '~') || strchr(*text, '#'))) {
        return tl_value_fault(value,
                              "is appended to the URL, so it must start with / or {path} "
                              "and be visible ASCII without #");
    }
    for (size_t at = 0; at < size;) {
        tlo_placeholder found = tlo_placeholder_read(*text + at, size - at);
        if (found.type == TLO_PLACEHOLDER_UNKNOWN ||
            (found.type == TLO_PLACEHOLDER_ID && !has_id)) {
            return tl_value_fault(value,
                                  "has %.*s; a placeholder is {key}, {ref}, {nonce}, {path}, "
                                  "{path:N}, {body:FIELD} or, in a poll, {id}",
                                  found.size < 40 ? (int)found.size : 40, *text + at);
        }
        at += found.size;
    }
    return true;
}
