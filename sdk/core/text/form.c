#include "form.h"

#include "json.h"
#include "text.h"

// Takes one byte, or one escape, off the front.
static char take_form_byte(tlo_text *rest) {
    const char *at = rest->bytes;
    bool is_escape = at[0] == '%' && rest->size >= 3 && tlo_hex_value((uint8_t)at[1]) >= 0 &&
                     tlo_hex_value((uint8_t)at[2]) >= 0;
    uint32_t size = is_escape ? 3 : 1;
    *rest = (tlo_text){at + size, rest->size - size};
    if (is_escape) {
        return (char)(tlo_hex_value((uint8_t)at[1]) * 16 + tlo_hex_value((uint8_t)at[2]));
    }
    return (char)(at[0] == '+' ? ' ' : at[0]);
}

static void decode_form_text(tlo_text rest, char token[TLO_JSON_TOKEN_MAX + 1]) {
    size_t size = 0;
    while (rest.size != 0 && size < TLO_JSON_TOKEN_MAX) {
        char byte = take_form_byte(&rest);
        token[size++] = (char)(byte != '\0' ? byte : TLO_JSON_OPAQUE);
    }
    token[size] = '\0';
    if (rest.size != 0) {
        token[0] = TLO_JSON_OPAQUE;
    }
}

bool tlo_is_form_type(const char *content_type) {
    tlo_text rest = tlo_text_of(content_type);
    return tlo_place_in("application/x-www-form-urlencoded", tlo_text_take_until(&rest, ';')) != 0;
}

void tlo_form_read(tlo_text body, tlo_form_visitor *visit, void *context) {
    // A body from a file ends with a line break, which is no part of its last value.
    while (body.size != 0 && (uint8_t)body.bytes[body.size - 1] <= ' ') {
        body.size--;
    }
    while (body.size != 0) {
        tlo_text pair = tlo_text_take_until(&body, '&');
        char name[TLO_JSON_TOKEN_MAX + 1];
        char value[TLO_JSON_TOKEN_MAX + 1];
        decode_form_text(tlo_text_take_until(&pair, '='), name);
        decode_form_text(pair, value);
        visit(context, name, value);
    }
}
