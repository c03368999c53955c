// A strict RFC 8259 reader that takes text in pieces and names each value by its path.
#ifndef TILLONCE_JSON_H
#define TILLONCE_JSON_H

#include <tillonce/profile.h>

#include "utf8.h"

#define TLO_JSON_TOKEN_MAX 64
// Stands in a path or a token for what must match nothing: a non-ASCII or NUL escape, a key's own
// '.', '[' or '@', and anything too long.
#define TLO_JSON_OPAQUE '\x7f'

typedef enum tlo_json_type {
    TLO_JSON_NULL,
    TLO_JSON_BOOLEAN,
    TLO_JSON_NUMBER,
    TLO_JSON_STRING,
    TLO_JSON_ARRAY,
    TLO_JSON_OBJECT,
} tlo_json_type;

// What the reader expects next.
typedef enum tlo_json_state {
    TLO_JSON_BEFORE_VALUE,
    TLO_JSON_BEFORE_FIRST_ELEMENT,
    TLO_JSON_BEFORE_ELEMENT,
    TLO_JSON_BEFORE_FIRST_KEY,
    TLO_JSON_BEFORE_KEY,
    TLO_JSON_BEFORE_COLON,
    TLO_JSON_IN_BYTE_ORDER_MARK,
    TLO_JSON_IN_STRING,
    TLO_JSON_IN_ESCAPE,
    TLO_JSON_IN_HEX_ESCAPE,
    TLO_JSON_IN_NUMBER,
    TLO_JSON_IN_LITERAL,
    TLO_JSON_CLOSED, // by a quote, a bracket or a brace; the visitor has yet to hear of it
    TLO_JSON_AFTER_VALUE,
    TLO_JSON_MALFORMED,
} tlo_json_state;

// The part of a number that its last byte was.
typedef enum tlo_json_number_part {
    TLO_NUMBER_NONE, // the byte is no part of the number
    TLO_NUMBER_MINUS,
    TLO_NUMBER_ZERO,
    TLO_NUMBER_WHOLE,
    TLO_NUMBER_POINT,
    TLO_NUMBER_FRACTION,
    TLO_NUMBER_E,
    TLO_NUMBER_E_SIGN,
    TLO_NUMBER_EXPONENT,
} tlo_json_number_part;

// It holds no pointer, so it may be copied.
typedef struct tlo_json {
    // For the visitor.
    uint32_t offset;
    tlo_json_type type;
    uint8_t depth; // the containers around the value
    // As a value ends: a scalar's text, unescaped; "[]" for an empty array; else "".
    char token[TLO_JSON_TOKEN_MAX + 1];

    bool has_stray_byte; // as a string ends: it is not UTF-8

    // For the caller to set: a string that is not UTF-8 is well-formed too, unless it is a key.
    bool allows_stray_bytes;

    // The reader's own.
    tlo_json_state state;
    tlo_json_number_part number_part;
    tlo_utf8_state utf8;
    bool in_key;
    uint8_t token_size;
    uint8_t escape_digits;
    uint16_t escape_code;
    uint8_t is_array[TILLONCE_JSON_DEPTH_MAX / 8]; // a bit for each open container
    uint8_t path_depth;                            // at which the path last had room for a byte
    uint8_t path_size;
    // A ".key" or "[]" for each open container. It has room for a leading '.', the longest field,
    // one byte that marks it as too long, and a NUL.
    char path[TILLONCE_FIELD_MAX + 3];
} tlo_json;

// Called as each value begins, with `offset` at its first byte, and as it ends, with `offset`
// just past its last. The end is told at the next byte, or by tlo_json_finish. A later byte may
// still prove the document malformed.
typedef void tlo_json_visitor(void *context, const tlo_json *json, bool ended);

void tlo_json_init(tlo_json *json);

void tlo_json_feed(tlo_json *json, const void *data, size_t size, tlo_json_visitor *visit,
                   void *context);

// Ends the text. True if it was exactly one well-formed document, after any byte-order mark.
bool tlo_json_finish(tlo_json *json, tlo_json_visitor *visit, void *context);

// The visited value's path: "" at the top, "a.b" for a member, "a[]" for any element.
const char *tlo_json_field(const tlo_json *json);

#endif
