// The scan for card data: what it finds, what it leaves alone, and how it masks.
#include <stdio.h>
#include <string.h>

#include "../../sdk/core/text/cards.h"
#include "unit.h"

#define VISA "4111111111111111"
#define COUNT(array) (sizeof(array) / sizeof *(array))

static const tlo_card_exemptions no_exemptions = {NULL, NULL};

static void expect_found(const char *text, bool expected) {
    if (tlo_find_card_data(tlo_text_of(text), no_exemptions, NULL) != expected) {
        fail_msg("%s is %s", text, expected ? "missed" : "taken for card data");
    }
}

static void expect_each(const char *before, const char *words, const char *after, bool expected) {
    for (tlo_text rest = tlo_text_of(words); rest.size != 0;) {
        tlo_text word = tlo_text_take_until(&rest, ' ');
        char text[128];
        snprintf(text, sizeof text, "%s%.*s%s", before, (int)word.size, word.bytes, after);
        expect_found(text, expected);
    }
}

static void each_brands_number_is_found_under_any_name(void **state) {
    (void)state;
    const char *numbers = VISA
        " 5555555555554444 2223003122003222 378282246310005 6011111111111117 3056930009020004"
        " 36227206271667 3566002020360505 6200000000000005 6205500000000000004 6759649826438453"
        " 2200000000000004 5019555544445555 4111-1111-1111-1111 3782-822463-10005";
    expect_each("{\"x\":\"", numbers, "\"}", true);
    expect_each("{\"a\":[{\"note\":\"paid with ", numbers, ", thanks\"}]}", true);
    expect_each("amount=5&x=", numbers, "&y=1", true);
    expect_each("<x>", numbers, "</x>", true);
    expect_each("", numbers, "", true);
}

static void spaces_and_escapes_hide_no_number(void **state) {
    (void)state;
    expect_found("{\"x\":\"4111 1111 1111 1111 12/29\"}", true);
    expect_found("{\"x\":\"line\\n" VISA "\"}", true);
    expect_found("{\"x\":\"\\u0034111111111111111\"}", true);
    expect_found("{\"x\":\"{\\\"pan\\\":\\\"" VISA "\\\"}\"}", true);
    expect_found("x=4111+1111+1111+1111", true);
    expect_found("x=4111%201111%201111%201111", true);
    expect_found("{\"a\":oops,\"x\":" VISA "}", true);
    expect_found("{\"order\":\"A1\",\"details\":{\"number\":" VISA "}}", true);
}

static void wrong_prefix_length_or_check_digit_is_no_card(void **state) {
    (void)state;
    expect_each("{\"card_number\":\"",
                "4111111111111112 1234567812345670 6035710000123455 356938035643809"
                " 41111111111111113 41111111111111111115",
                "\"}", false);
    expect_each("{\"x\":", "0." VISA " \"a" VISA "\" \"INV-" VISA "\" \"" VISA "f\"", "}", false);
}

static void number_that_may_be_a_barcode_counts_only_as_a_cards(void **state) {
    (void)state;
    expect_found("{\"x\":\"4222222222222\"}", false);
    expect_found("{\"card\":{\"number\":\"4222222222222\"}}", true);
}

static void label_excuses_its_own_number_and_no_other(void **state) {
    (void)state;
    expect_each("{\"",
                "id order_id orderNumber receipt_no barcode gtin sscc imei deviceSerial token"
                " gift_card giftCardNumber loyalty_card_no voucher_code tracking_number",
                "\":\"" VISA "\"}", false);
    expect_each("{\"", "cc pan prepaid debit_card_number order_note", "\":\"" VISA "\"}", true);
    expect_found("{\"note\":\"order " VISA "\"}", false);
    expect_found("{\"note\":\"order 17, " VISA "\"}", true);
    expect_found("{\"order_id\":\"7\",\"x\":\"" VISA "\"}", true);
    expect_found("order_id=7&x=" VISA, true);
}

static void track_data_is_found_even_in_an_id(void **state) {
    (void)state;
    expect_each("{\"token\":\"",
                "%B" VISA "^DOE/J^2912101? ;" VISA "=2912101? " VISA "D29121010000F", "\"}", true);
    expect_found("t=%25B" VISA "%5EDOE", true);
    expect_found("{\"gift_card\":\";" VISA "=2912101?\"}", false);
}

static void security_code_is_three_or_four_digits_under_its_name(void **state) {
    (void)state;
    const char *names = "cvc cvv2 CV2 cvn csc cardCode card_security_code verification_value";
    expect_each("{\"", names, "\":\"987\"}", true);
    expect_each("{\"card\":{\"", names, "\":9876}}", true);
    expect_each("card%5B", names, "%5D=987", true);
    expect_each("<", names, ">987</x>", true);
    expect_each("{\"", names, "\":\"pass\",\"amount\":987}", false);
    expect_each("{\"", "code last4 cvc_check amount_rcv bytes_recv gift_card_cvv", "\":987}",
                false);
}

static void find_names_the_field_and_never_the_value(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"{\"a\":1,\"tenders\":[{\"n\":\"" VISA "\"}],\"z\":2}", "tenders[].n"},
        {"{\"track2\":\";" VISA "=2912101?\"}", "track2"},
        {"a=1&card%5Bcvc%5D=987&z=2", "card[cvc]"},
        {"<Sale><Pan>" VISA "</Pan></Sale>", "Pan"},
        {"{\"a\":{\"" VISA "\":1}}", ""},
        {"{\"n" VISA "\":{\"cvc\":987}}", "n****************.cvc"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char field[TILLONCE_FIELD_MAX + 1];
        assert_true(tlo_find_card_data(tlo_text_of(cases[i][0]), no_exemptions, field));
        assert_string_equal(field, cases[i][1]);
    }
}

static void mask_keeps_the_size_and_all_else(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[\"" VISA "\",\"4111 1111 1111 1111\"]",
         "[\"************1111\",\"***************1111\"]"},
        {"{\"n\":" VISA ",\"cvc\":987,\"a\":987}",
         "{\"n\":\"**************\",\"cvc\":\"*\",\"a\":987}"},
        {"{\"t\":\";" VISA "=2912101?\",\"a\":1}",
         "{\"t\":\";*************************\",\"a\":1}"},
        {"n=" VISA "&id=" VISA, "n=************1111&id=" VISA},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        char text[96];
        snprintf(text, sizeof text, "%s", cases[i][0]);
        tlo_mask_card_data(text, (uint32_t)strlen(text), false, no_exemptions);
        assert_string_equal(text, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_brands_number_is_found_under_any_name),
        cmocka_unit_test(spaces_and_escapes_hide_no_number),
        cmocka_unit_test(wrong_prefix_length_or_check_digit_is_no_card),
        cmocka_unit_test(number_that_may_be_a_barcode_counts_only_as_a_cards),
        cmocka_unit_test(label_excuses_its_own_number_and_no_other),
        cmocka_unit_test(track_data_is_found_even_in_an_id),
        cmocka_unit_test(security_code_is_three_or_four_digits_under_its_name),
        cmocka_unit_test(find_names_the_field_and_never_the_value),
        cmocka_unit_test(mask_keeps_the_size_and_all_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
