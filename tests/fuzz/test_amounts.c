// The fuzzer of amounts on seeded inputs, and the exponents of currencies.
#include "chance.h"
#include "input.h"
#include "unit.h"

#include <string.h>
#include <tillonce/types.h>

#define INPUTS 30000
#define INPUT_BYTES 96

static void seeded_inputs_agree_with_exact_arithmetic(void **state) {
    (void)state;
    uint64_t chance = 1;
    for (int i = 0; i < INPUTS; i++) {
        uint8_t data[INPUT_BYTES];
        for (size_t at = 0; at < sizeof data; at++) {
            data[at] = (uint8_t)chance_next(&chance);
        }
        assert_int_equal(LLVMFuzzerTestOneInput(data, sizeof data), 0);
    }
}

// As java.util.Currency of OpenJDK 17.0.15 gives them, for the codes in use. It lacks UYW.
static uint32_t exponent_of(const char *code) {
    if (strstr("BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF", code)) {
        return 0;
    }
    if (strstr("BHD IQD JOD KWD LYD OMR TND", code)) {
        return 3;
    }
    return strstr("CLF UYW", code) ? 4 : 2;
}

static void every_code_has_its_exponent(void **state) {
    (void)state;
    for (int i = 0; i < 26 * 26 * 26; i++) {
        char code[] = {(char)('A' + i / 26 / 26), (char)('A' + i / 26 % 26), (char)('A' + i % 26),
                       0};
        assert_int_equal(tillonce_currency_exponent(code), exponent_of(code));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeded_inputs_agree_with_exact_arithmetic),
        cmocka_unit_test(every_code_has_its_exponent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
