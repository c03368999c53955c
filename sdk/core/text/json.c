// A state machine. Each json_read_ function takes one byte and returns the next state.
#include "json.h"

#include <string.h>

#include "text.h"

_Static_assert(TILLONCE_FIELD_MAX + 2 <= UINT8_MAX, "path_size is one byte");
_Static_assert(TILLONCE_JSON_DEPTH_MAX <= UINT8_MAX, "depth is one byte");

typedef struct json_listener {
    tlo_json_visitor *visit;
    void *context;
} json_listener;

// The path and the token.

static bool json_path_is_too_long(const tlo_json *json) {
    return json->path_size > TILLONCE_FIELD_MAX + 1;
}

static void json_path_add(tlo_json *json, char letter) {
    if (!json_path_is_too_long(json)) {
        json->path[json->path_size++] = letter;
        json->path[json->path_size] = '\0';
        json->path_depth = json->depth;
    }
}

// Takes off the ".key" or "[]" of the current depth, if any of it found room.
static void json_path_pop(tlo_json *json) {
    if (json->depth <= json->path_depth) {
        do {
            json->path_size--;
        } while (json->path[json->path_size] != '.' && json->path[json->path_size] != '[');
        json->path[json->path_size] = '\0';
    }
}

const char *tlo_json_field(const tlo_json *json) {
    static const char hidden[] = {TLO_JSON_OPAQUE, '\0'};
    if (json_path_is_too_long(json)) {
        return hidden;
    }
    return json->path[0] == '.' ? json->path + 1 : json->path;
}

// Adds a letter to the key or the value that is being read.
static void json_keep(tlo_json *json, char letter) {
    if (json->in_key && (letter == '.' || letter == '[' || letter == '@')) {
        json_path_add(json, TLO_JSON_OPAQUE);
    } else if (json->in_key) {
        json_path_add(json, letter);
    } else if (json->token_size < TLO_JSON_TOKEN_MAX) {
        json->token[json->token_size++] = letter;
        json->token[json->token_size] = '\0';
    } else {
        json->token[0] = TLO_JSON_OPAQUE;
    }
}

// Strings.

static tlo_json_state json_read_string(tlo_json *json, uint8_t byte) {
    json->utf8 = tlo_utf8_step(json->utf8, byte);
    if (json->utf8 == TLO_UTF8_INVALID && json->allows_stray_bytes && !json->in_key) {
        json->utf8 = TLO_UTF8_COMPLETE;
        json->has_stray_byte = true;
    }
    if (json->utf8 == TLO_UTF8_INVALID || byte < ' ') {
        return TLO_JSON_MALFORMED;
    }
    if (byte == '\\') {
        return TLO_JSON_IN_ESCAPE;
    }
    if (byte != '"') {
        json_keep(json, (char)byte);
        return TLO_JSON_IN_STRING;
    }
    if (json->in_key) {
        json->in_key = false;
        return TLO_JSON_BEFORE_COLON;
    }
    return TLO_JSON_CLOSED;
}

static tlo_json_state json_read_escape(tlo_json *json, uint8_t byte) {
    static const char written[] = "\"\\/bfnrt";
    static const char meant[] = "\"\\/\b\f\n\r\t";
    if (byte == 'u') {
        json->escape_digits = 0;
        json->escape_code = 0;
        return TLO_JSON_IN_HEX_ESCAPE;
    }
    const char *known = memchr(written, byte, sizeof written - 1);
    if (known == NULL) {
        return TLO_JSON_MALFORMED;
    }
    json_keep(json, meant[known - written]);
    return TLO_JSON_IN_STRING;
}

static tlo_json_state json_read_hex_escape(tlo_json *json, uint8_t byte) {
    int digit = tlo_hex_value(byte);
    if (digit < 0) {
        return TLO_JSON_MALFORMED;
    }
    json->escape_code = (uint16_t)(json->escape_code * 16 + digit);
    if (++json->escape_digits < 4) {
        return TLO_JSON_IN_HEX_ESCAPE;
    }
    bool is_plain = json->escape_code != 0 && json->escape_code < 0x80;
    json_keep(json, (char)(is_plain ? json->escape_code : TLO_JSON_OPAQUE));
    return TLO_JSON_IN_STRING;
}

// Numbers and literals. They have no closing mark: the first byte that is not their own ends them.

static tlo_json_number_part json_number_next(tlo_json_number_part last, uint8_t byte) {
    static const struct {
        tlo_json_number_part digit, point, e, sign;
    } after[] = {
        [TLO_NUMBER_MINUS] = {.digit = TLO_NUMBER_WHOLE},
        [TLO_NUMBER_ZERO] = {.point = TLO_NUMBER_POINT, .e = TLO_NUMBER_E},
        [TLO_NUMBER_WHOLE] = {.digit = TLO_NUMBER_WHOLE,
                              .point = TLO_NUMBER_POINT,
                              .e = TLO_NUMBER_E},
        [TLO_NUMBER_POINT] = {.digit = TLO_NUMBER_FRACTION},
        [TLO_NUMBER_FRACTION] = {.digit = TLO_NUMBER_FRACTION, .e = TLO_NUMBER_E},
        [TLO_NUMBER_E] = {.digit = TLO_NUMBER_EXPONENT, .sign = TLO_NUMBER_E_SIGN},
        [TLO_NUMBER_E_SIGN] = {.digit = TLO_NUMBER_EXPONENT},
        [TLO_NUMBER_EXPONENT] = {.digit = TLO_NUMBER_EXPONENT},
    };
    switch (byte) {
    case '.':
        return after[last].point;
    case 'e':
    case 'E':
        return after[last].e;
    case '+':
    case '-':
        return after[last].sign;
    case '0': // no digit may follow a leading zero
        return last == TLO_NUMBER_MINUS ? TLO_NUMBER_ZERO : after[last].digit;
    default:
        return tlo_is_digit(byte) ? after[last].digit : TLO_NUMBER_NONE;
    }
}

static bool json_number_ends_before(const tlo_json *json, uint8_t byte) {
    tlo_json_number_part last = json->number_part;
    bool may_end = last == TLO_NUMBER_ZERO || last == TLO_NUMBER_WHOLE ||
                   last == TLO_NUMBER_FRACTION || last == TLO_NUMBER_EXPONENT;
    return may_end && json_number_next(last, byte) == TLO_NUMBER_NONE;
}

static tlo_json_state json_read_number(tlo_json *json, uint8_t byte) {
    json->number_part = json_number_next(json->number_part, byte);
    json_keep(json, (char)byte);
    return json->number_part != TLO_NUMBER_NONE ? TLO_JSON_IN_NUMBER : TLO_JSON_MALFORMED;
}

static tlo_json_state json_read_number_start(tlo_json *json, uint8_t byte) {
    // With a minus or without, the same digits may follow.
    json->number_part = TLO_NUMBER_MINUS;
    if (byte != '-') {
        return json_read_number(json, byte);
    }
    json_keep(json, '-');
    return TLO_JSON_IN_NUMBER;
}

// The next letter of the literal that the token has begun, or NUL if it is whole.
static uint8_t json_literal_next(const tlo_json *json) {
    const char *word = json->token[0] == 't' ? "true" : json->token[0] == 'f' ? "false" : "null";
    return (uint8_t)word[json->token_size];
}

static tlo_json_state json_read_literal(tlo_json *json, uint8_t byte) {
    if (byte != json_literal_next(json)) {
        return TLO_JSON_MALFORMED;
    }
    json_keep(json, (char)byte);
    return TLO_JSON_IN_LITERAL;
}

// Arrays and objects.

static bool json_is_in_array(const tlo_json *json) {
    unsigned level = json->depth - 1U;
    return (json->is_array[level / 8] & 1U << level % 8) != 0;
}

static tlo_json_state json_container_open(tlo_json *json) {
    if (json->depth == TILLONCE_JSON_DEPTH_MAX) {
        return TLO_JSON_MALFORMED;
    }
    unsigned level = json->depth++;
    uint8_t bit = (uint8_t)(1U << level % 8);
    if (json->type == TLO_JSON_ARRAY) {
        json->is_array[level / 8] |= bit;
        return TLO_JSON_BEFORE_FIRST_ELEMENT;
    }
    json->is_array[level / 8] &= (uint8_t)~bit;
    return TLO_JSON_BEFORE_FIRST_KEY;
}

static tlo_json_state json_container_close(tlo_json *json) {
    json->type = json_is_in_array(json) ? TLO_JSON_ARRAY : TLO_JSON_OBJECT;
    json->depth--;
    return TLO_JSON_CLOSED;
}

static tlo_json_state json_read_key_start(tlo_json *json, uint8_t byte) {
    if (byte != '"') {
        return TLO_JSON_MALFORMED;
    }
    json_path_add(json, '.');
    json->in_key = true;
    return TLO_JSON_IN_STRING;
}

static tlo_json_state json_read_after_value(tlo_json *json, uint8_t byte) {
    if (json->depth == 0) {
        return TLO_JSON_MALFORMED;
    }
    bool in_array = json_is_in_array(json);
    if (byte == ',') {
        return in_array ? TLO_JSON_BEFORE_ELEMENT : TLO_JSON_BEFORE_KEY;
    }
    return byte == (in_array ? ']' : '}') ? json_container_close(json) : TLO_JSON_MALFORMED;
}

// Values.

static tlo_json_type json_type_of(uint8_t first_byte) {
    switch (first_byte) {
    case 'n':
        return TLO_JSON_NULL;
    case 't':
    case 'f':
        return TLO_JSON_BOOLEAN;
    case '"':
        return TLO_JSON_STRING;
    case '[':
        return TLO_JSON_ARRAY;
    case '{':
        return TLO_JSON_OBJECT;
    default:
        return TLO_JSON_NUMBER; // or nothing, which the reader of numbers finds out
    }
}

static tlo_json_state json_read_value_start(tlo_json *json, uint8_t byte,
                                            const json_listener *listener) {
    json->type = json_type_of(byte);
    listener->visit(listener->context, json, false);
    switch (json->type) {
    case TLO_JSON_NULL:
    case TLO_JSON_BOOLEAN:
        json_keep(json, (char)byte);
        return TLO_JSON_IN_LITERAL;
    case TLO_JSON_NUMBER:
        return json_read_number_start(json, byte);
    case TLO_JSON_STRING:
        return TLO_JSON_IN_STRING;
    default:
        return json_container_open(json);
    }
}

static tlo_json_state json_read_element_start(tlo_json *json, uint8_t byte,
                                              const json_listener *listener) {
    if (json->state == TLO_JSON_BEFORE_FIRST_ELEMENT && byte == ']') {
        json_keep(json, '[');
        json_keep(json, ']');
        return json_container_close(json);
    }
    json_path_add(json, '[');
    json_path_add(json, ']');
    return json_read_value_start(json, byte, listener);
}

static bool json_value_ends_before(const tlo_json *json, uint8_t byte) {
    switch (json->state) {
    case TLO_JSON_CLOSED:
        return true;
    case TLO_JSON_IN_NUMBER:
        return json_number_ends_before(json, byte);
    case TLO_JSON_IN_LITERAL:
        return json_literal_next(json) == '\0' && !tlo_is_lower(byte);
    default:
        return false;
    }
}

static void json_value_end(tlo_json *json, const json_listener *listener) {
    listener->visit(listener->context, json, true);
    json->has_stray_byte = false;
    json->token_size = 0;
    json->token[0] = '\0';
    if (json->depth > 0) {
        json_path_pop(json);
    }
    json->state = TLO_JSON_AFTER_VALUE;
}

// The document.

static const uint8_t json_byte_order_mark[] = {0xEF, 0xBB, 0xBF};

static tlo_json_state json_read_byte_order_mark(const tlo_json *json, uint8_t byte) {
    if (byte != json_byte_order_mark[json->offset]) {
        return TLO_JSON_MALFORMED;
    }
    bool is_last = json->offset == sizeof json_byte_order_mark - 1;
    return is_last ? TLO_JSON_BEFORE_VALUE : TLO_JSON_IN_BYTE_ORDER_MARK;
}

// Reads what stands between tokens, or begins one. White space may come before any of it.
static tlo_json_state json_read_structure(tlo_json *json, uint8_t byte,
                                          const json_listener *listener) {
    if (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n') {
        return json->state;
    }
    switch (json->state) {
    case TLO_JSON_BEFORE_VALUE:
        if (json->offset == 0 && byte == json_byte_order_mark[0]) {
            return TLO_JSON_IN_BYTE_ORDER_MARK;
        }
        return json_read_value_start(json, byte, listener);
    case TLO_JSON_BEFORE_FIRST_ELEMENT:
    case TLO_JSON_BEFORE_ELEMENT:
        return json_read_element_start(json, byte, listener);
    case TLO_JSON_BEFORE_FIRST_KEY:
        return byte == '}' ? json_container_close(json) : json_read_key_start(json, byte);
    case TLO_JSON_BEFORE_KEY:
        return json_read_key_start(json, byte);
    case TLO_JSON_BEFORE_COLON:
        return byte == ':' ? TLO_JSON_BEFORE_VALUE : TLO_JSON_MALFORMED;
    case TLO_JSON_AFTER_VALUE:
        return json_read_after_value(json, byte);
    default:
        return TLO_JSON_MALFORMED;
    }
}

static tlo_json_state json_read(tlo_json *json, uint8_t byte, const json_listener *listener) {
    if (json_value_ends_before(json, byte)) {
        json_value_end(json, listener);
    }
    switch (json->state) {
    case TLO_JSON_IN_BYTE_ORDER_MARK:
        return json_read_byte_order_mark(json, byte);
    case TLO_JSON_IN_STRING:
        return json_read_string(json, byte);
    case TLO_JSON_IN_ESCAPE:
        return json_read_escape(json, byte);
    case TLO_JSON_IN_HEX_ESCAPE:
        return json_read_hex_escape(json, byte);
    case TLO_JSON_IN_NUMBER:
        return json_read_number(json, byte);
    case TLO_JSON_IN_LITERAL:
        return json_read_literal(json, byte);
    default:
        return json_read_structure(json, byte, listener);
    }
}

void tlo_json_init(tlo_json *json) {
    *json = (tlo_json){.state = TLO_JSON_BEFORE_VALUE};
}

void tlo_json_feed(tlo_json *json, const void *data, size_t size, tlo_json_visitor *visit,
                   void *context) {
    const json_listener listener = {visit, context};
    const uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++) {
        json->state = json_read(json, bytes[i], &listener);
        json->offset++;
    }
}

bool tlo_json_finish(tlo_json *json, tlo_json_visitor *visit, void *context) {
    // White space ends the last value, and is no part of the text.
    const json_listener listener = {visit, context};
    json->state = json_read(json, ' ', &listener);
    return json->state == TLO_JSON_AFTER_VALUE && json->depth == 0;
}
