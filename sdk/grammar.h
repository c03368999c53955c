// One table-driven state machine for text from outside: JSON, UTF-8, and the words of any body.
#ifndef TILLONCE_GRAMMAR_H
#define TILLONCE_GRAMMAR_H

#include "text.h"

#define BYTE_ORDER_MARK_LEAD 0xEF

// A state is the index of its first rule in the table, so "+ n" makes room for n rules.
enum {
    // JSON. A byte that leads to a state from here to LITERAL is part of a key or a token.
    STRING,
    TAIL_1 = STRING + 10, // so many bytes of a UTF-8 character are due
    AFTER_E0,
    TAIL_2,
    AFTER_F0,
    TAIL_3,
    AFTER_ED,
    AFTER_F4,
    FIRST_BYTE, // no rule leads here
    MINUS = FIRST_BYTE + 7,
    POINT = MINUS + 2,
    E_MARK,
    E_SIGN = E_MARK + 2,
    FRACTION,
    WHOLE = FRACTION + 2,
    ZERO,
    EXPONENT = ZERO + 4,
    AFTER_T = EXPONENT + 2,
    AFTER_TR,
    AFTER_F,
    AFTER_FA,
    AFTER_FAL,
    BEFORE_E,
    AFTER_N,
    AFTER_NU,
    AFTER_NUL,
    LITERAL,
    CLOSED, // by a quote, a bracket or a brace
    AFTER_EF,
    AFTER_EF_BB,
    ESCAPE,
    HEX = ESCAPE + 9,

    // The words of a body in any format: names, and runs of digits. MALFORMED ends a word.
    BEFORE_WORD = HEX + 3,
    PERCENT_HALF = BEFORE_WORD + 4,
    PERCENT,
    NAME_JOINT,
    NAME_LETTER,
    RUN_SPACE = NAME_LETTER + 5,
    RUN_DASH,
    RUN_DIGIT,

    // JSON again. The reader skips white space from here on.
    VALUE = RUN_DIGIT + 4,
    FIRST_KEY,
    KEY,
    FIRST_ELEMENT,
    ELEMENT,
    COLON,
    AFTER_MEMBER,
    AFTER_ELEMENT = AFTER_MEMBER + 2,
    AFTER_DOCUMENT = AFTER_ELEMENT + 2,
    MALFORMED,

    // These have no rules: the reader acts on them, and picks the next state.
    VALUE_END,
    ELEMENT_BEGIN,
    VALUE_BEGIN,
    KEY_BEGIN,
    STRING_BEGIN,
    OBJECT_BEGIN,
    ARRAY_BEGIN,
    EMPTY_ARRAY_END,
    CONTAINER_END,
    HEX_LETTER,
    HEX_DIGIT,
    CONTROL, // plus the character that an escape such as \n stands for
};

#endif
