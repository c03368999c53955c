// Small checks on text, free of locale and heap.
#ifndef TILLONCE_TEXT_H
#define TILLONCE_TEXT_H

#include <tillonce/types.h>

// Advances the state machine of grammar.h: what the byte leads to, or TLO_MALFORMED.
unsigned tlo_grammar_follow(unsigned state, unsigned byte);

#define TLO_UTF8_INVALID 93U // TLO_MALFORMED, for those who need no more of grammar.h

// Advances a strict UTF-8 decoder, whose state is 0 between characters. Beyond ASCII, that is the
// grammar of a JSON string.
static inline uint32_t tlo_utf8_step(uint32_t state, uint8_t byte) {
    return state == 0 && byte < 0x80 ? 0 : tlo_grammar_follow(state, byte);
}

// True for valid UTF-8 of at most `max` bytes.
bool tlo_is_text(const char *text, size_t max);

// True if a list such as "paid|captured" has the word, in any letter case. A NULL list has none.
bool tlo_one_of(const char *list, const char *word);

// As strlen, with NULL as the empty text.
size_t tlo_length(const char *text);

void tlo_format_key(const uint8_t key[16], char text[TILLONCE_KEY_LENGTH + 1]);

// True if the body plainly holds a card number or a security code.
bool tlo_holds_card_data(const char *body, size_t size);

static inline bool tlo_is_digit(unsigned byte) {
    return byte - '0' < 10;
}

static inline bool tlo_is_letter(unsigned byte) {
    return (byte | 0x20U) - 'a' < 26;
}

#endif
