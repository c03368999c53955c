// The members about money that a file writes in another shape than C does.
#ifndef TILLONCE_PROFILES_MONEY_H
#define TILLONCE_PROFILES_MONEY_H

#include "values.h"

#define TL_EXPONENTS_MAX 32
#define TL_EXPONENT_BYTES (sizeof "ISK=2")

typedef struct tl_exponents {
    char text[TL_EXPONENTS_MAX * TL_EXPONENT_BYTES];
} tl_exponents;

// Merges the file's exponents into `*list`, which then points into `room` or is NULL.
bool tl_exponents_read(const tl_value *value, tl_exponents *room, const char **list);
// NULL if the list is malformed, or memory ran out.
json_t *tl_exponents_json(const char *list);

// A text for each kind that moves money: one for all of them, or an object that changes some.
bool tl_by_kind_read(const tl_value *value, tl_member_type type, const char **texts);

#endif
