// A number counts by its value. One in ten of a shop's own long numbers has a card's check digit
// too, so a label such as "order_id" excuses it. A security code has only its label to show.
#include "cards.h"

#include "card_label.h"
#include "card_number.h"
#include "json.h"
#include "text.h"

#define CARD_DIGITS_SHOWN 4U
// A brand's prefix may be shown, and has this many.
#define CARD_PREFIX_DIGITS 6U
// The expiry date and the service code, which follow the number on track 2.
#define CARD_TRACK_DIGITS 7U

typedef struct card_scan {
    const char *bytes;
    char *masked; // the same bytes; NULL to stop at the first find
    tlo_card_exemptions exempt;
    uint32_t at;  // all before this has been scanned
    uint32_t end; // of the part that is being scanned
    bool found;
    bool in_value; // so `field` stays as it is
    tlo_label label;
    uint32_t field_size;
    char field[TILLONCE_FIELD_MAX + 1];
} card_scan;

// Characters.

static bool card_read_hex(const card_scan *scan, uint32_t at, uint32_t count, uint32_t *value) {
    *value = 0;
    for (uint32_t i = at; i < at + count; i++) {
        int digit = i < scan->end ? tlo_hex_value((uint8_t)scan->bytes[i]) : -1;
        if (digit < 0) {
            return false;
        }
        *value = *value * 16 + (uint32_t)digit;
    }
    return true;
}

// Track 1 starts with "%B" and the number, which is no escape.
static bool card_starts_track(const card_scan *scan, uint32_t at) {
    uint32_t digits;
    return card_read_hex(scan, at + 2, 8, &digits) && scan->bytes[at + 1] == 'B';
}

// The character at `*at`, which moves past it, with the escapes of JSON and of forms undone.
// It is 0 at the end.
static uint32_t card_take(const card_scan *scan, uint32_t *at) {
    if (*at >= scan->end) {
        return 0;
    }
    uint32_t start = (*at)++;
    uint32_t byte = (uint8_t)scan->bytes[start];
    uint32_t value;
    if (byte == '%' && card_read_hex(scan, *at, 2, &value) && !card_starts_track(scan, start)) {
        *at += 2;
        return value;
    }
    if (byte != '\\' || *at == scan->end) {
        return byte == '+' ? ' ' : byte;
    }
    byte = (uint8_t)scan->bytes[(*at)++];
    if (byte == 'u' && card_read_hex(scan, *at, 4, &value)) {
        *at += 4;
        return value;
    }
    return tlo_is_letter(byte) ? '\n' : byte;
}

static bool card_is_one_of(const char *characters, uint32_t character) {
    return character != 0 && character <= '~' && strchr(characters, (int)character) != NULL;
}

// Numbers.

typedef struct card_digits {
    uint8_t values[TLO_CARD_DIGITS_MAX];
    uint32_t count; // may pass the most that are kept
    uint32_t end;
    uint32_t next; // the character there
    uint32_t past_next;
} card_digits;

// Adds the digits at `at`, and returns how many they are.
static uint32_t card_read_group(const card_scan *scan, uint32_t at, card_digits *digits) {
    uint32_t before = digits->count;
    digits->end = at;
    while (tlo_is_digit(digits->next = card_take(scan, &at))) {
        if (digits->count < TLO_CARD_DIGITS_MAX) {
            digits->values[digits->count] = (uint8_t)(digits->next - '0');
        }
        digits->count++;
        digits->end = at;
    }
    digits->past_next = at;
    return digits->count - before;
}

// Whether the rest of a magnetic stripe's track follows them. A chip writes 'D' for the '='.
static bool card_track_follows(const card_scan *scan, const card_digits *digits) {
    card_digits rest = {0};
    return digits->next == '^' ||
           (card_is_one_of("=Dd", digits->next) &&
            card_read_group(scan, digits->past_next, &rest) >= CARD_TRACK_DIGITS);
}

static uint32_t card_track_end(const card_scan *scan, uint32_t at) {
    while (at < scan->end && !card_is_one_of("\"&<", (uint8_t)scan->bytes[at])) {
        if (card_take(scan, &at) == '?') {
            break;
        }
    }
    return at;
}

// Finds.

// The card data runs from where the scan stands to `end`. Its last `shown` digits may stay.
static void card_find(card_scan *scan, uint32_t end, uint32_t digit_count, uint32_t shown) {
    if (tlo_one_of(scan->exempt.fields, scan->field) ||
        tlo_one_of(scan->exempt.id_fields, scan->field)) {
        return;
    }
    scan->found = true;
    for (uint32_t at = scan->at; scan->masked != NULL && at < end;) {
        uint32_t start = at;
        if (tlo_is_digit(card_take(scan, &at)) && shown != 0 && digit_count-- == shown) {
            break;
        }
        memset(scan->masked + start, '*', at - start);
    }
}

// `is_joined` says that the digits go on from a word, as an id's do in "INV-4000".
static bool card_is_number(const card_digits *digits, tlo_subject subject, bool is_joined) {
    if (subject == TLO_SUBJECT_OTHER || tlo_is_letter(digits->next)) {
        return false;
    }
    tlo_card_likeness likeness = tlo_card_likeness_of(digits->values, digits->count);
    if (subject == TLO_SUBJECT_CARD) {
        return likeness != TLO_UNLIKE_A_CARD;
    }
    return likeness == TLO_LIKE_A_CARD && !is_joined;
}

// A card's number is written whole, or as four digits and then groups of three to six.
static void card_check_number(card_scan *scan, tlo_subject subject, bool is_joined) {
    card_digits digits = {0};
    bool has_groups = card_read_group(scan, scan->at, &digits) == 4;
    card_digits longest = {0};
    while (digits.count <= TLO_CARD_DIGITS_MAX) {
        if (tlo_card_likeness_of(digits.values, digits.count) != TLO_UNLIKE_A_CARD &&
            card_track_follows(scan, &digits)) {
            card_find(scan, card_track_end(scan, digits.end), 0, 0);
            return;
        }
        if (card_is_number(&digits, subject, is_joined)) {
            longest = digits;
        }
        if (!has_groups || !card_is_one_of(" -", digits.next)) {
            break;
        }
        uint32_t group = card_read_group(scan, digits.past_next, &digits);
        if (group < 3 || group > 6) {
            break;
        }
    }
    if (longest.count != 0) {
        card_find(scan, longest.end, longest.count, CARD_DIGITS_SHOWN);
    }
}

// Text.

// What the characters before the next one show.
typedef struct card_context {
    uint32_t last;
    bool in_word;     // letters, and any digits, '-' and '_' after them
    bool in_name;     // of a field
    bool in_fraction; // after a digit and a point
    bool is_assigned; // no letter has come since a value began
} card_context;

// The words just before the digits say what they are, or else their field's name does.
static tlo_subject card_subject(const card_scan *scan) {
    tlo_subject subject = tlo_label_subject(&scan->label);
    if (subject != TLO_SUBJECT_UNKNOWN || !scan->in_value) {
        return subject;
    }
    tlo_label name = {0};
    for (uint32_t i = 0; i < scan->field_size; i++) {
        tlo_label_add(&name, (uint8_t)scan->field[i]);
    }
    return tlo_label_subject(&name);
}

// Reading a label takes most of the time, so the digits are looked at first.
static void card_check_digits(card_scan *scan, const card_context *context) {
    card_digits digits = {0};
    uint32_t count = card_read_group(scan, scan->at, &digits);
    if ((count == 3 || count == 4) && context->is_assigned && !tlo_is_letter(digits.next) &&
        tlo_label_subject(&scan->label) == TLO_SUBJECT_SECURITY_CODE) {
        card_find(scan, digits.end, 0, 0);
    }
    bool has_groups = count == 4 && card_is_one_of(" -", digits.next);
    if ((has_groups || count >= TLO_CARD_DIGITS_MIN) && !context->in_fraction) {
        tlo_subject subject = card_subject(scan);
        if (subject != TLO_SUBJECT_GIFT_CARD) {
            card_check_number(scan, subject, context->in_word);
        }
    }
}

static void card_add_to_field(card_scan *scan, uint32_t character) {
    if (scan->field_size < TILLONCE_FIELD_MAX) {
        scan->field[scan->field_size++] = (char)character;
        scan->field[scan->field_size] = '\0';
    }
}

static void card_leave_field(card_scan *scan) {
    scan->in_value = false;
    scan->field_size = 0;
    scan->field[0] = '\0';
}

// Outside JSON, a field is the name before a '=' or a '>', or else the last word.
static void card_follow_field(card_scan *scan, card_context *context, char byte,
                              uint32_t character) {
    bool starts_name = tlo_is_letter(character) && !context->in_name;
    context->in_name = tlo_is_letter(character) ||
                       (context->in_name && card_is_one_of("0123456789_-.[]", character));
    if (byte == '&' || byte == '<' || (starts_name && !scan->in_value)) {
        card_leave_field(scan);
    }
    if (scan->in_value) {
        return;
    }
    if (context->in_name) {
        card_add_to_field(scan, character);
    } else if (byte == '=' || byte == '>') {
        scan->in_value = true;
    }
}

static void card_follow_label(card_scan *scan, card_context *context, uint32_t character) {
    bool is_letter = tlo_is_letter(character);
    bool is_digit = tlo_is_digit(character);
    // A label speaks of one number.
    if (character == '&' || (is_digit && !context->in_word)) {
        scan->label.size = 0;
    }
    tlo_label_add(&scan->label, character);
    context->in_word =
        is_letter || (context->in_word && (is_digit || card_is_one_of("-_", character)));
    context->in_fraction = character == '.' && tlo_is_digit(context->last);
    context->is_assigned = card_is_one_of("=:>", character) || (context->is_assigned && !is_letter);
    context->last = character;
}

static bool card_is_done(const card_scan *scan) {
    return scan->found && scan->masked == NULL;
}

static void card_scan_until(card_scan *scan, uint32_t end, bool is_json_value) {
    card_context context = {.last = scan->at != 0 ? (uint8_t)scan->bytes[scan->at - 1] : 0,
                            .is_assigned = true};
    scan->end = end;
    while (scan->at < end && !card_is_done(scan)) {
        uint32_t next = scan->at;
        char byte = scan->bytes[next];
        uint32_t character = card_take(scan, &next);
        if (tlo_is_digit(character) && !tlo_is_digit(context.last)) {
            card_check_digits(scan, &context);
        }
        if (!is_json_value && !card_is_done(scan)) {
            card_follow_field(scan, &context, byte, character);
        }
        card_follow_label(scan, &context, character);
        scan->at = next;
    }
}

// JSON.

static void card_enter_json_value(card_scan *scan, const tlo_json *json) {
    card_scan_until(scan, json->offset, true); // its key
    if (card_is_done(scan)) {
        return;
    }
    scan->label.size = 0;
    for (const char *path = tlo_json_field(json); *path != '\0'; path++) {
        card_add_to_field(scan, (uint8_t)*path);
        tlo_label_add(&scan->label, (uint8_t)*path);
    }
    scan->in_value = true;
}

static void card_leave_json_value(card_scan *scan, const tlo_json *json) {
    uint32_t start = scan->at;
    card_scan_until(scan, json->offset, true);
    if (card_is_done(scan)) {
        return;
    }
    if (scan->found && json->type == TLO_JSON_NUMBER &&
        memchr(scan->masked + start, '*', json->offset - start) != NULL) {
        memset(scan->masked + start, '*', json->offset - start);
        scan->masked[start] = scan->masked[json->offset - 1] = '"';
    }
    card_leave_field(scan);
    scan->label.size = 0;
}

static void card_visit_json(void *context, const tlo_json *json, bool ended) {
    card_scan *scan = context;
    bool is_scalar = json->type == TLO_JSON_STRING || json->type == TLO_JSON_NUMBER;
    if (!is_scalar || json->depth == 0 || card_is_done(scan)) {
        return;
    }
    if (ended) {
        card_leave_json_value(scan, json);
    } else {
        card_enter_json_value(scan, json);
    }
}

// As far as the text is JSON, its fields have their paths. The rest is read as plain text.
static void card_scan_all(card_scan *scan, uint32_t size) {
    tlo_json json;
    tlo_json_init(&json);
    json.allows_stray_bytes = true;
    tlo_json_feed(&json, scan->bytes, size, card_visit_json, scan);
    card_scan_until(scan, size, false);
}

// A name may be card data itself, so one with more digits than "track2" keeps none.
static void card_copy_field(char *field, const card_scan *scan) {
    uint32_t digits = 0;
    for (uint32_t i = 0; i < scan->field_size; i++) {
        digits += tlo_is_digit((uint8_t)scan->field[i]);
    }
    for (uint32_t i = 0; i <= scan->field_size; i++) {
        bool hidden = digits > 2 && tlo_is_digit((uint8_t)scan->field[i]);
        field[i] = (char)(hidden ? '*' : scan->field[i]);
    }
}

bool tlo_find_card_data(tlo_text text, tlo_card_exemptions exempt, char *field) {
    card_scan scan = {.bytes = text.bytes, .exempt = exempt};
    card_scan_all(&scan, text.size);
    if (scan.found && field != NULL) {
        card_copy_field(field, &scan);
    }
    return scan.found;
}

// Without its end, nothing tells a card's number from another.
static void card_mask_cut_number(char *text, uint32_t size) {
    uint32_t start = size;
    uint32_t digits = 0;
    for (uint32_t at = size; at != 0 && card_is_one_of("0123456789 -", (uint8_t)text[at - 1]);
         at--) {
        if (tlo_is_digit((uint8_t)text[at - 1])) {
            start = at - 1;
            digits++;
        }
    }
    if (digits > CARD_PREFIX_DIGITS) {
        memset(text + start, '*', size - start);
    }
}

void tlo_mask_card_data(char *text, uint32_t size, bool is_cut, tlo_card_exemptions exempt) {
    card_scan scan = {.bytes = text, .masked = text, .exempt = exempt};
    card_scan_all(&scan, size);
    if (is_cut) {
        card_mask_cut_number(text, size);
    }
}
