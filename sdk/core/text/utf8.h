// A strict UTF-8 decoder that takes a byte at a time.
#ifndef TILLONCE_UTF8_H
#define TILLONCE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum tlo_utf8_state {
    TLO_UTF8_COMPLETE = 0, // at the start, and after each whole character
    TLO_UTF8_ONE_DUE,
    TLO_UTF8_TWO_DUE,
    TLO_UTF8_THREE_DUE,
    // After these four first bytes, the second has a narrower range.
    TLO_UTF8_AFTER_E0,
    TLO_UTF8_AFTER_ED,
    TLO_UTF8_AFTER_F0,
    TLO_UTF8_AFTER_F4,
    TLO_UTF8_INVALID, // whatever follows
} tlo_utf8_state;

tlo_utf8_state tlo_utf8_step(tlo_utf8_state state, uint8_t byte);

// The length of the character that valid UTF-8 starts with. `code` gets its code point.
size_t tlo_utf8_decode(const char *text, uint32_t *code);

// True for valid UTF-8 of at most `max` bytes. NULL is the empty text.
bool tlo_is_text(const char *text, size_t max);

#endif
