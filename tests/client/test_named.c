// The calls of bindings.h against the structs themselves. test_bindings.py uses them from outside.
#include "rig.h"

#include <tillonce/bindings.h>
#include <tillonce/salvage.h>
#include <tillonce/self_test.h>

static void a_config_owns_its_texts_and_keeps_its_other_defaults(void **state) {
    tillonce_config *config = tillonce_config_new();
    char token[] = "first";
    assert_ok(tillonce_config_set_text(config, "token", token, NULL));
    token[0] = 'F';
    assert_string_equal(config->token, "first");
    assert_ok(tillonce_config_set_text(config, "token", "second", NULL));
    assert_string_equal(config->token, "second");
    assert_ok(tillonce_config_set_text(config, "http.proxy", "", NULL));
    assert_string_equal(config->http.proxy, "");
    assert_ok(tillonce_config_set_text(config, "http.proxy", NULL, NULL));
    assert_null(config->http.proxy);

    assert_ok(tillonce_config_add_header(config, "A: 1", NULL));
    assert_ok(tillonce_config_add_header(config, "B: 2", NULL));
    assert_refused(tillonce_config_add_header(config, NULL, NULL), TILLONCE_ERR_CONFIG, "missing");
    assert_string_equal(config->headers[0], "A: 1");
    assert_string_equal(config->headers[1], "B: 2");
    assert_null(config->headers[2]);

    assert_ok(tillonce_config_set_number(config, "settings.quiet_ms", UINT32_MAX, NULL));
    assert_int_equal(config->settings.quiet_ms, UINT32_MAX);
    assert_ok(tillonce_config_set_number(config, "read_only", 1, NULL));
    assert_true(config->create && config->read_only && !config->start_paused);
    assert_ok(tillonce_config_set_pointer(config, "context", token, NULL));
    assert_ptr_equal(config->context, token);
    assert_ok(tillonce_config_set_function(config, "log", (tillonce_function *)rig_log, NULL));
    assert_true(config->log == rig_log);
    assert_ptr_equal(config->profile, &tillonce_profile_generic);
    tillonce_config_free(config);
    tillonce_config_free(NULL);
}

static void a_wrong_name_type_or_range_is_refused_and_changes_nothing(void **state) {
    static const struct {
        const char *name;
        int64_t value;
        const char *words;
    } cases[] = {
        {NULL, 1, "name is missing"},
        {"quiet_ms", 1, "no number named `quiet_ms`"},
        {"url", 1, "`url` is a text, not a number"},
        {"create", 2, "`create` must be 0 to 1, not 2"},
        {"max_requests", -1, "must be 0 to 4294967295, not -1"},
        {"max_requests", INT64_C(1) << 32, "not 4294967296"},
    };
    tillonce_config *config = tillonce_config_new();
    unsigned char before[sizeof *config];
    memcpy(before, config, sizeof before);
    for (size_t i = 0; i < COUNT(cases); i++) {
        char *why;
        assert_int_equal(tillonce_config_set_number(config, cases[i].name, cases[i].value, &why),
                         TILLONCE_ERR_CONFIG);
        assert_non_null(strstr(why, cases[i].words));
        tillonce_free(why);
    }
    assert_refused(tillonce_config_set_pointer(config, "token", "not a copy", NULL),
                   TILLONCE_ERR_CONFIG, "not a pointer");
    assert_memory_equal(before, config, sizeof before);
    tillonce_config_free(config);
}

static void an_operations_body_and_its_size_change_together(void **state) {
    tillonce_operation *operation = tillonce_operation_new();
    assert_ok(tillonce_operation_set_body(operation, "a\0b", 3, NULL));
    assert_int_equal(operation->body_size, 3);
    assert_memory_equal(operation->body, "a\0b", 3);
    assert_refused(tillonce_operation_set_number(operation, "body_size", 9, NULL),
                   TILLONCE_ERR_CONFIG, "body_size");
    assert_refused(tillonce_operation_set_body(operation, NULL, 1, NULL), TILLONCE_ERR_CONFIG,
                   "missing");
    assert_ok(tillonce_operation_set_body(operation, "unread", 0, NULL));
    assert_null(operation->body);
    assert_ok(tillonce_operation_set_body(operation, "{}", 2, NULL));

    assert_ok(tillonce_operation_set_text(operation, "ref", "sale", NULL));
    assert_ok(tillonce_operation_set_number(operation, "amount", INT64_MAX, NULL));
    assert_ok(tillonce_operation_set_number(operation, "kind", TILLONCE_REFUND, NULL));
    assert_true(operation->amount == INT64_MAX && operation->kind == TILLONCE_REFUND);
    tillonce_operation_free(operation);
    tillonce_operation_free(NULL);
}

static void the_exported_forms_agree_with_the_headers(void **state) {
    for (tillonce_state each = TILLONCE_QUEUED; each <= TILLONCE_REVIEW; each++) {
        assert_int_equal(tillonce_state_is_over(each), tillonce_is_over(each));
    }
    assert_int_equal(tillonce_core_memory(8, 2, 1024, 256, 40),
                     TILLONCE_CORE_MEMORY(8, 2, 1024, 256, 40));
    assert_int_equal(tillonce_salvage_memory(5000, 1024, 7),
                     TILLONCE_SALVAGE_MEMORY(5000, 1024, 7));
    assert_int_equal(tillonce_self_test_scratch(8), TILLONCE_SELF_TEST_SCRATCH(8));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        RIG_TEST(a_config_owns_its_texts_and_keeps_its_other_defaults),
        RIG_TEST(a_wrong_name_type_or_range_is_refused_and_changes_nothing),
        RIG_TEST(an_operations_body_and_its_size_change_together),
        RIG_TEST(the_exported_forms_agree_with_the_headers),
    };
    return RIG_RUN(tests);
}
