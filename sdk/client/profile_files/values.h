// Checked values of a profile's file. On false, tillonce_last_error() names the place and the
// fault.
#ifndef TILLONCE_PROFILES_VALUES_H
#define TILLONCE_PROFILES_VALUES_H

#include "../../report/report.h"
#include "schema.h"

#include <jansson.h>

// A value and where it stands, such as "rules[2].when[0]".
typedef struct tl_value {
    json_t *json; // NULL if the member is missing
    const char *file;
    char place[96];
} tl_value;

tl_value tl_value_member(const tl_value *object, const char *name);
tl_value tl_value_element(const tl_value *array, size_t index);

// Says what is wrong with the value. Always false.
TL_PRINTF(2, 3) bool tl_value_fault(const tl_value *value, const char *format, ...);

// An object with no members but `names`, which ends with NULL.
bool tl_value_object(const tl_value *value, const char *const *names);
bool tl_value_switch(const tl_value *value, bool *on);
bool tl_value_number(const tl_value *value, uint32_t least, uint32_t most, uint32_t *number);
// One of `words`, in any letter case.
bool tl_value_word(const tl_value *value, const char *const *words, uint8_t *index);
// One of them or a list, as bits.
bool tl_value_words(const tl_value *value, const char *const *words, uint8_t *bits);

// These texts belong to the document.

// A text of a member's type. Null gives NULL.
bool tl_value_text(const tl_value *value, tl_member_type type, const char **text);
bool tl_value_condition(const tl_value *value, tillonce_condition *condition);
// A query's path or body.
bool tl_value_template(const tl_value *value, const char **text);

#endif
