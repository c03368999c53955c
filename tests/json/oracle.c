#include "oracle.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "../../sdk/core/text/json.h"
#include "chance.h"

#define LOAD_FLAGS (JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL)

// A value that has begun and not ended.
typedef struct open_value {
    json_t *value;
    void *member;    // an object's next
    size_t visited;  // members or elements
    size_t path_end; // with a leading '.'; it may exceed the buffer
    uint32_t from;
} open_value;

typedef struct reading {
    tlo_json json;
    const char *text;
    json_t *root; // NULL: there is nothing to compare values with
    const char *fault;
    uint64_t digest; // of all that the visitor saw
    size_t depth;
    size_t deepest;
    open_value open[TILLONCE_JSON_DEPTH_MAX + 1];
    char path[TILLONCE_FIELD_MAX + 2];
} reading;

static void demand(reading *read, bool holds, const char *fault) {
    if (!holds && read->fault == NULL) {
        read->fault = fault;
    }
}

static void digest(reading *read, const char *text, uint64_t number) {
    for (; *text != '\0'; text++) {
        read->digest = read->digest * 1000003 + (uint8_t)*text;
    }
    read->digest = read->digest * 1000003 + number;
}

static void path_put(reading *read, open_value *open, int letter) {
    if (open->path_end < sizeof read->path) {
        read->path[open->path_end] = (char)letter;
    }
    open->path_end++;
}

static void descend(reading *read, open_value *parent, open_value *child) {
    child->path_end = parent->path_end;
    if (json_is_array(parent->value)) {
        child->value = json_array_get(parent->value, parent->visited);
        path_put(read, child, '[');
        path_put(read, child, ']');
    } else if (parent->member != NULL) {
        child->value = json_object_iter_value(parent->member);
        path_put(read, child, '.');
        for (const char *key = json_object_iter_key(parent->member); *key != '\0'; key++) {
            path_put(read, child, strchr(".[@", *key) != NULL ? TLO_JSON_OPAQUE : *key);
        }
        parent->member = json_object_iter_next(parent->value, parent->member);
    }
    parent->visited++;
}

static tlo_json_type type_of(const json_t *value) {
    static const tlo_json_type types[] = {
        [JSON_OBJECT] = TLO_JSON_OBJECT, [JSON_ARRAY] = TLO_JSON_ARRAY,
        [JSON_STRING] = TLO_JSON_STRING, [JSON_INTEGER] = TLO_JSON_NUMBER,
        [JSON_REAL] = TLO_JSON_NUMBER,   [JSON_TRUE] = TLO_JSON_BOOLEAN,
        [JSON_FALSE] = TLO_JSON_BOOLEAN, [JSON_NULL] = TLO_JSON_NULL,
    };
    return types[json_typeof(value)];
}

static void compare_path(reading *read, const open_value *open) {
    const char *field = tlo_json_field(&read->json);
    if (open->path_end > TILLONCE_FIELD_MAX + 1) {
        demand(read, strcmp(field, "\x7f") == 0, "a long path is not hidden");
        return;
    }
    read->path[open->path_end] = '\0';
    demand(read, strcmp(field, read->path + (read->path[0] == '.')) == 0, "the path differs");
}

static void compare_end(reading *read, const open_value *open) {
    const char *expected = read->text + open->from;
    size_t size = read->json.offset - open->from;
    demand(read, expected[size - 1] > ' ', "the value ends in white space");
    if (json_is_array(open->value) || json_is_object(open->value)) {
        size_t count = json_array_size(open->value) + json_object_size(open->value);
        char closer = json_is_array(open->value) ? ']' : '}';
        demand(read, open->visited == count, "a value was skipped");
        demand(read, expected[size - 1] == closer, "wrong end");
        expected = count == 0 && closer == ']' ? "[]" : "";
        size = strlen(expected);
    } else {
        json_t *alone = json_loadb(expected, size, LOAD_FLAGS, NULL);
        demand(read, json_equal(alone, open->value), "the offsets enclose something else");
        json_decref(alone);
    }
    if (json_is_string(open->value)) {
        expected = json_string_value(open->value);
        size = json_string_length(open->value);
    }
    const char *token = read->json.token;
    demand(read,
           size > TLO_JSON_TOKEN_MAX ? *token == TLO_JSON_OPAQUE
                                     : strlen(token) == size && memcmp(token, expected, size) == 0,
           "the token differs");
}

static void visit(void *context, const tlo_json *json, bool ended) {
    reading *read = context;
    digest(read, tlo_json_field(json), json->offset);
    digest(read, json->token, json->type);
    digest(read, "", ended);
    if (ended ? read->depth == 0 : read->depth > TILLONCE_JSON_DEPTH_MAX) {
        demand(read, false, "beginnings and ends do not pair");
        return;
    }
    open_value *open = &read->open[ended ? --read->depth : read->depth++];
    if (!ended) {
        *open = (open_value){.value = read->depth == 1 ? read->root : NULL, .from = json->offset};
        if (read->depth > 1) {
            descend(read, open - 1, open);
        }
        open->member = json_object_iter(open->value);
        if ((json->type == TLO_JSON_ARRAY || json->type == TLO_JSON_OBJECT) &&
            read->depth > read->deepest) {
            read->deepest = read->depth;
        }
    }
    if (read->root != NULL) {
        demand(read, open->value != NULL, "a value was made up");
        demand(read, open->value == NULL || json->type == type_of(open->value), "the type differs");
        compare_path(read, open);
        if (ended) {
            compare_end(read, open);
        }
    }
}

// Rewrites, at the same length, what the reader treats in its own way: it skips a byte-order mark,
// and does not decode an escape outside ASCII, so a lone surrogate passes.
static void level(char *text, size_t size) {
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0) {
        memset(text, ' ', 3);
    }
    for (size_t at = 0; at + 6 <= size; at++) {
        if (text[at] != '\\' || text[++at] != 'u') {
            continue;
        }
        char digits[5] = {0};
        memcpy(digits, text + at + 1, 4);
        if (strspn(digits, "0123456789abcdefABCDEF") == 4 &&
            strtoul(digits, NULL, 16) - 1 >= 0x7F) {
            memcpy(text + at + 1, (char[]){'0', '0', '7', 'f'}, 4);
        }
    }
}

oracle_result oracle_check(const char *text, size_t size, uint64_t seed) {
    char *levelled = calloc(size + 1, 1);
    if (levelled == NULL) {
        abort();
    }
    memcpy(levelled, text, size);
    level(levelled, size);
    reading whole = {.text = levelled};
    tlo_json_init(&whole.json);
    json_error_t error;
    bool valid = false;
    bool comparable = true;
    // jansson overlooks a NUL after a number.
    if (memchr(text, '\0', size) == NULL) {
        whole.root = json_loadb(levelled, size, LOAD_FLAGS | JSON_REJECT_DUPLICATES, NULL);
        json_t *lenient = json_loadb(levelled, size, LOAD_FLAGS, &error);
        valid = lenient != NULL;
        comparable = valid || json_error_code(&error) != json_error_numeric_overflow;
        json_decref(lenient);
    }
    tlo_json_feed(&whole.json, text, size, visit, &whole);
    bool well_formed = tlo_json_finish(&whole.json, visit, &whole);
    demand(&whole,
           !comparable || well_formed == (valid && whole.deepest <= TILLONCE_JSON_DEPTH_MAX),
           "the verdict differs");
    demand(&whole, !well_formed || whole.depth == 0, "a value never ended");

    reading pieces = {0};
    tlo_json_init(&pieces.json);
    for (size_t at = 0, piece = 0; at < size; at += piece) {
        piece = chance_below(&seed, 9) % (size - at + 1);
        tlo_json_feed(&pieces.json, text + at, piece, visit, &pieces);
    }
    demand(&whole,
           tlo_json_finish(&pieces.json, visit, &pieces) == well_formed &&
               pieces.digest == whole.digest,
           "the pieces matter");
    json_decref(whole.root);
    free(levelled);
    return (oracle_result){well_formed, whole.fault};
}
