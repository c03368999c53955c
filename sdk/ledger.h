// What the journal's records mean: the table of live intents, and the memory of finished ones.
#ifndef TILLONCE_LEDGER_H
#define TILLONCE_LEDGER_H

#include "journal.h"

// slots.c
tlo_slot *tlo_slot_find(const tillonce_core *core, uint32_t id);
// The intent's slot, made if need be; NULL if the table is full.
tlo_slot *tlo_slot_claim(tillonce_core *core, uint32_t id);
void tlo_slot_release(tillonce_core *core, uint32_t id);
// The next slot, going round.
tlo_slot *tlo_slot_after(const tillonce_core *core, tlo_slot *slot);
void tlo_slot_touch(tlo_slot *slot);
void tlo_slot_show(tlo_slot *slot, unsigned state, unsigned reason);
// True if this core still works on it.
bool tlo_slot_is_open(const tlo_slot *slot);

// ledger.c
// Brings the table in line with a record, at a mount and after each write alike.
void tlo_ledger_apply(tlo_record *record);
void tlo_ledger_write(tlo_record *record);
// Loads the slot's intent, with room to write it again `growth` bytes longer; NULL if there is
// none.
tlo_record *tlo_intent_reload(const tlo_slot *slot, uint32_t growth);
// Copies a record of the oldest block to the head, if it still matters.
void tlo_ledger_carry(tlo_record *record);
void tlo_ledger_check(tillonce_core *core);
// Whether the store may be changed.
tillonce_error tlo_ledger_writable(const tillonce_core *core);
bool tlo_ledger_affords(const tillonce_core *core, uint32_t size);
// Makes the first `size` bytes of the work buffer the record's secret, sealed if the store is.
void tlo_secret_seal(tlo_record *record, uint32_t size);
// Loads a record and opens its secret in place. After a failure the record is blank.
tlo_record *tlo_secret_load(tillonce_core *core, uint32_t at);

// status.c
// Journals the slot, with the core's `note` if it has one. Without an answer, the one before it is
// kept.
void tlo_status_write(tlo_slot *slot, const tillonce_exchange *answer);
// Ends the intent as succeeded, failed or review, whichever the reason belongs to.
void tlo_conclude(tlo_slot *slot, unsigned reason, const tillonce_exchange *answer);
// Journals a retention that the server has stated. After a restart it may not be there to ask.
void tlo_retention_save(const tlo_slot *slot);
void tlo_park(tlo_slot *slot);

// search.c
typedef struct tlo_place {
    uint32_t intent_at;
    uint32_t status_at;
} tlo_place;

void tlo_filter_clear(tillonce_core *core);
void tlo_filter_add(const tlo_record *record);
// Walks the blocks that may hold the hash of a reference, or an id; all of them for NULL. The
// visitor finds `state` in the core's `search`.
void tlo_search(tillonce_core *core, const uint32_t *hash, tlo_visitor *visit, void *state);
// The id of the reference's attempt with this key, or of its latest; 0 if there is none.
uint32_t tlo_search_ref(tillonce_core *core, const char *ref, const char *key);
// Where an intent's records are, live or finished; 0 for one that is not there.
tlo_place tlo_search_id(tillonce_core *core, uint32_t id);

// describe.c
void tlo_describe_request(const tlo_record *record, tillonce_intent *intent);
tillonce_error tlo_describe(tillonce_core *core, tlo_place place, tillonce_intent *intent);

// endpoint.c
// Makes the core's record that of the endpoint with this URL. Its `size` is that of its texts.
tlo_record *tlo_endpoint_draft(tillonce_core *core, const char *url);
// Journals this core's URL, account and profile, once.
bool tlo_endpoint_record(tillonce_core *core);

#endif
