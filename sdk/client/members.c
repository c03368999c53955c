#include "members.h"

#include "../report/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const type_words[] = {
    [TL_MEMBER_BOOL] = "number",       [TL_MEMBER_UINT32] = "number",
    [TL_MEMBER_INT64] = "number",      [TL_MEMBER_TEXT] = "text",
    [TL_MEMBER_CHARS] = "text",        [TL_MEMBER_POINTER] = "pointer",
    [TL_MEMBER_FUNCTION] = "function",
};

// The member of this name if it is a "number", a "text" and so on, as wanted. Otherwise NULL.
static const tl_member *find(const tl_member *table, const char *name, const char *wanted) {
    if (!name) {
        tl_error_set("the member's name is missing");
        return NULL;
    }
    for (const tl_member *member = table; member->name; member++) {
        if (strcmp(member->name, name) != 0) {
            continue;
        }
        if (strcmp(type_words[member->type], wanted) != 0) {
            tl_error_set("`%s` is a %s, not a %s", name, type_words[member->type], wanted);
            return NULL;
        }
        return member;
    }
    tl_error_set("there is no %s named `%.80s`", wanted, name);
    return NULL;
}

static void *place(void *object, const tl_member *member) {
    return (char *)object + member->offset;
}

static tillonce_error range_check(const char *name, int64_t value, int64_t most) {
    if (value < 0 || value > most) {
        return TL_FAIL(TILLONCE_ERR_CONFIG, "`%s` must be 0 to %" PRId64 ", not %" PRId64, name,
                       most, value);
    }
    return TILLONCE_OK;
}

tillonce_error tl_member_set_number(const tl_member *table, void *object, const char *name,
                                    int64_t value) {
    const tl_member *member = find(table, name, "number");
    if (!member) {
        return TILLONCE_ERR_CONFIG;
    }
    if (member->type == TL_MEMBER_INT64) {
        *(int64_t *)place(object, member) = value;
        return TILLONCE_OK;
    }
    bool is_bool = member->type == TL_MEMBER_BOOL;
    tillonce_error error = range_check(name, value, is_bool ? 1 : UINT32_MAX);
    if (error != TILLONCE_OK) {
        return error;
    }
    if (is_bool) {
        *(bool *)place(object, member) = value == 1;
    } else {
        *(uint32_t *)place(object, member) = (uint32_t)value;
    }
    return TILLONCE_OK;
}

tillonce_error tl_member_set_text(const tl_member *table, void *object, const char *name,
                                  const char *value) {
    const tl_member *member = find(table, name, "text");
    if (!member) {
        return TILLONCE_ERR_CONFIG;
    }
    char *copy = value ? strdup(value) : NULL;
    if (value && !copy) {
        return TL_FAIL_MEMORY();
    }
    const char **text = place(object, member);
    tl_text_free(*text);
    *text = copy;
    return TILLONCE_OK;
}

tillonce_error tl_member_set_pointer(const tl_member *table, void *object, const char *name,
                                     const void *value) {
    const tl_member *member = find(table, name, "pointer");
    if (!member) {
        return TILLONCE_ERR_CONFIG;
    }
    memcpy(place(object, member), &value, sizeof value);
    return TILLONCE_OK;
}

tillonce_error tl_member_set_function(const tl_member *table, void *object, const char *name,
                                      tillonce_function *value) {
    const tl_member *member = find(table, name, "function");
    if (!member) {
        return TILLONCE_ERR_CONFIG;
    }
    memcpy(place(object, member), &value, sizeof value);
    return TILLONCE_OK;
}

tillonce_error tl_member_get_number(const tl_member *table, const void *object, const char *name,
                                    int64_t *value) {
    const tl_member *member = find(table, name, "number");
    if (!member) {
        return TILLONCE_ERR_CONFIG;
    }
    const void *number = (const char *)object + member->offset;
    if (member->type == TL_MEMBER_INT64) {
        *value = *(const int64_t *)number;
    } else if (member->type == TL_MEMBER_BOOL) {
        *value = *(const bool *)number;
    } else {
        *value = *(const uint32_t *)number;
    }
    return TILLONCE_OK;
}

tillonce_error tl_member_get_chars(const tl_member *table, const void *object, const char *name,
                                   const char **value) {
    const tl_member *member = find(table, name, "text");
    if (!member) {
        return TILLONCE_ERR_CONFIG;
    }
    *value = (const char *)object + member->offset;
    return TILLONCE_OK;
}

void tl_members_clear(const tl_member *table, void *object) {
    for (const tl_member *member = table; member->name; member++) {
        if (member->type == TL_MEMBER_TEXT) {
            tl_text_free(*(const char **)place(object, member));
        }
    }
}

void tl_text_free(const char *text) {
    if (text) {
        explicit_bzero((char *)text, strlen(text));
        free((char *)text);
    }
}
