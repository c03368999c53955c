// The key's place in a body, and placeholders in queries, checked against jansson and libcurl.
#include "rig.h"

#include <curl/curl.h>
#include <jansson.h>
#include <stdlib.h>
#include <tillonce/providers.h>

#define KEY "0b6f7c1e-52d4-4a3b-9d0e-7f1c2a9e8b44"
#define PATH "/v1/orders/7/pay?expand=all"
#define ROOM 2048

static tillonce_profile profile;
static const char *ref;
// What the last call made.
static char path[ROOM];
static char body[ROOM];

static void profile_with(const char *key_field) {
    profile = (tillonce_profile){.content_type = "application/json", .key_field = key_field};
    ref = "A104";
}

// The buffer is exactly as large as the draft is told, so that the sanitizer sees any overrun.
static bool rewrite(const char *operation_body, const char *query_path, const char *query_body,
                    size_t room) {
    char operation[ROOM];
    char query[ROOM];
    size_t size = (size_t)snprintf(operation, ROOM, "%s%c%s", PATH, 0, operation_body);
    size_t query_size =
        query_path ? (size_t)snprintf(query, ROOM, "%s%c%s", query_path, 0, query_body) : 0;
    char *memory = malloc(size + query_size + room);
    if (!memory) {
        abort();
    }
    memcpy(memory, operation, size);
    memcpy(memory + size, query, query_size);
    tillonce_draft draft = {
        .text = query_path ? memory + size : memory,
        .size = query_path ? query_size : size,
        .purpose = query_path ? TILLONCE_LOOKUP : TILLONCE_SEND,
        .key = KEY,
        .nonce = 0x1000000F,
        .ref = ref,
        .ref_size = strlen(ref),
        .operation = memory,
        .operation_size = size,
    };
    draft.capacity = draft.size + room;
    bool made = tillonce_profile_rewrite(&profile, &draft);
    if (made) {
        size_t path_size = (size_t)snprintf(path, ROOM, "%s", draft.text) + 1;
        snprintf(body, ROOM, "%.*s", (int)(draft.size - path_size), draft.text + path_size);
    }
    free(memory);
    return made;
}

static bool send_with(const char *operation_body) {
    return rewrite(operation_body, NULL, NULL, 500);
}

STORY(key_goes_first_in_its_object_and_nothing_else_changes) {
    const char *const cases[][3] = {
        {"k", "{}", "{\"k\":\"" KEY "\"}"},
        {"k", " {\r\n} ", " {\"k\":\"" KEY "\"\r\n} "},
        {"k", "\xEF\xBB\xBF{\"a\":1.50}", "\xEF\xBB\xBF{\"k\":\"" KEY "\",\"a\":1.50}"},
        {"k", "{\"a\":{\"k\":\"{key}{ref}\"}}", "{\"k\":\"" KEY "\",\"a\":{\"k\":\"{key}{ref}\"}}"},
        {"k", "{\"\":{}}", "{\"k\":\"" KEY "\",\"\":{}}"},
        {"a.k", "{\"a.k\":\"{\",\"a\":{}}", "{\"a.k\":\"{\",\"a\":{\"k\":\"" KEY "\"}}"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        profile_with(cases[i][0]);
        assert_true(send_with(cases[i][1]));
        assert_string_equal(body, cases[i][2]);
        assert_string_equal(path, PATH);
    }
}

STORY(body_with_no_single_place_for_the_key_is_refused) {
    const char *const cases[][2] = {
        {"k", ""},
        {"k", "[{}]"},
        {"k", "\"{}\""},
        {"k", "{}{}"},
        {"k", "{\"a\":1,}"},
        {"k", "{\"k\":null}"},
        {"k", "{\"K\":1}"},
        {"k", "{\"\\u006b\":1}"},
        {"a.k", "{}"},
        {"a.k", "{\"a\":[]}"},
        {"a.k", "{\"a\":{},\"a\":{}}"},
        {"a.k", "{\"a\":{\"k\":{}}}"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        profile_with(cases[i][0]);
        if (send_with(cases[i][1])) {
            fail_msg("%s was accepted", cases[i][1]);
        }
    }
}

STORY(damaged_body_is_refused_or_gains_only_the_key) {
    static const char sound[] = "{\"n\":[1,{\"k\":2}],\"a\":{\"s\":\"}\\\"{\"},\"t\":true}";
    static const char marks[] = "{}[]\",:\\ak1 ";
    unsigned accepted = 0;
    profile_with("a.k");
    for (unsigned round = 0; round < 20000; round++) {
        char given[sizeof sound];
        memcpy(given, sound, sizeof sound);
        for (unsigned changes = rig_random() % 3; changes > 0; changes--) {
            given[rig_random() % strlen(sound)] = marks[rig_random() % strlen(marks)];
        }
        json_t *wanted = json_loads(given, JSON_REJECT_DUPLICATES, NULL);
        if (send_with(given)) {
            json_t *made = json_loads(body, 0, NULL);
            json_t *parent = json_object_get(made, "a");
            assert_string_equal(json_string_value(json_object_get(parent, "k")), KEY);
            json_object_del(parent, "k");
            assert_true(!wanted || json_equal(made, wanted));
            json_decref(made);
            accepted++;
        } else {
            json_t *parent = json_object_get(wanted, "a");
            assert_true(!json_is_object(parent) || json_object_get(parent, "k"));
        }
        json_decref(wanted);
    }
    assert_in_range(accepted, 5000, 15000);
}

STORY(placeholders_quote_the_operation) {
    profile_with("h.k");
    assert_true(rewrite("{\"n\":-7,\"h\":{\"s\":\"a\\/\\\"{ref}\"}}",
                        "{path}{path:2}{path:9}/{body:n}/{body:.s}?n={nonce}",
                        "{\"s\":\"{body:h.s}\",\"n\":{body:n},\"p\":\"{path:1}\"}", 500));
    assert_string_equal(
        path, "/v1/orders/7/pay/v1/orders/v1/orders/7/pay/-7/a%2F%22%7Bref%7D?n=F0000001");
    assert_string_equal(body, "{\"s\":\"a\\/\\\"{ref}\",\"n\":-7,\"p\":\"/v1\"}");
}

STORY(any_reference_stays_text) {
    static const char *const pieces[] = {
        "\"", "\\", "/", "..", "%41",      "&a=", "{ref}", "{nonce}",
        "\n", "#",  "?", " ",  "\xC3\xA9", "+",   "\x7F",  "x"};
    for (unsigned round = 0; round < 2000; round++) {
        char text[TILLONCE_REF_MAX + 1];
        snprintf(text, sizeof text, "%s%s%s", pieces[rig_random() % COUNT(pieces)],
                 pieces[rig_random() % COUNT(pieces)], pieces[rig_random() % COUNT(pieces)]);
        profile_with(NULL);
        ref = text;
        assert_true(rewrite("", "/{ref}", "\"{ref}\"", 500));
        json_t *string = json_loads(body, JSON_DECODE_ANY, NULL);
        assert_string_equal(json_string_value(string), text);
        json_decref(string);
        char *decoded = curl_easy_unescape(NULL, path + 1, 0, NULL);
        assert_string_equal(decoded, text);
        curl_free(decoded);
        assert_true(path[1] != '.' && strpbrk(path + 1, "/?#&=+ \n\"{") == NULL);

        profile.content_type = "application/x-www-form-urlencoded";
        assert_true(rewrite("", "/{ref}", "{ref}", 500));
        assert_string_equal(body, path + 1);
    }
    ref = NULL;
}

STORY(operation_that_a_query_could_not_quote_is_refused) {
    const char *const bodies[] = {"{}",           "{\"a\":null}",      "{\"a\":{}}",
                                  "{\"a\":\"\"}", "{\"a\":1,\"a\":2}", "{\"a\":\"\\u00e9\"}"};
    profile_with(NULL);
    profile.poll_paths[TILLONCE_PAYMENT] = "/{body:a}/{id}";
    assert_true(send_with("{\"a\":\"b\"}"));
    for (size_t i = 0; i < COUNT(bodies); i++) {
        if (send_with(bodies[i])) {
            fail_msg("%s was accepted", bodies[i]);
        }
    }
    profile.lookup.path = "/{unknown}";
    assert_false(send_with("{\"a\":\"b\"}"));
}

STORY(draft_without_room_is_refused) {
    profile_with("k");
    ref = "a b c";
    for (size_t room = 0; room < 60; room++) {
        assert_int_equal(rewrite("{}", NULL, NULL, room), room >= strlen("\"k\":\"" KEY "\""));
        assert_int_equal(rewrite("{}", "/{ref}", "", room),
                         room >= strlen("a%20b%20c") - strlen("{ref}"));
    }
}
