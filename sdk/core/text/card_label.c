#include "card_label.h"

#include "text.h"

#define LABEL_CODES                                                                                \
    "cvc|cvv|cvn|cvd|csc|cav2|cv2|cardcid|securitycode|cardcode|verificationvalue|"                \
    "cardverificationcode|cardverificationnumber|cardverification"
#define LABEL_CARDS "card|pan|cc|primaryaccount|track|trackdata|visa|maestro|amex|paid"
#define LABEL_GIFTS "gift|loyalty|voucher|coupon|member|membership|reward|bonus|programme|program"
#define LABEL_OTHERS                                                                               \
    "id|ref|reference|token|key|nonce|order|invoice|receipt|ticket|transaction|tracking|"          \
    "item|product|bar|ean|gtin|upc|sscc|sku|imei|device|serial|phone|iban|time|timestamp"
// These say nothing, so the word before them does.
#define LABEL_FILLERS "number|num|no|nr|code|value|s|2"

void tlo_label_add(tlo_label *label, uint32_t character) {
    bool is_foreign = character > '~';
    bool ends_cv2 = character == '2' && label->size != 0 && label->letters[label->size - 1] == 'v';
    if (!is_foreign && !ends_cv2 && !tlo_is_letter(character)) {
        return;
    }
    if (label->size == sizeof label->letters) {
        memmove(label->letters, label->letters + 1, --label->size);
    }
    label->letters[label->size++] = (char)(is_foreign ? '?' : tlo_to_lower(character));
}

// If the letters end with a word of the list, takes that off them.
static bool label_take_ending(tlo_text *letters, const char *list) {
    for (tlo_text words = tlo_text_of(list); words.size != 0;) {
        tlo_text word = tlo_text_take_until(&words, '|');
        if (word.size <= letters->size &&
            memcmp(letters->bytes + letters->size - word.size, word.bytes, word.size) == 0) {
            letters->size -= word.size;
            return true;
        }
    }
    return false;
}

static tlo_subject label_unless_of_gift(tlo_text before, tlo_subject subject) {
    label_take_ending(&before, "card");
    return label_take_ending(&before, LABEL_GIFTS) ? TLO_SUBJECT_GIFT_CARD : subject;
}

tlo_subject tlo_label_subject(const tlo_label *label) {
    tlo_text letters = {label->letters, label->size};
    do {
        if (label_take_ending(&letters, LABEL_CODES)) {
            return label_unless_of_gift(letters, TLO_SUBJECT_SECURITY_CODE);
        }
        if (label_take_ending(&letters, LABEL_GIFTS)) {
            return TLO_SUBJECT_GIFT_CARD;
        }
        // Of the two lists, the longer word counts: "sscc" is no "cc", and "prepaid" no "id".
        tlo_text before_card = letters;
        bool is_card = label_take_ending(&before_card, LABEL_CARDS);
        if (label_take_ending(&letters, LABEL_OTHERS) && letters.size < before_card.size) {
            return TLO_SUBJECT_OTHER;
        }
        if (is_card) {
            return label_unless_of_gift(before_card, TLO_SUBJECT_CARD);
        }
    } while (label_take_ending(&letters, LABEL_FILLERS));
    return TLO_SUBJECT_UNKNOWN;
}
