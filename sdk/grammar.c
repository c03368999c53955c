#include "grammar.h"

_Static_assert(STRING == 0 && MALFORMED == TLO_UTF8_INVALID, "tlo_utf8_step relies on these");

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
_Static_assert(CONTROL + '\r' < OR, "the mark is no part of a state");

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
static const rule rules[MALFORMED + 1] = {
    // JSON's structure.
    [VALUE]          = {ANY, VALUE_BEGIN},
    [FIRST_KEY]      = {'}', CONTAINER_END | OR},
    [KEY]            = {'"', KEY_BEGIN},
    [COLON]          = {':', VALUE},
    [AFTER_MEMBER]   = {',', KEY | OR}, {'}', CONTAINER_END},
    [FIRST_ELEMENT]  = {']', EMPTY_ARRAY_END | OR},
    [ELEMENT]        = {ANY, ELEMENT_BEGIN},
    [AFTER_ELEMENT]  = {',', ELEMENT | OR}, {']', CONTAINER_END},
    [AFTER_DOCUMENT] = {ANY, MALFORMED},
    [MALFORMED]      = {ANY, MALFORMED},
    // The rest of a byte-order mark.
    [AFTER_EF]       = {0xBB, AFTER_EF_BB},
    [AFTER_EF_BB]    = {0xBF, VALUE},

    // Its values.
    [FIRST_BYTE]     = {'"', STRING_BEGIN | OR}, {'{', OBJECT_BEGIN | OR}, {'[', ARRAY_BEGIN | OR},
                       {'t', AFTER_T | OR}, {'f', AFTER_F | OR}, {'n', AFTER_N | OR},
                       {'-', MINUS | OR},
    [MINUS]          = {'0', ZERO | OR}, {DIGIT, WHOLE},
    [POINT]          = {DIGIT, FRACTION},
    [FRACTION]       = {DIGIT, FRACTION | OR}, {'.', VALUE_END | OR},
    [WHOLE]          = {DIGIT, WHOLE | OR},
    [ZERO]           = {'.', POINT | OR}, {'e', E_MARK | OR}, {'E', E_MARK | OR}, {ANY, VALUE_END},
    [E_MARK]         = {'+', E_SIGN | OR}, {'-', E_SIGN | OR},
    [E_SIGN]         = {DIGIT, EXPONENT},
    [EXPONENT]       = {DIGIT, EXPONENT | OR}, {ANY, VALUE_END},

    [AFTER_T]        = {'r', AFTER_TR},
    [AFTER_TR]       = {'u', BEFORE_E},
    [AFTER_F]        = {'a', AFTER_FA},
    [AFTER_FA]       = {'l', AFTER_FAL},
    [AFTER_FAL]      = {'s', BEFORE_E},
    [BEFORE_E]       = {'e', LITERAL},
    [AFTER_N]        = {'u', AFTER_NU},
    [AFTER_NU]       = {'l', AFTER_NUL},
    [AFTER_NUL]      = {'l', LITERAL},
    [LITERAL]        = {LOWER, MALFORMED | OR},
    [CLOSED]         = {ANY, VALUE_END},

    [ESCAPE]         = {'"', STRING | OR}, {'\\', STRING | OR}, {'/', STRING | OR},
                       {'b', (CONTROL + '\b') | OR}, {'f', (CONTROL + '\f') | OR},
                       {'n', (CONTROL + '\n') | OR}, {'r', (CONTROL + '\r') | OR},
                       {'t', (CONTROL + '\t') | OR}, {'u', HEX_DIGIT},
    [HEX]            = {DIGIT, HEX_DIGIT | OR}, {LOWER_HEX, HEX_LETTER | OR},
                       {UPPER_HEX, HEX_LETTER},
    [STRING]         = {'"', CLOSED | OR}, {'\\', ESCAPE | OR}, {PRINTABLE, STRING | OR},
                       {LEAD_OF_2, TAIL_1 | OR},
                       {0xE0, AFTER_E0 | OR}, {0xED, AFTER_ED | OR}, {LEAD_OF_3, TAIL_2 | OR},
                       {0xF0, AFTER_F0 | OR}, {0xF4, AFTER_F4 | OR}, {LEAD_OF_4, TAIL_3},
    [TAIL_1]         = {TAIL, STRING},
    // After four of the leads, part of the range is overlong, a surrogate or past U+10FFFF.
    [AFTER_E0]       = {TAIL_TO_9F, MALFORMED | OR},
    [TAIL_2]         = {TAIL, TAIL_1},
    [AFTER_ED]       = {TAIL_TO_9F, TAIL_1},
    [AFTER_F0]       = {TAIL_TO_8F, MALFORMED | OR},
    [TAIL_3]         = {TAIL, TAIL_2},
    [AFTER_F4]       = {TAIL_TO_8F, TAIL_2},

    // Words. A form's escapes, as in "card%5Bnumber%5D", only divide words.
    [BEFORE_WORD]    = {LOWER, NAME_LETTER | OR}, {UPPER, NAME_LETTER | OR},
                       {DIGIT, RUN_DIGIT | OR}, {'%', PERCENT | OR},
    [PERCENT_HALF]   = {ANY, BEFORE_WORD},
    [PERCENT]        = {ANY, PERCENT_HALF},
    // "card_number" and "cvv2" are each one name. A repeated rule gives the state after it a
    // second name, which tells the caller what the byte was.
    [NAME_JOINT]     = {LOWER, NAME_LETTER | OR},
    [NAME_LETTER]    = {LOWER, NAME_LETTER | OR}, {UPPER, NAME_LETTER | OR},
                       {DIGIT, NAME_JOINT | OR}, {'_', NAME_JOINT | OR}, {'-', NAME_JOINT},
    [RUN_SPACE]      = {DIGIT, RUN_DIGIT | OR},
    [RUN_DASH]       = {DIGIT, RUN_DIGIT | OR},
    [RUN_DIGIT]      = {DIGIT, RUN_DIGIT | OR}, {' ', RUN_SPACE | OR}, {'+', RUN_SPACE | OR},
                       {'-', RUN_DASH},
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
    return MALFORMED;
}
