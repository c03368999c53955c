// Tries each name that the card check knows by itself.
#include <stdio.h>
#include <string.h>

#include "../../sdk/core/text/cards.h"
#include "unit.h"

#define NUMBER "=4111111111111111"
#define CODE "=123"

static void expect_each(const char *before, const char *names, const char *after, bool refused) {
    while (*names != '\0') {
        size_t size = strcspn(names, " ");
        char body[96];
        snprintf(body, sizeof body, "%s%.*s%s", before, (int)size, names, after);
        if (tlo_holds_card_data(body, strlen(body)) != refused) {
            fail_msg("%s is %s", body, refused ? "accepted" : "refused");
        }
        names += size + (names[size] == ' ');
    }
}

static void each_name_marks_its_own_kind_of_digits(void **state) {
    (void)state;
    const char *numbers =
        "pan card cardno cardnum cardnumber ccnumber creditcard number "
        "creditcardnumber primaryaccountnumber track trackdata";
    const char *codes = "cvc cvv cvn cardcvc cardcvv cardcode securitycode cardsecuritycode";
    expect_each("", numbers, NUMBER, true);
    expect_each("", numbers, CODE, false);
    expect_each("", codes, CODE, true);
    expect_each("", codes, NUMBER, false);
}

static void other_names_and_parts_of_names_mark_nothing(void **state) {
    (void)state;
    const char *names = "credit code no num data accountnumber giftcard cards order paymentmethod";
    expect_each("", names, NUMBER, false);
    expect_each("", names, CODE, false);
}

static void a_bare_number_is_an_orders_until_a_card_is_named(void **state) {
    (void)state;
    expect_each("", "order invoice receipt items", ".number" NUMBER, false);
    expect_each("order.", "card creditcard source paymentmethod", ".number" NUMBER, true);
    expect_each("order.", "total pan cvc", ".number" NUMBER, false);
    expect_each("order.", "cardnumber creditcardnumber", NUMBER, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_name_marks_its_own_kind_of_digits),
        cmocka_unit_test(other_names_and_parts_of_names_mark_nothing),
        cmocka_unit_test(a_bare_number_is_an_orders_until_a_card_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
