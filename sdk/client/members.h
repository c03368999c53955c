// A struct's members by name, for callers that do not know its layout. Each function sets
// tillonce_last_error() on failure.
#ifndef TILLONCE_CLIENT_MEMBERS_H
#define TILLONCE_CLIENT_MEMBERS_H

#include <tillonce/bindings.h>

typedef enum tl_member_type {
    TL_MEMBER_BOOL,
    TL_MEMBER_UINT32, // and enums
    TL_MEMBER_INT64,
    TL_MEMBER_TEXT,  // a pointer to a copy that the struct owns, or NULL
    TL_MEMBER_CHARS, // an array in the struct, which can only be read
    TL_MEMBER_POINTER,
    TL_MEMBER_FUNCTION,
} tl_member_type;

// A table of these ends with a NULL name.
typedef struct tl_member {
    const char *name;
    size_t offset;
    tl_member_type type;
} tl_member;

// clang-format off
// A number or a text. A member of any other type does not compile.
#define TL_VALUE(type, name)                                                                       \
    {#name, offsetof(type, name), _Generic(((type *)NULL)->name,                                   \
                                           bool: TL_MEMBER_BOOL,                                   \
                                           uint32_t: TL_MEMBER_UINT32,                             \
                                           int64_t: TL_MEMBER_INT64,                               \
                                           const char *: TL_MEMBER_TEXT,                           \
                                           char *: TL_MEMBER_CHARS)}
#define TL_POINTER(type, name) {#name, offsetof(type, name), TL_MEMBER_POINTER}
#define TL_FUNCTION(type, name) {#name, offsetof(type, name), TL_MEMBER_FUNCTION}
// clang-format on

tillonce_error tl_member_set_number(const tl_member *table, void *object, const char *name,
                                    int64_t value);
tillonce_error tl_member_set_text(const tl_member *table, void *object, const char *name,
                                  const char *value);
tillonce_error tl_member_set_pointer(const tl_member *table, void *object, const char *name,
                                     const void *value);
tillonce_error tl_member_set_function(const tl_member *table, void *object, const char *name,
                                      tillonce_function *value);

tillonce_error tl_member_get_number(const tl_member *table, const void *object, const char *name,
                                    int64_t *value);
tillonce_error tl_member_get_chars(const tl_member *table, const void *object, const char *name,
                                   const char **value);

// Frees the texts that were set.
void tl_members_clear(const tl_member *table, void *object);
// Wipes it first, since it may be a credential. NULL is allowed.
void tl_text_free(const char *text);

#endif
