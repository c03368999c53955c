#include "reference.h"

#include "utf8.h"

#define BYTE_ORDER_MARK 0xFEFFU

typedef struct ref_range {
    uint32_t first;
    uint32_t last;
} ref_range;

// Each list ends with an empty range. The last of these are the line and paragraph separators.
static const ref_range ref_controls[] = {{0x01, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x2029}, {0}};

// Unicode's Default_Ignorable_Code_Point, and the marks of an annotation.
static const ref_range ref_invisibles[] = {
    {0x00AD, 0x00AD},
    {0x034F, 0x034F},
    {0x061C, 0x061C},
    {0x115F, 0x1160},
    {0x17B4, 0x17B5},
    {0x180B, 0x180F},
    {0x200B, 0x200F},
    {0x202A, 0x202E},
    {0x2060, 0x206F},
    {0x3164, 0x3164},
    {0xFE00, 0xFE0F},
    {0xFFA0, 0xFFA0},
    {0xFFF0, 0xFFFB},
    {0x1BCA0, 0x1BCA3},
    {0x1D173, 0x1D17A},
    {0xE0000, 0xE0FFF},
    {0},
};

// Unicode's spaces, and the Braille pattern with no dots.
static const ref_range ref_blanks[] = {
    {0x0020, 0x0020}, {0x00A0, 0x00A0}, {0x1680, 0x1680},
    {0x2000, 0x200A}, {0x202F, 0x202F}, {0x205F, 0x205F},
    {0x2800, 0x2800}, {0x3000, 0x3000}, {0},
};

static bool ref_is_among(const ref_range *range, uint32_t character) {
    for (; range->last != 0; range++) {
        if (character >= range->first && character <= range->last) {
            return true;
        }
    }
    return false;
}

tlo_ref_problem tlo_ref_problem_of(const char *ref, uint32_t *character) {
    if (ref == NULL || ref[0] == '\0' || !tlo_is_text(ref, TILLONCE_REF_MAX)) {
        return TLO_REF_NOT_TEXT;
    }
    for (const char *rest = ref; *rest != '\0';) {
        bool is_first = rest == ref;
        rest += tlo_utf8_decode(rest, character);
        if (ref_is_among(ref_controls, *character)) {
            return TLO_REF_CONTROL;
        }
        if (*character == BYTE_ORDER_MARK) {
            return TLO_REF_BYTE_ORDER_MARK;
        }
        if (ref_is_among(ref_invisibles, *character)) {
            return TLO_REF_INVISIBLE;
        }
        if (is_first && ref_is_among(ref_blanks, *character)) {
            return TLO_REF_BLANK_AT_START;
        }
    }
    return ref_is_among(ref_blanks, *character) ? TLO_REF_BLANK_AT_END : TLO_REF_SOUND;
}

bool tlo_is_sound_ref(const char *ref) {
    uint32_t character;
    return tlo_ref_problem_of(ref, &character) == TLO_REF_SOUND;
}
