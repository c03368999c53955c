// Holds the readers of amounts to exact arithmetic. An amount is read as it is written, or refused;
// and it is refused only if it is malformed, a fraction of a minor unit, or too large.
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../sdk/core/engine/currency.h"
#include "../../sdk/core/engine/figures.h"
#include "../../sdk/core/text/form.h"
#include "../../sdk/core/text/json.h"
#include "exact.h"
#include "input.h"

#define NUMBER_MAX 12000
#define BODY_MAX 2048
#define ITEMS_MAX 3
#define FORM "application/x-www-form-urlencoded"

// A profile's way to write amounts, and by how many places that differs from minor units.
typedef struct unit {
    const char *currency;
    const char *exceptions;
    int shift;
    bool major;
} unit;

static const unit units[] = {
    {"EUR", NULL, 0, false},
    {"", NULL, 0, false},
    {"EUR", NULL, 2, true},
    {"JPY", NULL, 0, true},
    {"KWD", NULL, 3, true},
    {"CLF", "CLF=2", 4, true},
    {"ISK", "ISK=2|MGA=0", -2, false},
    {"MGA", "ISK=2|MGA=0", 2, false},
    {"KWD", "ISK=2|MGA=0", 0, false},
};

static tillonce_profile profile_in(const unit *written) {
    return (tillonce_profile){.content_type = "application/json",
                              .major_units = written->major,
                              .currency_exponents = written->exceptions,
                              .request_amount_field = "amount|items[].price",
                              .request_currency_field = "currency"};
}

// Mostly the pieces of numbers, with the edge of 63 bits and long runs of zeros among them.
static void make_number(input *in, char *text, size_t most) {
    static const char *const pieces[] = {"0",      "0",
                                         "00",     "1",
                                         "2",      "3",
                                         "4",      "5",
                                         "5",      "6",
                                         "7",      "8",
                                         "9",      "1250",
                                         "50",     "99",
                                         ".",      ".",
                                         ".",      "e",
                                         "E",      "e-",
                                         "e+",     "-",
                                         " ",      "922337203685477580",
                                         "e10000", "000000000"};
    size_t size = 0;
    for (uint32_t left = 1 + input_byte(in) % 6; left > 0; left--) {
        uint32_t choice = input_byte(in);
        size_t count = choice == 0xFF ? input_number(in) : 1;
        char any[] = {(char)(choice == 0xFE ? input_byte(in) : '0'), '\0'};
        const char *piece = choice >= 0xFE ? any : pieces[choice % COUNT(pieces)];
        for (; count > 0 && size + strlen(piece) <= most; count--) {
            memcpy(text + size, piece, strlen(piece));
            size += strlen(piece);
        }
    }
    text[size] = '\0';
}

static void check_units(const unit *written, tlo_decimal number, const exact *truth) {
    tillonce_profile profile = profile_in(written);
    int64_t amount = -1;
    int64_t expected = -1;
    bool is_amount = exact_whole(truth, written->shift, &expected);
    INVARIANT(tlo_to_minor_units(&profile, number, written->currency, &amount) == is_amount);
    INVARIANT(!is_amount || amount == expected);
    INVARIANT(!written->major || !tlo_to_minor_units(&profile, number, "", &amount));
}

static bool fits_from(const exact *number, int place) {
    int64_t unused;
    return exact_whole(number, -place, &unused);
}

// False if it is refused. Only a text longer than any token may be refused for its length.
static bool check_number(const char *text, tlo_decimal *number, exact *truth) {
    bool well_formed = exact_read(truth, text);
    if (!tlo_decimal_read(number, text)) {
        INVARIANT(!well_formed || !fits_from(truth, exact_last_place(truth)) ||
                  strlen(text) > TLO_JSON_TOKEN_MAX);
        return false;
    }
    INVARIANT(well_formed);
    for (size_t i = 0; i < COUNT(units); i++) {
        check_units(&units[i], *number, truth);
    }
    return true;
}

// False if it is refused, which it may be once its digits, lined up, are more than 63 bits hold.
static bool check_addition(tlo_decimal *sum, exact *truth, tlo_decimal more, const exact *addend) {
    int last = exact_last_place(truth) < exact_last_place(addend) ? exact_last_place(truth)
                                                                  : exact_last_place(addend);
    exact_add(truth, addend);
    if (!tlo_decimal_add(sum, more)) {
        INVARIANT(!fits_from(truth, last));
        return false;
    }
    for (size_t i = 0; i < COUNT(units); i++) {
        check_units(&units[i], *sum, truth);
    }
    return true;
}

static void check_numbers(input *in) {
    static char text[NUMBER_MAX + 1];
    tlo_decimal sum = {0};
    exact total = {0};
    for (int i = 0; i < ITEMS_MAX; i++) {
        tlo_decimal number;
        exact truth;
        make_number(in, text, NUMBER_MAX);
        if (check_number(text, &number, &truth) && !check_addition(&sum, &total, number, &truth)) {
            return;
        }
    }
}

typedef struct priced_body {
    char text[BODY_MAX];
    bool is_form;
    bool is_list;
    size_t count;
    exact first;
    exact sum;
    bool malformed; // some amount is
    bool differ;
    bool is_small; // so that nothing about it can overflow
} priced_body;

static void append(priced_body *body, const char *text) {
    size_t size = strlen(body->text);
    snprintf(body->text + size, sizeof body->text - size, "%s", text);
}

// In a string or a form, the bits of `escapes` pick the bytes that are escaped without need.
static void append_escaped(priced_body *body, const char *text, uint32_t escapes) {
    for (size_t i = 0; text[i] != '\0'; i++) {
        char spelt[8] = {text[i]};
        uint8_t byte = (uint8_t)text[i];
        if (!isalnum(byte) || (escapes >> i % 8 & 1U) != 0) {
            snprintf(spelt, sizeof spelt, body->is_form ? "%%%02X" : "\\u%04x", byte);
        }
        append(body, spelt);
    }
}

static void add_amount(input *in, priced_body *body) {
    char text[TLO_JSON_TOKEN_MAX + 8];
    make_number(in, text, sizeof text - 1);
    exact truth;
    bool well_formed = exact_read(&truth, text);
    bool is_json_number = well_formed && !(text[0] == '0' && isdigit((uint8_t)text[1]));
    uint32_t escapes = input_byte(in);
    if (body->is_form) {
        append(body, body->is_list ? "&items%5B%5D.price=" : "&amount=");
        append_escaped(body, text, escapes);
    } else {
        append(body, body->count != 0 ? "," : "");
        append(body, body->is_list ? "{\"price\":" : "\"amount\":");
        if (is_json_number && escapes % 2 == 0) {
            append(body, text);
        } else {
            append(body, "\"");
            append_escaped(body, text, escapes);
            append(body, "\"");
        }
        append(body, body->is_list ? "}" : "");
    }
    body->first = body->count++ == 0 ? truth : body->first;
    body->differ = body->differ || memcmp(&truth, &body->first, sizeof truth) != 0;
    body->malformed = body->malformed || !well_formed;
    int64_t scaled = 0;
    body->is_small = body->is_small && strlen(text) <= TLO_JSON_TOKEN_MAX &&
                     exact_whole(&truth, 4, &scaled) && scaled < INT64_MAX / ITEMS_MAX;
    exact_add(&body->sum, &truth);
}

static void check_body(input *in) {
    const unit *written = &units[input_byte(in) % COUNT(units)];
    uint32_t shape = input_byte(in);
    priced_body body = {
        .is_form = (shape & 1U) != 0, .is_list = (shape & 2U) != 0, .is_small = true};
    append(&body, body.is_form ? "currency=eur" : "{\"currency\":\"eur\",");
    append(&body, !body.is_form && body.is_list ? "\"items\":[" : "");
    for (uint32_t left = 1 + shape / 4 % ITEMS_MAX; left > 0; left--) {
        add_amount(in, &body);
    }
    append(&body, !body.is_form && body.is_list ? "]" : "");
    append(&body, body.is_form ? "\n" : "}");

    tillonce_profile profile = profile_in(written);
    profile.content_type = body.is_form ? FORM "; charset=utf-8" : profile.content_type;
    tlo_body_figures figures;
    tlo_body_figures_read(&figures, &profile, tlo_text_of(body.text));
    INVARIANT(figures.amount.present && strcmp(figures.currency.code, "EUR") == 0);
    bool is_doubtful = body.malformed || (body.differ && !body.is_list);
    if (figures.amount.unreadable) {
        INVARIANT(is_doubtful || !body.is_small);
        return;
    }
    INVARIANT(!is_doubtful);
    check_units(written, figures.amount.value, body.is_list ? &body.sum : &body.first);
}

// Takes the text up to `stop` off the front, and checks that it decodes to `token`.
static void check_form_token(const char **at, const char *end, char stop, const char *token) {
    char plain[INPUT_TEXT_MAX + 1] = "";
    size_t size = 0;
    for (; *at < end && **at != stop && **at != '&'; ++*at) {
        const char *next = *at;
        long byte = *next == '+' ? ' ' : *next;
        if (*next == '%' && end - next >= 3 && isxdigit((uint8_t)next[1]) &&
            isxdigit((uint8_t)next[2])) {
            byte = strtol((char[]){next[1], next[2], '\0'}, NULL, 16);
            *at += 2;
        }
        plain[size++] = (char)(byte != 0 ? byte : TLO_JSON_OPAQUE);
    }
    *at += *at < end && **at == stop;
    INVARIANT(size > TLO_JSON_TOKEN_MAX ? token[0] == TLO_JSON_OPAQUE : strcmp(token, plain) == 0);
}

typedef struct form_place {
    const char *at;
    const char *end;
} form_place;

static void check_pair(void *context, const char *name, const char *value) {
    form_place *place = context;
    INVARIANT(place->at < place->end);
    check_form_token(&place->at, place->end, '=', name);
    check_form_token(&place->at, place->end, '&', value);
}

static void check_any_bytes(input *in) {
    char text[INPUT_TEXT_MAX + 1];
    size_t size = input_text(in, text);
    form_place place = {text, text + size};
    while (place.end > text && (uint8_t)place.end[-1] <= ' ') {
        place.end--;
    }
    tlo_text bytes = {text, (uint32_t)size};
    tlo_form_read(bytes, check_pair, &place);
    INVARIANT(place.at == place.end);

    tlo_decimal number;
    exact truth;
    check_number(text, &number, &truth);
    tillonce_profile profile = profile_in(&units[0]);
    tlo_body_figures figures;
    tlo_body_figures_read(&figures, &profile, bytes);
    INVARIANT(figures.amount.value.digits >= 0 && figures.currency.code[3] == '\0');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const checks[])(input * in) = {check_numbers, check_body, check_any_bytes};
    input in = {data, size};
    checks[input_byte(&in) % COUNT(checks)](&in);
    return 0;
}
