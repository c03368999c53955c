// What the words before some digits say that they are.
#ifndef TILLONCE_CARD_LABEL_H
#define TILLONCE_CARD_LABEL_H

#include "../basics.h"

// The last letters that were read, in lower case. So "gift_card.number", "giftCardNumber" and
// "Gift card number: " are one label.
typedef struct tlo_label {
    char letters[39];
    uint8_t size;
} tlo_label;

typedef enum tlo_subject {
    TLO_SUBJECT_UNKNOWN,
    TLO_SUBJECT_CARD,
    TLO_SUBJECT_SECURITY_CODE,
    TLO_SUBJECT_GIFT_CARD, // or another that a shop issues itself
    TLO_SUBJECT_OTHER,     // an id, a barcode, a device or a time
} tlo_subject;

// ASCII that is no letter is left out, but for the digit that tells "CV2" from "recv".
void tlo_label_add(tlo_label *label, uint32_t character);

tlo_subject tlo_label_subject(const tlo_label *label);

#endif
