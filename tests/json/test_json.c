// The JSON reader's rules one by one, then seeded documents and their mutants beside jansson.
#include <stdio.h>
#include <string.h>

#include "../../sdk/core/text/json.h"
#include "chance.h"
#include "oracle.h"
#include "unit.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define TEXT_MAX 32768
#define OPAQUE "\x7f"
#define BOM "\xEF\xBB\xBF"

static char text[TEXT_MAX];
static char seen[TEXT_MAX];

static void add(const char *piece, size_t times) {
    for (size_t size = strlen(text); times > 0; times--, size += strlen(piece)) {
        assert_true((size_t)snprintf(text + size, TEXT_MAX - size, "%s", piece) < TEXT_MAX - size);
    }
}

static const char *repeated(const char *before, const char *piece, size_t times,
                            const char *after) {
    text[0] = '\0';
    add(before, 1);
    add(piece, times);
    add(after, 1);
    return text;
}

static bool accepts_bytes(const char *document, size_t size) {
    oracle_result result = oracle_check(document, size, size);
    if (result.fault != NULL) {
        fail_msg("%s: %.*s", result.fault, (int)size, document);
    }
    return result.well_formed;
}

static bool accepts(const char *document) {
    return accepts_bytes(document, strlen(document));
}

static void expect_verdicts(const char *const *documents, size_t count, bool expected) {
    for (size_t i = 0; i < count; i++) {
        if (accepts(documents[i]) != expected) {
            fail_msg("%s is %s", documents[i], expected ? "refused" : "accepted");
        }
    }
}

static void note_value(void *context, const tlo_json *json, bool ended) {
    (void)context;
    size_t size = strlen(seen);
    if (ended && json->token[0] != '\0') {
        snprintf(seen + size, TEXT_MAX - size, "%s=%s;", tlo_json_field(json), json->token);
    }
}

// "path=token;" for each value that has a token.
static const char *values_of(const char *document) {
    tlo_json json;
    tlo_json_init(&json);
    seen[0] = '\0';
    tlo_json_feed(&json, document, strlen(document), note_value, NULL);
    assert_true(tlo_json_finish(&json, note_value, NULL));
    assert_true(accepts(document));
    return seen;
}

static void the_grammar_is_accepted(void **state) {
    (void)state;
    static const char *const documents[] = {
        "0",     "-0",     "-12.50",  "1e9",
        "1E+09", "0.0e-0", "0e1",     "true",
        "null",  "false",  "\"\"",    "\"\x7f\"",
        "[]",    "{}",     "[[],{}]", " \t\r\n{ \"a\" : [ 1 , 2 ] , \"\" : { } } \r\n"};
    expect_verdicts(documents, COUNT(documents), true);
    assert_string_equal(values_of("1e99999"), "=1e99999;");
}

static void nothing_else_is(void **state) {
    (void)state;
    static const char *const numbers[] = {"01",  "-",    "+1",  ".5",    "1.",  "1.e2",     "1e",
                                          "1e+", "0x10", "--1", "1.2.3", "NaN", "-Infinity"};
    static const char *const words[] = {"",     " ",   "tru", "truee", "True",
                                        "tRUE", "nil", "'a'", "\v1",   "\f1"};
    static const char *const strings[] = {"\"a",         "\"\t\"",     "\"\n\"",      "\"\\x41\"",
                                          "\"\\U0041\"", "\"\\u004\"", "\"\\u00g1\"", "\"\\\""};
    static const char *const structures[] = {
        "[1,]",    "[,1]",     "[1 2]",      "[1}",       "[",     "]",     "{,}",
        "{\"a\"}", "{\"a\":}", "{\"a\":1,}", "{\"a\":1]", "{a:1}", "{1:1}", "{\"a\"=1}",
        "{}{}",    "{},",      "{}x",        "{}//",      "/**/1", "<html>"};
    expect_verdicts(numbers, COUNT(numbers), false);
    expect_verdicts(words, COUNT(words), false);
    expect_verdicts(strings, COUNT(strings), false);
    expect_verdicts(structures, COUNT(structures), false);
    assert_false(accepts_bytes("1\0", 2));
    assert_false(accepts_bytes("\"\0\"", 3));
    assert_false(accepts_bytes("\"\\\0\"", 4));
}

static void half_a_document_is_refused_wherever_it_is_cut(void **state) {
    (void)state;
    const char *document = BOM "{\"a\":[-1.5e3,true,\"\\u00e9\xC3\xA9\"],\"b\":{}}";
    assert_true(accepts(document));
    for (size_t size = 0; size < strlen(document); size++) {
        assert_false(accepts_bytes(document, size));
    }
}

static void a_byte_order_mark_is_skipped_once_and_only_first(void **state) {
    (void)state;
    static const char *const documents[] = {BOM,     BOM BOM "1",  " " BOM "1",      "[" BOM "1]",
                                            "1" BOM, "\xEF\xBB{}", "\xEF\xBF\xBF{}", "\xFF\xFE{}"};
    expect_verdicts(documents, COUNT(documents), false);
    assert_string_equal(values_of(BOM "\r\n{\"a\":1}"), "a=1;");
}

static void utf8_is_checked_at_the_edges_of_each_range(void **state) {
    (void)state;
    static const char *const good[] = {"\xC2\x80",        "\xDF\xBF",     "\xE0\xA0\x80",
                                       "\xED\x9F\xBF",    "\xEE\x80\x80", "\xF0\x90\x80\x80",
                                       "\xF4\x8F\xBF\xBF"};
    static const char *const bad[] = {"\x80",
                                      "\xC1\xBF",
                                      "\xC2",
                                      "\xC2\xC0",
                                      "\xC2\\n",
                                      "\xE0\x9F\xBF",
                                      "\xED\xA0\x80",
                                      "\xE1\x80",
                                      "\xF0\x8F\xBF\xBF",
                                      "\xF4\x90\x80\x80",
                                      "\xF5\x80\x80\x80"};
    for (size_t i = 0; i < COUNT(good); i++) {
        assert_true(accepts(repeated("\"", good[i], 1, "\"")));
        assert_true(accepts(repeated("{\"", good[i], 1, "\":1}")));
    }
    for (size_t i = 0; i < COUNT(bad); i++) {
        assert_false(accepts(repeated("\"", bad[i], 1, "\"")));
        assert_false(accepts(repeated("{\"", bad[i], 1, "\":1}")));
    }
}

static void values_are_named_by_their_paths(void **state) {
    (void)state;
    assert_string_equal(values_of("{\"a\":{\"b\":1,\"c\":[{\"d\":\"x\"},[null],[]]},\"e\":true}"),
                        "a.b=1;a.c[].d=x;a.c[][]=null;a.c[]=[];e=true;");
    assert_string_equal(values_of("[{\"a\":1,\"a\":2}]"), "[].a=1;[].a=2;");
}

static void escapes_are_decoded_within_ascii(void **state) {
    (void)state;
    assert_string_equal(values_of("{\"\\u0069d\":\"\\\"\\\\\\/\\b\\f\\n\\r\\t\\u004A\\u004b\"}"),
                        "id=\"\\/\b\f\n\r\tJK;");
    assert_string_equal(values_of("\"paid\\u0000\\u0170\\ud800\""),
                        "=paid" OPAQUE OPAQUE OPAQUE ";");
}

static void a_key_cannot_pose_as_a_path_or_a_header(void **state) {
    (void)state;
    assert_string_equal(values_of("{\"x.y\":1,\"x[]\":2,\"@x\":3,\"x\\u002ey\":4}"),
                        "x" OPAQUE "y=1;x" OPAQUE "]=2;" OPAQUE "x=3;x" OPAQUE "y=4;");
}

static void depth_has_a_limit(void **state) {
    (void)state;
    for (size_t depth = TILLONCE_JSON_DEPTH_MAX; depth <= TILLONCE_JSON_DEPTH_MAX + 1; depth++) {
        repeated("", "[", depth, "");
        add("]", depth);
        assert_int_equal(accepts(text), depth == TILLONCE_JSON_DEPTH_MAX);
        repeated(depth % 2 != 0 ? "[" : "", "{\"a\":[", depth / 2, "1");
        add("]}", depth / 2);
        add("]", depth % 2);
        assert_int_equal(accepts(text), depth == TILLONCE_JSON_DEPTH_MAX);
    }
    assert_false(accepts(repeated("", "[", 1000, "")));
}

static void a_path_that_is_too_long_hides_only_what_is_under_it(void **state) {
    (void)state;
    values_of(repeated("{\"", "k", TILLONCE_FIELD_MAX, "\":1,\"id\":2}"));
    assert_string_equal(seen, repeated("", "k", TILLONCE_FIELD_MAX, "=1;id=2;"));
    values_of(repeated("{\"", "k", TILLONCE_FIELD_MAX + 1, "\":{\"id\":1,\"a\":[3]},\"id\":2}"));
    assert_string_equal(seen, OPAQUE "=1;" OPAQUE "=3;id=2;");
    values_of(repeated("{\"", "k", TILLONCE_FIELD_MAX - 1, "\":[1,3],\"id\":2}"));
    assert_string_equal(seen, OPAQUE "=1;" OPAQUE "=3;id=2;");
}

static void a_token_that_is_too_long_cannot_pass_for_its_start(void **state) {
    (void)state;
    values_of(repeated("\"", "t", TLO_JSON_TOKEN_MAX, "\""));
    assert_string_equal(seen, repeated("=", "t", TLO_JSON_TOKEN_MAX, ";"));
    values_of(repeated("[\"", "t", TLO_JSON_TOKEN_MAX + 1, "\",\"next\"]"));
    assert_string_equal(seen, repeated("[]=" OPAQUE, "t", TLO_JSON_TOKEN_MAX - 1, ";[]=next;"));
    assert_int_equal(values_of(repeated("", "9", 300, ""))[1], TLO_JSON_OPAQUE);
    assert_false(accepts(repeated("", "true", 100, "")));
}

// The document passes through every state of the reader.
static void any_byte_at_any_place_reads_as_jansson_reads_it(void **state) {
    (void)state;
    repeated(BOM "{\"a\\n\\u00aF\":[-0.12e+34,10.5E1,0e1,true,false,null,[],{}] ,\"\":\"",
             "\xC2\x80\xE0\xA0\x80\xED\x80\x80\xF0\x90\x80\x80\xF4\x80\x80\x80\xF1\x80\x80\x80", 1,
             "\"} ");
    assert_true(accepts(text));
    size_t size = strlen(text);
    for (size_t at = 0; at < size; at++) {
        char original = text[at];
        for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
            text[at] = (char)byte;
            accepts_bytes(text, size);
        }
        text[at] = original;
    }
}

static void add_random_string(uint64_t *seed, size_t serial) {
    static const char *const letters[] = {"a",
                                          ".",
                                          "[",
                                          "@",
                                          " ",
                                          "\\n",
                                          "\\\\",
                                          "\\u0041",
                                          "\\u00e9",
                                          "\xD8\xB1",
                                          "\xF0\x9F\x92\xB3"};
    char start[24];
    snprintf(start, sizeof start, "\"%zu", serial);
    add(start, 1);
    for (uint32_t left = chance_below(seed, chance_one_in(seed, 6) ? 90 : 4); left > 0; left--) {
        add(letters[chance_below(seed, COUNT(letters))], 1);
    }
    add("\"", 1);
}

// Keys are numbered, since jansson would drop the first of two that are equal.
static void make_random_document(uint64_t *seed) {
    static const char *const scalars[] = {"0",     "-1.5", "2E+3", "true",
                                          "false", "null", "[]",   "{ }"};
    char closers[32][2] = {{0}};
    size_t depth = 0;
    text[0] = '\0';
    for (size_t serial = 0; serial == 0 || depth > 0; serial++) {
        add("\r\n\t ", chance_one_in(seed, 4));
        if (depth > 0 && closers[depth - 1][0] == '}') {
            add_random_string(seed, serial);
            add(":", 1);
        }
        if (serial < COUNT(closers) && chance_below(seed, 5) < (serial == 0 ? 4U : 2U)) {
            bool is_object = chance_one_in(seed, 2);
            add(is_object ? "{" : "[", 1);
            closers[depth++][0] = is_object ? '}' : ']';
            continue;
        }
        if (chance_one_in(seed, 2)) {
            add_random_string(seed, serial);
        } else {
            add(scalars[chance_below(seed, COUNT(scalars))], 1);
        }
        while (depth > 0 && (serial >= COUNT(closers) || chance_one_in(seed, 2))) {
            add(closers[--depth], 1);
        }
        add(",", depth > 0);
    }
}

static void random_documents_and_their_mutants_read_as_jansson_reads_them(void **state) {
    (void)state;
    static const char marks[] = "{}[]\",:\\u0-e. \x80\xC3";
    uint64_t seed = 1;
    unsigned verdicts[2] = {0};
    for (unsigned round = 0; round < 1000; round++) {
        make_random_document(&seed);
        assert_true(accepts(text));
        size_t size = strlen(text);
        for (unsigned mutant = 0; mutant < 4; mutant++) {
            uint32_t at = chance_below(&seed, (uint32_t)size);
            char original = text[at];
            text[at] = marks[chance_below(&seed, sizeof marks)];
            verdicts[accepts_bytes(text, size)]++;
            text[at] = original;
        }
    }
    assert_in_range(verdicts[true], 400, 3600);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_grammar_is_accepted),
        cmocka_unit_test(nothing_else_is),
        cmocka_unit_test(half_a_document_is_refused_wherever_it_is_cut),
        cmocka_unit_test(a_byte_order_mark_is_skipped_once_and_only_first),
        cmocka_unit_test(utf8_is_checked_at_the_edges_of_each_range),
        cmocka_unit_test(values_are_named_by_their_paths),
        cmocka_unit_test(escapes_are_decoded_within_ascii),
        cmocka_unit_test(a_key_cannot_pose_as_a_path_or_a_header),
        cmocka_unit_test(depth_has_a_limit),
        cmocka_unit_test(a_path_that_is_too_long_hides_only_what_is_under_it),
        cmocka_unit_test(a_token_that_is_too_long_cannot_pass_for_its_start),
        cmocka_unit_test(any_byte_at_any_place_reads_as_jansson_reads_it),
        cmocka_unit_test(random_documents_and_their_mutants_read_as_jansson_reads_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
