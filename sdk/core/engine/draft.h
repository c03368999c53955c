// An intent as a draft, for its requests and for the dry run at its submit.
#ifndef TILLONCE_DRAFT_H
#define TILLONCE_DRAFT_H

#include "../journal/record.h"

// A draft, and the key that it points to.
typedef struct tlo_draft {
    tillonce_draft draft;
    const char *lasting_key; // a request's: the exchange's copy of the draft's key
    char key_room[1 + TILLONCE_KEY_LENGTH + 2]; // with a place for a quote on each side
} tlo_draft;

// Drafts a send of the intent's operation, which lies at `text` in the core's work buffer.
void tlo_draft_init(tlo_draft *keyed, const tlo_record *intent, char *text);

#endif
