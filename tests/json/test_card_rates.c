// How often the scan errs on generated requests of a shop. Prints the figures of the threat model.
#include <stdio.h>
#include <string.h>

#include "../../sdk/core/text/cards.h"
#include "unit.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define ROUNDS 2000U

typedef enum check_digit {
    NO_CHECK,
    LUHN,
    GS1
} check_digit;

typedef struct number_kind {
    const char *name;
    const char *pattern; // '#' is any digit
    check_digit check;   // follows the pattern
    const char *fields;  // the names that shops give it
} number_kind;

static const number_kind shop_numbers[] = {
    {"EAN-13", "############", GS1, "ean barcode gtin upc sku productCode"},
    {"GTIN-14", "#############", GS1, "gtin14 itemNumber case_barcode"},
    {"SSCC", "#################", GS1, "sscc tracking_no"},
    {"IMEI", "35############", LUHN, "imei imei2 device_id terminalSerial"},
    {"ICCID", "89################", LUHN, "iccid sim"},
    {"Date and time", "20270#1#1#3#2#", NO_CHECK, "timestamp receipt_no ticketNumber"},
    {"Microseconds", "17##############", NO_CHECK, "created ts"},
    {"Phone", "+4915#########", NO_CHECK, "phone mobile msisdn"},
    {"IBAN", "DE## #### #### #### #### ##", NO_CHECK, "iban"},
    {"UUID", "########-####-4###-8###-############", NO_CHECK, "uuid session"},
    {"Gift card, 6035", "6035###########", LUHN, "gift_card giftCardNumber voucher"},
    {"Any 16 digits with a check digit", "###############", LUHN,
     "gift_card_no loyaltyCard memberNumber coupon_code"},
    {"Any 16 digits", "################", NO_CHECK,
     "order_id orderNumber invoice_no merchantReference customerId transaction"},
    {"Any 19 digits", "###################", NO_CHECK, "id basket_id pspReference"},
};

static const number_kind cards[] = {
    {"Visa", "4##############", LUHN, NULL},
    {"Mastercard", "53#############", LUHN, NULL},
    {"Mastercard, series 2", "23#############", LUHN, NULL},
    {"American Express", "37############", LUHN, NULL},
    {"Discover", "6011###########", LUHN, NULL},
    {"JCB", "355############", LUHN, NULL},
    {"UnionPay", "62################", LUHN, NULL},
};

// What stands before a field's name, between that and its value, and after.
static const char *const requests[][3] = {
    {"{\"amount\":1250,\"currency\":\"EUR\",\"items\":[{\"name\":\"Frying pan\",\"qty\":2,\"",
     "\":\"", "\",\"price\":625}],\"card\":{\"last4\":\"4242\",\"cvc_check\":\"pass\"}}"},
    {"{\"source\":{\"token\":\"tok_1Nv0\"},\"metadata\":{\"till\":104,\"", "\":\"",
     "\"},\"tip\":200}"},
    {"amount=1250&currency=eur&payment_method=pm_card_visa&metadata%5B", "%5D=", "&confirm=true"},
    {"<Sale><Total>12.50</Total><", ">", "</Field></Sale>"},
};

static unsigned any_digit(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(state >> 33U) % 10;
}

static void number_make(const number_kind *kind, char *number) {
    size_t size = strlen(kind->pattern);
    unsigned sum = 0;
    for (size_t i = 0; i < size; i++) {
        number[i] = (char)(kind->pattern[i] == '#' ? '0' + (int)any_digit() : kind->pattern[i]);
        unsigned digit = (unsigned)(number[i] - '0');
        unsigned weighted = kind->check == GS1 ? 3 * digit : 2 * digit % 10 + digit / 5;
        sum += (size - i) % 2 == 1 ? weighted : digit;
    }
    number[size] = (char)(kind->check == NO_CHECK ? 0 : '0' + (10 - sum % 10) % 10);
    number[size + 1] = '\0';
}

static unsigned refusals_of(const number_kind *kind, const char *fields) {
    unsigned refused = 0;
    tlo_text rest = {"", 0};
    for (unsigned round = 0; round < ROUNDS; round++) {
        rest = rest.size != 0 ? rest : tlo_text_of(fields);
        tlo_text field = tlo_text_take_until(&rest, ' ');
        const char *const *around = requests[any_digit() % COUNT(requests)];
        char number[48];
        number_make(kind, number);
        char body[256];
        snprintf(body, sizeof body, "%s%.*s%s%s%s", around[0], (int)field.size, field.bytes,
                 around[1], number, around[2]);
        refused += tlo_find_card_data(tlo_text_of(body), (tlo_card_exemptions){NULL, NULL}, NULL);
    }
    return refused;
}

static void shops_number_is_never_refused_under_its_usual_names(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(shop_numbers); i++) {
        const number_kind *kind = &shop_numbers[i];
        unsigned named = refusals_of(kind, kind->fields);
        printf("%-34s of %u refused: %u under its names, %u under others\n", kind->name, ROUNDS,
               named, refusals_of(kind, "x data note description"));
        assert_int_equal(named, 0);
    }
}

static void card_is_always_refused_under_a_name_that_does_not_excuse_it(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(cards); i++) {
        assert_int_equal(refusals_of(&cards[i], "x data note pan account"), ROUNDS);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shops_number_is_never_refused_under_its_usual_names),
        cmocka_unit_test(card_is_always_refused_under_a_name_that_does_not_excuse_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
