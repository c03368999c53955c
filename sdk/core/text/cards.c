// Spots card data in a JSON, form or XML body. One in ten long numbers passes the Luhn check, so
// digits count only where the name before them says "card", or they are spaced like a card's.
#include <string.h>

#include "grammar.h"
#include "text.h"

// The names that matter, by meaning. One begins at each capital and runs to the next NUL, so
// "CreditCard" is both "creditcard" and "card".
#define ORDERS "Order\0Invoice\0Receipt\0Items\0"
#define SOURCES "Source\0Paymentmethod\0"
#define CARDS "CreditCard\0"
#define NUMBERS                                                                                    \
    "Pan\0Cardno\0Cardnum\0Ccnumber\0Primaryaccountnumber\0Track\0Trackdata\0CreditCardNumber\0"
#define CODES "CardCvc\0CardCvv\0Cvn\0Cardcode\0CardSecuritycode"

static const char names[] = "\0" ORDERS SOURCES CARDS NUMBERS CODES;

// A name is known by its place in `names`.
enum {
    UNKNOWN,
    FIRST_ORDER,
    FIRST_SOURCE = FIRST_ORDER + sizeof ORDERS - 1,
    FIRST_CARD = FIRST_SOURCE + sizeof SOURCES - 1,
    FIRST_NUMBER = FIRST_CARD + sizeof CARDS - 1,
    FIRST_CODE = FIRST_NUMBER + sizeof NUMBERS - 1,
    JUST_NUMBER = FIRST_CODE - sizeof "Number",
};

// A name's letters, or a run's digits. Either is cut short where it is too long to matter.
typedef struct word {
    char text[24];
    unsigned size;
    unsigned spaced; // the leading digits that come in fours, with a space after each
    // The Luhn sum if the number ends here, and if one more digit follows.
    unsigned luhn;
    unsigned luhn_shifted;
} word;

// This runs for every word of a body, so memchr does the skipping.
static unsigned name_find(const char *name) {
    unsigned place = UNKNOWN;
    const char *at;
    do {
        place++;
        at = memchr(names + place, *name & ~('a' - 'A'), sizeof names - place);
        if (at == NULL) {
            return UNKNOWN;
        }
        place = (unsigned)(at - names);
    } while (!tlo_one_of(at, name));
    return place;
}

// `state` is what the grammar made of the byte. A name gets Luhn sums too, which nobody reads.
static void word_add(word *read, unsigned byte, unsigned state) {
    if (state == TLO_RUN_SPACE && read->size == read->spaced + 4) {
        read->spaced = read->size;
    }
    if ((state == TLO_RUN_DIGIT || state == TLO_NAME_LETTER) &&
        read->size < sizeof read->text - 1) {
        read->text[read->size++] = (char)byte;
        unsigned digit = byte - '0';
        unsigned luhn = read->luhn_shifted + digit;
        read->luhn_shifted = read->luhn + digit * 2 + (digit > 4);
        read->luhn = luhn;
    }
}

static bool is_card_data(const word *run, unsigned name) {
    if (run->size == 3 || run->size == 4) {
        return name >= FIRST_CODE;
    }
    return run->size >= 13 && run->size <= 19 && run->text[0] >= '2' && run->text[0] <= '6' &&
           run->luhn % 10 == 0 && (run->spaced >= 12 || (name >= FIRST_CARD && name < FIRST_CODE));
}

bool tlo_holds_card_data(const char *body, size_t size) {
    unsigned name = UNKNOWN;
    unsigned subject = FIRST_SOURCE; // the last order, source or card that was named
    do {
        word read = {0};
        for (unsigned state = TLO_BEFORE_WORD; size != 0; size--) {
            state = tlo_grammar_follow(state, (uint8_t)*body);
            if (state == TLO_MALFORMED) {
                break; // the byte is no part of this word
            }
            word_add(&read, (uint8_t)*body++, state);
        }
        if (read.text[0] <= '9' && is_card_data(&read, name)) {
            return true;
        }
        name = name_find(read.text);
        if (name != UNKNOWN && name < FIRST_NUMBER) {
            subject = name;
        } else if (name == JUST_NUMBER && subject < FIRST_SOURCE) {
            name = UNKNOWN; // an order's number
        }
    } while (size != 0);
    return false;
}
