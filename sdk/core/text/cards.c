// A body is read as names and runs of digits. One in ten long numbers passes the Luhn check, so
// digits count only where the name before them says "card", or they are spaced like a card's.
#include "cards.h"

#include "text.h"

#define CARD_NUMBER_NAMES                                                                          \
    "pan|card|cardno|cardnum|cardnumber|ccnumber|creditcard|creditcardnumber|"                     \
    "primaryaccountnumber|track|trackdata"
#define CARD_CODE_NAMES "cvc|cvv|cvn|cardcvc|cardcvv|cardcode|securitycode|cardsecuritycode"
// A bare "number" belongs to the last of these that was named.
#define CARD_SUBJECTS "card|creditcard|source|paymentmethod"
#define CARD_OTHER_SUBJECTS "order|invoice|receipt|items"

// A name's letters, or a run's digits. Either is cut short where it is too long to matter.
typedef struct card_word {
    char text[24];
    size_t size;
    size_t spaced; // the leading digits that come in fours, with a space after each
} card_word;

static void card_word_add(card_word *word, char letter) {
    if (word->size < sizeof word->text - 1) {
        word->text[word->size++] = letter;
    }
}

// "card_number" and "cvv2" are each one name. Returns where the name ends.
static size_t card_read_name(const char *body, size_t size, size_t at, card_word *name) {
    *name = (card_word){0};
    for (; at < size; at++) {
        if (tlo_is_letter((uint8_t)body[at])) {
            card_word_add(name, body[at]);
        } else if (!tlo_is_digit((uint8_t)body[at]) && body[at] != '_' && body[at] != '-') {
            break;
        }
    }
    return at;
}

// Dashes and spaces, which a form writes as '+', may divide the digits. Returns where they end.
static size_t card_read_digits(const char *body, size_t size, size_t at, card_word *digits) {
    *digits = (card_word){0};
    for (; at < size; at++) {
        bool is_space = body[at] == ' ' || body[at] == '+';
        if (tlo_is_digit((uint8_t)body[at])) {
            card_word_add(digits, body[at]);
        } else if (is_space && digits->size == digits->spaced + 4) {
            digits->spaced = digits->size;
        } else if (!is_space && body[at] != '-') {
            break;
        }
    }
    return at;
}

static bool card_passes_luhn(const card_word *digits) {
    unsigned sum = 0;
    for (size_t from_end = 0; from_end < digits->size; from_end++) {
        unsigned value = (unsigned)(digits->text[digits->size - 1 - from_end] - '0');
        if (from_end % 2 == 1) {
            value *= 2;
        }
        sum += value / 10 + value % 10;
    }
    return sum % 10 == 0;
}

static bool card_could_be_number(const card_word *digits) {
    return digits->size >= 13 && digits->size <= 19 && digits->text[0] >= '2' &&
           digits->text[0] <= '6' && card_passes_luhn(digits);
}

static bool card_is_data(const card_word *digits, const char *name, bool other_subject) {
    if (digits->size == 3 || digits->size == 4) {
        return tlo_one_of(CARD_CODE_NAMES, name);
    }
    return card_could_be_number(digits) &&
           (digits->spaced >= 12 || tlo_one_of(CARD_NUMBER_NAMES, name) ||
            (!other_subject && tlo_one_of("number", name)));
}

bool tlo_holds_card_data(const char *body, size_t size) {
    card_word name = {0};
    bool other_subject = false;
    for (size_t at = 0; at < size;) {
        if (tlo_is_letter((uint8_t)body[at])) {
            at = card_read_name(body, size, at, &name);
            other_subject = other_subject ? !tlo_one_of(CARD_SUBJECTS, name.text)
                                          : tlo_one_of(CARD_OTHER_SUBJECTS, name.text);
        } else if (tlo_is_digit((uint8_t)body[at])) {
            card_word digits;
            at = card_read_digits(body, size, at, &digits);
            if (card_is_data(&digits, name.text, other_subject)) {
                return true;
            }
            name = (card_word){0};
        } else {
            // A form's escapes, as in "card%5Bnumber%5D", only divide words.
            at += body[at] == '%' ? 3 : 1;
        }
    }
    return false;
}
