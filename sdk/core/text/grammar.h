// One table-driven state machine for text from outside: JSON, UTF-8, and the words of any body.
#ifndef TILLONCE_GRAMMAR_H
#define TILLONCE_GRAMMAR_H

#include "text.h"

#define TLO_BYTE_ORDER_MARK_LEAD 0xEF

// A state is the index of its first rule in the table, so "+ n" makes room for n rules.
enum {
    // JSON. A byte that leads to a state from here to TLO_LITERAL is part of a key or a token.
    TLO_STRING,
    TLO_TAIL_1 = TLO_STRING + 10, // so many bytes of a UTF-8 character are due
    TLO_AFTER_E0,
    TLO_TAIL_2,
    TLO_AFTER_F0,
    TLO_TAIL_3,
    TLO_AFTER_ED,
    TLO_AFTER_F4,
    TLO_FIRST_BYTE, // no rule leads here
    TLO_MINUS = TLO_FIRST_BYTE + 7,
    TLO_POINT = TLO_MINUS + 2,
    TLO_E_MARK,
    TLO_E_SIGN = TLO_E_MARK + 2,
    TLO_FRACTION,
    TLO_WHOLE = TLO_FRACTION + 2,
    TLO_ZERO,
    TLO_EXPONENT = TLO_ZERO + 4,
    TLO_AFTER_T = TLO_EXPONENT + 2,
    TLO_AFTER_TR,
    TLO_AFTER_F,
    TLO_AFTER_FA,
    TLO_AFTER_FAL,
    TLO_BEFORE_E,
    TLO_AFTER_N,
    TLO_AFTER_NU,
    TLO_AFTER_NUL,
    TLO_LITERAL,
    TLO_CLOSED, // by a quote, a bracket or a brace
    TLO_AFTER_EF,
    TLO_AFTER_EF_BB,
    TLO_ESCAPE,
    TLO_HEX = TLO_ESCAPE + 9,

    // The words of a body in any format: names, and runs of digits. TLO_MALFORMED ends a word.
    TLO_BEFORE_WORD = TLO_HEX + 3,
    TLO_PERCENT_HALF = TLO_BEFORE_WORD + 4,
    TLO_PERCENT,
    TLO_NAME_JOINT,
    TLO_NAME_LETTER,
    TLO_RUN_SPACE = TLO_NAME_LETTER + 5,
    TLO_RUN_DASH,
    TLO_RUN_DIGIT,

    // JSON again. The reader skips white space from here on.
    TLO_VALUE = TLO_RUN_DIGIT + 4,
    TLO_FIRST_KEY,
    TLO_KEY,
    TLO_FIRST_ELEMENT,
    TLO_ELEMENT,
    TLO_COLON,
    TLO_AFTER_MEMBER,
    TLO_AFTER_ELEMENT = TLO_AFTER_MEMBER + 2,
    TLO_AFTER_DOCUMENT = TLO_AFTER_ELEMENT + 2,
    TLO_MALFORMED,

    // These have no rules: the reader acts on them, and picks the next state.
    TLO_VALUE_END,
    TLO_ELEMENT_BEGIN,
    TLO_VALUE_BEGIN,
    TLO_KEY_BEGIN,
    TLO_STRING_BEGIN,
    TLO_OBJECT_BEGIN,
    TLO_ARRAY_BEGIN,
    TLO_EMPTY_ARRAY_END,
    TLO_CONTAINER_END,
    TLO_HEX_LETTER,
    TLO_HEX_DIGIT,
    TLO_CONTROL, // plus the character that an escape such as \n stands for
};

#endif
