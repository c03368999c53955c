#include "json.h"

#include <string.h>

#include "text.h"

enum state {
    VALUE,
    FIRST_ELEMENT,
    FIRST_KEY,
    KEY,
    COLON,
    AFTER_VALUE,
    // White space is not skipped from here on.
    STRING,
    ESCAPE,
    HEX,
    NUMBER,
    LITERAL,
    BYTE_ORDER_MARK,
    MALFORMED,
};

// The states of a number. NONE: the byte is not part of it.
enum {
    NONE,
    START,
    MINUS,
    POINT,
    MARK,
    SIGN,
    ZERO,
    WHOLE,
    FRACTION,
    EXPONENT
};

static uint8_t number_step(uint8_t step, uint8_t byte) {
    static const uint8_t next[][6] = {
        // 0, 1-9, '-', '+', '.', 'e'
        [START] = {ZERO, WHOLE, MINUS},
        [MINUS] = {ZERO, WHOLE},
        [POINT] = {FRACTION, FRACTION},
        [MARK] = {EXPONENT, EXPONENT, SIGN, SIGN},
        [SIGN] = {EXPONENT, EXPONENT},
        [ZERO] = {NONE, NONE, NONE, NONE, POINT, MARK},
        [WHOLE] = {WHOLE, WHOLE, NONE, NONE, POINT, MARK},
        [FRACTION] = {FRACTION, FRACTION, NONE, NONE, NONE, MARK},
        [EXPONENT] = {EXPONENT, EXPONENT},
    };
    static const char columns[] = {'0', '1', '-', '+', '.', 'e'};
    byte = byte == 'E' ? 'e' : byte - (unsigned)'1' < 9 ? '1' : byte;
    const char *column = memchr(columns, byte, sizeof columns);
    return column != NULL ? next[step][column - columns] : NONE;
}

static void path_pop(tlo_json *json) {
    if (json->hidden_from == 0) {
        do {
            json->path_size--;
        } while (json->path[json->path_size] != '.' && json->path[json->path_size] != '[');
        json->path[json->path_size] = '\0';
    } else if (json->hidden_from == json->depth) {
        json->hidden_from = 0;
    }
}

static void path_add(tlo_json *json, char letter) {
    if (json->hidden_from != 0) {
        return;
    }
    json->path[json->path_size++] = letter;
    json->path[json->path_size] = '\0';
    if (json->path_size > TILLONCE_FIELD_MAX + 1) {
        path_pop(json);
        json->hidden_from = json->depth;
    }
}

const char *tlo_json_field(const tlo_json *json) {
    return json->hidden_from != 0 ? "\x7f" : json->path + (json->path[0] == '.');
}

static void keep(tlo_json *json, char letter) {
    if (json->in_key) {
        path_add(json, (char)(strchr(".[@", letter) != NULL ? TLO_JSON_OPAQUE : letter));
    } else if (json->token_size < TLO_JSON_TOKEN_MAX) {
        json->token[json->token_size++] = letter;
        json->token[json->token_size] = '\0';
    } else {
        json->token[0] = TLO_JSON_OPAQUE;
    }
}

// `extra` is 1 when the current byte is the value's last, and 0 when it follows the value.
static uint8_t value_end(tlo_json *json, uint32_t extra) {
    json->offset += extra;
    json->visit(json, true);
    json->offset -= extra;
    json->token_size = 0;
    json->token[0] = '\0';
    return AFTER_VALUE;
}

static uint8_t value_begin(tlo_json *json, uint8_t byte) {
    json->kind = (char)byte;
    json->visit(json, false);
    if (byte == '"') {
        return STRING;
    }
    if (byte != '[' && byte != '{') {
        keep(json, (char)byte);
        json->step = number_step(START, byte);
        return json->step != NONE ? NUMBER : byte - (unsigned)'a' < 26 ? LITERAL : MALFORMED;
    }
    if (json->depth == TILLONCE_JSON_DEPTH_MAX) {
        return MALFORMED;
    }
    uint8_t *bits = &json->is_array[json->depth / 8];
    unsigned bit = 1U << json->depth % 8U;
    json->depth++;
    *bits = (uint8_t)(byte == '[' ? *bits | bit : *bits & ~bit);
    path_add(json, byte == '[' ? '[' : '.');
    if (byte == '{') {
        return FIRST_KEY;
    }
    path_add(json, ']');
    return FIRST_ELEMENT;
}

static uint8_t container_end(tlo_json *json, uint8_t byte) {
    path_pop(json);
    json->depth--;
    json->kind = (char)byte;
    return value_end(json, 1);
}

static uint8_t after_value(tlo_json *json, uint8_t byte) {
    if (json->depth == 0) {
        return MALFORMED;
    }
    unsigned level = json->depth - 1U;
    bool in_array = ((unsigned)json->is_array[level / 8] >> level % 8 & 1U) != 0;
    if (byte != ',') {
        return byte == (in_array ? ']' : '}') ? container_end(json, byte) : MALFORMED;
    }
    if (in_array) {
        return VALUE;
    }
    path_pop(json);
    path_add(json, '.');
    return KEY;
}

static uint8_t in_string(tlo_json *json, uint8_t byte) {
    json->pending = tlo_utf8_step(json->pending, byte);
    if (json->pending == TLO_UTF8_INVALID || byte < ' ') {
        return MALFORMED;
    }
    if (byte == '\\') {
        return ESCAPE;
    }
    if (byte != '"') {
        keep(json, (char)byte);
        return STRING;
    }
    return json->in_key ? COLON : value_end(json, 1);
}

static uint8_t in_escape(tlo_json *json, uint8_t byte) {
    static const char escapes[] = "\"\\/bfnrt\"\\/\b\f\n\r\t";
    const char *known = memchr(escapes, byte, 8);
    if (known != NULL) {
        keep(json, known[8]);
        return STRING;
    }
    json->step = 4;
    return byte == 'u' ? HEX : MALFORMED;
}

static uint8_t in_hex(tlo_json *json, uint8_t byte) {
    bool digit = tlo_is_digit(byte);
    if (!digit && (byte | 0x20U) - 'a' >= 6) {
        return MALFORMED;
    }
    json->pending = json->pending * 16 + (byte & 0xFU) + (digit ? 0 : 9);
    if (--json->step != 0) {
        return HEX;
    }
    keep(json, (char)(json->pending - 1 < 0x7F ? json->pending : TLO_JSON_OPAQUE));
    json->pending = 0;
    return STRING;
}

// A number or a literal has no closing mark: the first byte that is not its own ends it.
static uint8_t in_bare_value(tlo_json *json, uint8_t byte) {
    bool number = json->state == NUMBER;
    uint8_t step = number ? number_step(json->step, byte) : byte - (unsigned)'a' < 26;
    if (step != NONE) {
        json->step = step;
        keep(json, (char)byte);
        return json->state;
    }
    bool whole = number ? json->step >= ZERO : tlo_one_of("true|false|null", json->token);
    return whole ? value_end(json, 0) : MALFORMED;
}

static uint8_t next_state(tlo_json *json, uint8_t byte) {
    if (json->state == NUMBER || json->state == LITERAL) {
        json->state = in_bare_value(json, byte);
    }
    if (json->state < STRING && (byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n')) {
        return json->state;
    }
    switch (json->state) {
    case FIRST_ELEMENT:
        if (byte != ']') {
            return value_begin(json, byte);
        }
        memcpy(json->token, "[]", 3);
        return container_end(json, byte);
    case VALUE:
        return json->offset == 0 && byte == 0xEF ? BYTE_ORDER_MARK : value_begin(json, byte);
    case FIRST_KEY:
    case KEY:
        json->in_key = byte == '"';
        if (json->state == FIRST_KEY && byte == '}') {
            return container_end(json, byte);
        }
        return json->in_key ? STRING : MALFORMED;
    case COLON:
        json->in_key = false;
        return byte == ':' ? VALUE : MALFORMED;
    case AFTER_VALUE:
        return after_value(json, byte);
    case STRING:
        return in_string(json, byte);
    case ESCAPE:
        return in_escape(json, byte);
    case HEX:
        return in_hex(json, byte);
    case BYTE_ORDER_MARK:
        if (json->offset == 1) {
            return byte == 0xBB ? BYTE_ORDER_MARK : MALFORMED;
        }
        return byte == 0xBF ? VALUE : MALFORMED;
    default:
        return json->state;
    }
}

void tlo_json_feed(tlo_json *json, const void *data, size_t size) {
    const uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++) {
        json->state = next_state(json, bytes[i]);
        json->offset++;
    }
}

bool tlo_json_in_string(const tlo_json *json) {
    return json->state >= STRING && json->state <= HEX;
}

bool tlo_json_finish(tlo_json *json) {
    json->state = next_state(json, ' ');
    return json->state == AFTER_VALUE && json->depth == 0;
}
