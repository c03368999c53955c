#include <string.h>

#include "../../sdk/core/text/header.h"
#include "unit.h"

static void a_name_is_a_token_of_limited_length(void **state) {
    (void)state;
    for (int byte = 1; byte <= UINT8_MAX; byte++) {
        const char name[] = {'a', (char)byte, 'b', '\0'};
        bool is_token = byte > ' ' && byte <= '~' && strchr("\"(),/:;<=>?@[\\]{}", byte) == NULL;
        assert_int_equal(tlo_is_header_name(name), is_token);
    }
    char name[TLO_HEADER_NAME_MAX + 2] = {0};
    assert_false(tlo_is_header_name(name));
    memset(name, 'a', TLO_HEADER_NAME_MAX);
    assert_true(tlo_is_header_name(name));
    name[TLO_HEADER_NAME_MAX] = 'a';
    assert_false(tlo_is_header_name(name));
    assert_false(tlo_is_header_name(NULL));
}

static void a_value_has_no_control_but_tabs(void **state) {
    (void)state;
    for (int byte = 1; byte <= UINT8_MAX; byte++) {
        const char value[] = {'a', (char)byte, 'b', '\0'};
        assert_int_equal(tlo_is_header_value(value), byte == '\t' || (byte >= ' ' && byte != 0x7F));
    }
    assert_true(tlo_is_header_value(""));
    assert_false(tlo_is_header_value(NULL));
}

static void names_are_compared_whole_and_in_any_case(void **state) {
    (void)state;
    const char *kept[] = {"host", "CONTENT-LENGTH", "Transfer-Encoding", "Expect", "Upgrade"};
    for (size_t i = 0; i < sizeof kept / sizeof kept[0]; i++) {
        assert_true(tlo_is_transport_header(kept[i]));
    }
    assert_false(tlo_is_transport_header("Hosts"));
    assert_false(tlo_is_transport_header("Content-Type"));
    assert_true(tlo_is_same_header("A|b", "a|B"));
    assert_false(tlo_is_same_header("a|b", "a"));
    assert_false(tlo_is_same_header("a", "ab"));
    assert_false(tlo_is_same_header(NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_name_is_a_token_of_limited_length),
        cmocka_unit_test(a_value_has_no_control_but_tabs),
        cmocka_unit_test(names_are_compared_whole_and_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
