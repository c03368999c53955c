#include <string.h>

#include "../../sdk/core/text/uuid.h"
#include "unit.h"

#define KEY "00ff10a9-8b7c-4d6e-bf50-0123456789ab"

static void a_key_is_read_and_written_back_the_same(void **state) {
    (void)state;
    const uint8_t expected[TLO_KEY_BYTES] = {0x00, 0xFF, 0x10, 0xA9, 0x8B, 0x7C, 0x4D, 0x6E,
                                             0xBF, 0x50, 0x01, 0x23, 0x45, 0x67, 0x89, 0xAB};
    uint8_t key[TLO_KEY_BYTES];
    assert_true(tlo_parse_key(KEY, key));
    assert_memory_equal(key, expected, sizeof key);
    char text[TILLONCE_KEY_LENGTH + 1];
    tlo_format_key(key, text);
    assert_string_equal(text, KEY);
}

static const char *allowed_at(size_t place) {
    if (KEY[place] == '-') {
        return "-";
    }
    return place == 14 ? "4" : place == 19 ? "89ab" : "0123456789abcdef";
}

static void only_a_version_4_uuid_in_lower_case_is_a_key(void **state) {
    (void)state;
    uint8_t key[TLO_KEY_BYTES];
    for (size_t place = 0; place < TILLONCE_KEY_LENGTH; place++) {
        for (int byte = 0; byte <= UINT8_MAX; byte++) {
            char text[] = KEY;
            text[place] = (char)byte;
            bool allowed = byte != 0 && strchr(allowed_at(place), byte) != NULL;
            assert_int_equal(tlo_parse_key(text, key), allowed);
        }
    }
    assert_false(tlo_parse_key(KEY "0", key));
    assert_false(tlo_parse_key(NULL, key));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_is_read_and_written_back_the_same),
        cmocka_unit_test(only_a_version_4_uuid_in_lower_case_is_a_key),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
