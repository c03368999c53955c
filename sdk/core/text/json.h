// A strict RFC 8259 reader that takes text in pieces and names each value by its path.
#ifndef TILLONCE_JSON_H
#define TILLONCE_JSON_H

#include <tillonce/profile.h>

#define TLO_JSON_TOKEN_MAX 64
// Stands in a path or a token for what must match nothing: a non-ASCII or NUL escape, a key's own
// '.', '[' or '@', and anything too long.
#define TLO_JSON_OPAQUE '\x7f'

typedef struct tlo_json tlo_json;

// Called as each value begins, with `offset` at its first byte, and as it ends, with `offset`
// just past its last. The end is told at the next byte, or by tlo_json_finish. A later byte may
// still prove the document malformed.
typedef void tlo_json_visitor(tlo_json *json, bool ended);

// Zero it, and set `visit`.
struct tlo_json {
    uint8_t state;
    uint8_t depth;
    uint8_t path_depth; // at which the path last had room for a byte
    uint8_t token_size;
    uint16_t path_size;
    // The value's first byte as it begins. The same as it ends, but '}' or ']' for a container.
    char kind;
    // Each byte is a stack of eight depths' bits, with the deepest one lowest.
    uint8_t is_array[TILLONCE_JSON_DEPTH_MAX / 8 + 1];
    // As a value ends: a scalar's text, unescaped; "[]" for an empty array; else "".
    char token[TLO_JSON_TOKEN_MAX + 1];
    uint32_t escape; // the digits so far of a \u escape
    tlo_json_visitor *visit;
    const char *field;
    uint32_t offset;
    char path[TILLONCE_FIELD_MAX + 2];
};

void tlo_json_feed(tlo_json *json, const void *data, size_t size);

// Ends the text. True if it was exactly one well-formed document, after any byte-order mark.
bool tlo_json_finish(tlo_json *json);

// The visited value's path: "" at the top, "a.b" for a member, "a[]" for any element.
static inline const char *tlo_json_field(const tlo_json *json) {
    return json->field;
}

#endif
