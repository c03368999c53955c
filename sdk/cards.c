// Spots card data in a JSON, form or XML body. One in ten long numbers passes the Luhn check, so
// digits count only where the name before them says "card", or they are spaced like a card's.
#include "text.h"

typedef struct digits {
    unsigned count;
    unsigned spaces;
    // The Luhn sum if the number ends here, and if one more digit follows.
    unsigned luhn;
    unsigned luhn_shifted;
} digits;

static size_t read_digits(const char *body, size_t size, size_t at, digits *run) {
    for (; at < size; at++) {
        unsigned digit = (unsigned)(uint8_t)body[at] - '0';
        if (digit < 10) {
            unsigned luhn = run->luhn_shifted + digit;
            run->luhn_shifted = run->luhn + digit * 2 - (digit > 4 ? 9 : 0);
            run->luhn = luhn;
            run->count++;
        } else if (body[at] == ' ' || body[at] == '+') {
            run->spaces += run->count == 4 * (run->spaces + 1);
        } else if (body[at] != '-') {
            break;
        }
    }
    return at;
}

bool tlo_holds_card_data(const char *body, size_t size) {
    char name[24] = "";
    size_t name_size = 0;
    bool in_name = false;
    bool in_order = false;
    for (size_t at = 0; at < size; at++) {
        unsigned byte = (uint8_t)body[at];
        if (tlo_is_letter(byte)) {
            name_size = in_name ? name_size : 0;
            name_size -= name_size == sizeof name - 1;
            name[name_size++] = (char)byte;
            name[name_size] = '\0';
            in_name = true;
        } else if (in_name) {
            // "card_number" and "cvv2" are each one name.
            in_name = byte == '_' || byte == '-' || tlo_is_digit(byte);
            if (!in_name && tlo_one_of("order|invoice|receipt|items", name)) {
                in_order = true;
            } else if (!in_name && tlo_one_of("card|creditcard|source|paymentmethod", name)) {
                in_order = false;
            }
        } else if (tlo_is_digit(byte)) {
            digits run = {0};
            at = read_digits(body, size, at, &run) - 1;
            if (run.count - 3 < 2 &&
                tlo_one_of("cvc|cvv|cvn|cardcvc|cardcvv|cardcode|securitycode|cardsecuritycode",
                           name)) {
                return true;
            }
            if (run.count - 13 < 7 && run.luhn % 10 == 0 && byte - '2' < 5 &&
                (run.spaces >= 3 || (!in_order && tlo_one_of("number", name)) ||
                 tlo_one_of(
                     "pan|card|cardno|cardnum|cardnumber|ccnumber|creditcard|creditcardnumber|"
                     "primaryaccountnumber|track|trackdata",
                     name))) {
                return true;
            }
            name[0] = '\0';
        }
        // A form's escapes, as in "card%5Bnumber%5D", only divide names.
        at += byte == '%' ? 2 : 0;
    }
    return false;
}
