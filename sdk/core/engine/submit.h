// What tillonce_core_submit() and tillonce_core_forward() share.
#ifndef TILLONCE_SUBMIT_H
#define TILLONCE_SUBMIT_H

#include "state.h"

typedef struct tlo_submission {
    // The intent that the operation would become. It is not the core's, which searches overwrite.
    tlo_record record;
    const tillonce_operation *operation;
    tillonce_intent *intent;
    unsigned refusal; // the tillonce_error to give unless it is a repeat
    const char *body; // never NULL
    size_t body_size;
    size_t path_size; // with its NUL
    // The record's TLO_NAME: the key, the reference and a NUL.
    uint8_t name[TLO_KEY_BYTES + TILLONCE_REF_MAX + 1];
} tlo_submission;

// submit.c
// Takes the time, and checks and reads the operation. Until tlo_submit() the record's
// TLO_SEND_WITHIN is plain milliseconds, and unchecked.
tillonce_error tlo_submission_init(tillonce_core *core, const tillonce_time *now,
                                   const tillonce_operation *operation, tlo_submission *given);
// Checks the deadline, and joins the intent that the reference names or admits a new one.
tillonce_error tlo_submit(tlo_submission *given, tillonce_durability durability,
                          tillonce_intent *intent);

// admit.c: journals a checked operation as a new intent, if the store can take it.
tillonce_error tlo_admit(tlo_submission *given);

#endif
