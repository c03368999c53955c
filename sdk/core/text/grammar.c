#include "grammar.h"

_Static_assert(TLO_STRING == 0 && TLO_MALFORMED == TLO_UTF8_INVALID,
               "tlo_utf8_step relies on these");

// Ranges of bytes. A rule names one in place of a byte, as no rule needs a control character.
enum {
    ANY,
    DIGIT,
    LOWER,
    UPPER,
    LOWER_HEX,
    UPPER_HEX,
    PRINTABLE,
    LEAD_OF_2,
    LEAD_OF_3,
    LEAD_OF_4,
    TAIL,
    TAIL_TO_9F,
    TAIL_TO_8F,
    RANGE_COUNT,
};

typedef struct range {
    uint8_t first;
    uint8_t more;
} range;

#define RANGE(first, last)                                                                         \
    { (first), (last) - (first) }

typedef struct rule {
    uint8_t byte;
    uint8_t next;
} rule;

// Marks a rule that has an alternative: if it does not fit, the one after it is tried, even if
// that is the next state's. States that share rules so are listed here in their order.
#define OR 0x80U
_Static_assert(TLO_CONTROL + '\r' < OR, "the mark is no part of a state");

static const range ranges[RANGE_COUNT] = {
    [ANY] = RANGE(0, 0xFF),           [DIGIT] = RANGE('0', '9'),
    [LOWER] = RANGE('a', 'z'),        [UPPER] = RANGE('A', 'Z'),
    [LOWER_HEX] = RANGE('a', 'f'),    [UPPER_HEX] = RANGE('A', 'F'),
    [PRINTABLE] = RANGE(' ', 0x7F),   [LEAD_OF_2] = RANGE(0xC2, 0xDF),
    [LEAD_OF_3] = RANGE(0xE1, 0xEF),  [LEAD_OF_4] = RANGE(0xF1, 0xF3),
    [TAIL] = RANGE(0x80, 0xBF),       [TAIL_TO_9F] = RANGE(0x80, 0x9F),
    [TAIL_TO_8F] = RANGE(0x80, 0x8F),
};

// clang-format off
static const rule rules[TLO_MALFORMED + 1] = {
    // JSON's structure.
    [TLO_VALUE]          = {ANY, TLO_VALUE_BEGIN},
    [TLO_FIRST_KEY]      = {'}', TLO_CONTAINER_END | OR},
    [TLO_KEY]            = {'"', TLO_KEY_BEGIN},
    [TLO_COLON]          = {':', TLO_VALUE},
    [TLO_AFTER_MEMBER]   = {',', TLO_KEY | OR}, {'}', TLO_CONTAINER_END},
    [TLO_FIRST_ELEMENT]  = {']', TLO_EMPTY_ARRAY_END | OR},
    [TLO_ELEMENT]        = {ANY, TLO_ELEMENT_BEGIN},
    [TLO_AFTER_ELEMENT]  = {',', TLO_ELEMENT | OR}, {']', TLO_CONTAINER_END},
    [TLO_AFTER_DOCUMENT] = {ANY, TLO_MALFORMED},
    [TLO_MALFORMED]      = {ANY, TLO_MALFORMED},
    // The rest of a byte-order mark.
    [TLO_AFTER_EF]       = {0xBB, TLO_AFTER_EF_BB},
    [TLO_AFTER_EF_BB]    = {0xBF, TLO_VALUE},

    // Its values.
    [TLO_FIRST_BYTE]     = {'"', TLO_STRING_BEGIN | OR}, {'{', TLO_OBJECT_BEGIN | OR},
                           {'[', TLO_ARRAY_BEGIN | OR}, {'t', TLO_AFTER_T | OR},
                           {'f', TLO_AFTER_F | OR}, {'n', TLO_AFTER_N | OR}, {'-', TLO_MINUS | OR},
    [TLO_MINUS]          = {'0', TLO_ZERO | OR}, {DIGIT, TLO_WHOLE},
    [TLO_POINT]          = {DIGIT, TLO_FRACTION},
    [TLO_FRACTION]       = {DIGIT, TLO_FRACTION | OR}, {'.', TLO_VALUE_END | OR},
    [TLO_WHOLE]          = {DIGIT, TLO_WHOLE | OR},
    [TLO_ZERO]           = {'.', TLO_POINT | OR}, {'e', TLO_E_MARK | OR}, {'E', TLO_E_MARK | OR},
                           {ANY, TLO_VALUE_END},
    [TLO_E_MARK]         = {'+', TLO_E_SIGN | OR}, {'-', TLO_E_SIGN | OR},
    [TLO_E_SIGN]         = {DIGIT, TLO_EXPONENT},
    [TLO_EXPONENT]       = {DIGIT, TLO_EXPONENT | OR}, {ANY, TLO_VALUE_END},

    [TLO_AFTER_T]        = {'r', TLO_AFTER_TR},
    [TLO_AFTER_TR]       = {'u', TLO_BEFORE_E},
    [TLO_AFTER_F]        = {'a', TLO_AFTER_FA},
    [TLO_AFTER_FA]       = {'l', TLO_AFTER_FAL},
    [TLO_AFTER_FAL]      = {'s', TLO_BEFORE_E},
    [TLO_BEFORE_E]       = {'e', TLO_LITERAL},
    [TLO_AFTER_N]        = {'u', TLO_AFTER_NU},
    [TLO_AFTER_NU]       = {'l', TLO_AFTER_NUL},
    [TLO_AFTER_NUL]      = {'l', TLO_LITERAL},
    [TLO_LITERAL]        = {LOWER, TLO_MALFORMED | OR},
    [TLO_CLOSED]         = {ANY, TLO_VALUE_END},

    [TLO_ESCAPE]         = {'"', TLO_STRING | OR}, {'\\', TLO_STRING | OR}, {'/', TLO_STRING | OR},
                           {'b', (TLO_CONTROL + '\b') | OR}, {'f', (TLO_CONTROL + '\f') | OR},
                           {'n', (TLO_CONTROL + '\n') | OR}, {'r', (TLO_CONTROL + '\r') | OR},
                           {'t', (TLO_CONTROL + '\t') | OR}, {'u', TLO_HEX_DIGIT},
    [TLO_HEX]            = {DIGIT, TLO_HEX_DIGIT | OR}, {LOWER_HEX, TLO_HEX_LETTER | OR},
                           {UPPER_HEX, TLO_HEX_LETTER},
    [TLO_STRING]         = {'"', TLO_CLOSED | OR}, {'\\', TLO_ESCAPE | OR},
                           {PRINTABLE, TLO_STRING | OR}, {LEAD_OF_2, TLO_TAIL_1 | OR},
                           {0xE0, TLO_AFTER_E0 | OR}, {0xED, TLO_AFTER_ED | OR},
                           {LEAD_OF_3, TLO_TAIL_2 | OR}, {0xF0, TLO_AFTER_F0 | OR},
                           {0xF4, TLO_AFTER_F4 | OR}, {LEAD_OF_4, TLO_TAIL_3},
    [TLO_TAIL_1]         = {TAIL, TLO_STRING},
    // After four of the leads, part of the range is overlong, a surrogate or past U+10FFFF.
    [TLO_AFTER_E0]       = {TAIL_TO_9F, TLO_MALFORMED | OR},
    [TLO_TAIL_2]         = {TAIL, TLO_TAIL_1},
    [TLO_AFTER_ED]       = {TAIL_TO_9F, TLO_TAIL_1},
    [TLO_AFTER_F0]       = {TAIL_TO_8F, TLO_MALFORMED | OR},
    [TLO_TAIL_3]         = {TAIL, TLO_TAIL_2},
    [TLO_AFTER_F4]       = {TAIL_TO_8F, TLO_TAIL_2},

    // Words. A form's escapes, as in "card%5Bnumber%5D", only divide words.
    [TLO_BEFORE_WORD]    = {LOWER, TLO_NAME_LETTER | OR}, {UPPER, TLO_NAME_LETTER | OR},
                           {DIGIT, TLO_RUN_DIGIT | OR}, {'%', TLO_PERCENT | OR},
    [TLO_PERCENT_HALF]   = {ANY, TLO_BEFORE_WORD},
    [TLO_PERCENT]        = {ANY, TLO_PERCENT_HALF},
    // "card_number" and "cvv2" are each one name. A repeated rule gives the state after it a
    // second name, which tells the caller what the byte was.
    [TLO_NAME_JOINT]     = {LOWER, TLO_NAME_LETTER | OR},
    [TLO_NAME_LETTER]    = {LOWER, TLO_NAME_LETTER | OR}, {UPPER, TLO_NAME_LETTER | OR},
                           {DIGIT, TLO_NAME_JOINT | OR}, {'_', TLO_NAME_JOINT | OR},
                           {'-', TLO_NAME_JOINT},
    [TLO_RUN_SPACE]      = {DIGIT, TLO_RUN_DIGIT | OR},
    [TLO_RUN_DASH]       = {DIGIT, TLO_RUN_DIGIT | OR},
    [TLO_RUN_DIGIT]      = {DIGIT, TLO_RUN_DIGIT | OR}, {' ', TLO_RUN_SPACE | OR},
                           {'+', TLO_RUN_SPACE | OR}, {'-', TLO_RUN_DASH},
};
// clang-format on

unsigned tlo_grammar_follow(unsigned state, unsigned byte) {
    rule at;
    do {
        at = rules[state++];
        range fits = {at.byte, 0};
        if (at.byte < RANGE_COUNT) {
            fits = ranges[at.byte];
        }
        if (byte - fits.first <= fits.more) {
            return at.next % OR;
        }
    } while (at.next >= OR);
    return TLO_MALFORMED;
}
