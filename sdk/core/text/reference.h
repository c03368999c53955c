// What a new reference may hold. Two that look the same to a person must be the same sale.
#ifndef TILLONCE_REFERENCE_H
#define TILLONCE_REFERENCE_H

#include "../basics.h"

typedef enum tlo_ref_problem {
    TLO_REF_SOUND,
    TLO_REF_NOT_TEXT, // empty, too long, or not UTF-8
    TLO_REF_CONTROL,
    TLO_REF_BYTE_ORDER_MARK,
    TLO_REF_INVISIBLE,
    TLO_REF_BLANK_AT_START,
    TLO_REF_BLANK_AT_END,
} tlo_ref_problem;

// `character` gets the code point at fault, if one is. NULL is the empty reference.
tlo_ref_problem tlo_ref_problem_of(const char *ref, uint32_t *character);

bool tlo_is_sound_ref(const char *ref);

#endif
