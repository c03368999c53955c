// One salvage: salvage.c surveys the source and gathers its intents, rescue.c decides what becomes
// of each, and target.c writes the new store.
#ifndef TILLONCE_SALVAGE_JOB_H
#define TILLONCE_SALVAGE_JOB_H

#include <tillonce/salvage.h>

#include "../core/ledger/ledger.h"
#include "scan.h"

// What the source says about one id.
typedef struct tlr_entry {
    tlr_place intent;
    tlr_place status;
    bool acknowledged;
} tlr_entry;

typedef struct tlr_job {
    const tillonce_salvage_config *config;
    tillonce_salvage_report *report;
    tlr_scanner scanner;

    // From the survey.
    uint32_t home;
    uint32_t endpoint; // the first one found
    uint32_t next_id;  // by the records that pass their check
    uint32_t doubtful; // records; each is also offered an id of its own, from `next_id` on
    bool has_history;
    uint32_t recent; // how many of the newest ids the source should remember
    bool plain;      // the source is not sealed

    // It holds a core while the two stores are judged, and then the target's ledger.
    void *core_memory;
    size_t core_size;
    tlo_ledger *ledger; // NULL until then
    uint32_t last_id;
    bool lean; // bodies and answers are left out, for want of room
} tlr_job;

// target.c
//
// Erases the target and starts a store that does not open until `last_id` has been dealt with.
tillonce_error tlr_target_begin(tlr_job *job);
void tlr_target_fail(tlr_job *job, tillonce_error error);
void tlr_target_make_room(tlr_job *job, uint32_t size);
void tlr_target_write(tlr_job *job, tlo_record *record);
// Makes the store open even though `last_id` gets no intent record.
void tlr_target_release(tlr_job *job);

// rescue.c
bool tlr_secret_opens(tlr_job *job, const tlo_record *record);
void tlr_rescue(tlr_job *job, uint32_t id, const tlr_entry *entry);

#endif
