// Acts on what the grammar finds: keeps the path, the token and the nesting, and calls the visitor.
#include "json.h"

#include "compiler.h"
#include "grammar.h"

static bool path_is_too_long(const tlo_json *json) {
    return json->path_size > TILLONCE_FIELD_MAX + 1;
}

static void path_add(tlo_json *json, unsigned letter) {
    if (!path_is_too_long(json)) {
        json->path[json->path_size++] = (char)letter;
        json->path_depth = json->depth;
    }
}

// Takes off the ".key" or "[]" of the current depth, if any of it found room.
static void path_pop(tlo_json *json) {
    if (json->depth <= json->path_depth) {
        unsigned size = json->path_size;
        do {
            size--;
        } while (json->path[size] != '.' && json->path[size] != '[');
        json->path_size = (uint16_t)size;
    }
}

// A key is not a value, so it is read as part of its object.
static bool is_in_key(const tlo_json *json) {
    return json->kind == '{';
}

static void keep(tlo_json *json, unsigned letter) {
    if (is_in_key(json)) {
        path_add(json, letter == '.' || letter == '[' || letter == '@' ? TLO_JSON_OPAQUE : letter);
    } else if (json->token_size < TLO_JSON_TOKEN_MAX) {
        json->token[json->token_size++] = (char)letter;
    } else {
        json->token[0] = TLO_JSON_OPAQUE;
    }
}

static void visit(tlo_json *json, bool ended) {
    json->token[json->token_size] = '\0';
    json->token_size = 0;
    json->field = "\x7f";
    if (!path_is_too_long(json)) {
        json->path[json->path_size] = '\0';
        json->field = json->path + (json->path[0] == '.');
    }
    json->visit(json, ended);
}

static unsigned value_end(tlo_json *json) {
    if (is_in_key(json)) {
        return TLO_COLON;
    }
    visit(json, true);
    if (json->depth == 0) {
        return TLO_AFTER_DOCUMENT;
    }
    path_pop(json);
    unsigned is_array = json->is_array[json->depth / 8] & 1U;
    return TLO_AFTER_MEMBER + is_array * (TLO_AFTER_ELEMENT - TLO_AFTER_MEMBER);
}

static unsigned container_begin(tlo_json *json, unsigned is_array) {
    unsigned depth = json->depth + 1U;
    if (depth > TILLONCE_JSON_DEPTH_MAX) {
        return TLO_MALFORMED;
    }
    json->depth = (uint8_t)depth;
    uint8_t *bits = &json->is_array[depth / 8];
    *bits = (uint8_t)(*bits * 2U + is_array);
    return TLO_FIRST_KEY + is_array * (TLO_FIRST_ELEMENT - TLO_FIRST_KEY);
}

// The 'u' counts as a first digit. It is not 0, so it passes 16 bits when four more have come.
static unsigned escape_add(tlo_json *json, unsigned digit) {
    json->escape = json->escape * 16 + digit;
    if (json->escape <= UINT16_MAX) {
        return TLO_HEX;
    }
    unsigned code = (uint16_t)json->escape;
    json->escape = 0;
    keep(json, code != 0 && code < 0x80 ? code : TLO_JSON_OPAQUE);
    return TLO_STRING;
}

static bool is_space(unsigned byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

// The end of a value and the beginning of one leave the byte to be read again, in the next state.
static unsigned next_state(tlo_json *json, unsigned byte) {
    unsigned state = json->state;
    if (json->offset == 0) {
        if (byte == TLO_BYTE_ORDER_MARK_LEAD) {
            return TLO_AFTER_EF;
        }
        state = TLO_VALUE;
    }
    while (state < TLO_VALUE || !is_space(byte)) {
        state = tlo_grammar_follow(state, byte);
        switch (state) {
        case TLO_VALUE_END:
            state = value_end(json);
            break;
        case TLO_ELEMENT_BEGIN:
            path_add(json, '[');
            path_add(json, ']');
            // fall through
        case TLO_VALUE_BEGIN:
            json->kind = (char)byte;
            visit(json, false);
            state = TLO_FIRST_BYTE;
            break;
        case TLO_KEY_BEGIN:
            json->kind = '{';
            path_add(json, '.');
            return TLO_STRING;
        case TLO_STRING_BEGIN:
            return TLO_STRING;
        case TLO_OBJECT_BEGIN:
        case TLO_ARRAY_BEGIN:
            return container_begin(json, state - TLO_OBJECT_BEGIN);
        case TLO_EMPTY_ARRAY_END:
            json->token[0] = '[';
            json->token[1] = ']';
            json->token_size = 2;
            // fall through
        case TLO_CONTAINER_END:
            json->kind = (char)byte;
            json->is_array[json->depth-- / 8] >>= 1;
            return TLO_CLOSED;
        case TLO_HEX_LETTER:
            byte += 9; // 'a' and 'A' end in 1
            // fall through
        case TLO_HEX_DIGIT:
            return escape_add(json, byte % 16);
        default:
            if (state >= TLO_CONTROL) {
                keep(json, state - TLO_CONTROL);
                return TLO_STRING;
            }
            if (state <= TLO_LITERAL) {
                keep(json, byte);
            }
            return state;
        }
    }
    return state;
}

TLO_APART static void step(tlo_json *json, unsigned byte) {
    json->state = (uint8_t)next_state(json, byte);
}

void tlo_json_feed(tlo_json *json, const void *data, size_t size) {
    const uint8_t *bytes = data;
    for (size_t i = 0; i < size; i++) {
        step(json, bytes[i]);
        json->offset++;
    }
}

bool tlo_json_finish(tlo_json *json) {
    step(json, ' ');
    return json->state == TLO_AFTER_DOCUMENT;
}
