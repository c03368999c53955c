// What the journal's records mean: the table of live intents, and the memory of finished ones.
#ifndef TILLONCE_LEDGER_H
#define TILLONCE_LEDGER_H

#include <string.h>

#include "../journal/journal.h"

// slots.c
// The next slot, going round.
static inline tlo_slot *tlo_slot_after(const tillonce_core *core, tlo_slot *slot) {
    return slot + 1 < core->slots_end ? slot + 1 : core->slots;
}

void tlo_slot_touch(tlo_slot *slot);
void tlo_slot_show(tlo_slot *slot, unsigned state, unsigned reason);
// Ends the intent as succeeded, failed or review, whichever the reason belongs to.
void tlo_conclude(tlo_slot *slot, unsigned reason, const tillonce_exchange *answer);
// True if this core still works on it.
bool tlo_slot_is_open(const tlo_slot *slot);

static inline bool tlo_is_about_an_intent(const tlo_record *record) {
    return record->type >= TLO_INTENT && record->type <= TLO_STATUS_MEMO;
}

// Which half of its intent such a record is, memo or not.
static inline unsigned tlo_half_of(const tlo_record *record) {
    return (record->type - TLO_INTENT) % TLO_HALVES;
}

// True for what is remembered of a finished intent: its request and its verdict.
static inline bool tlo_is_memorable(const tlo_record *record) {
    return tlo_half_of(record) == TLO_INTENT_HALF || tlo_is_settled(record->value[TLO_STATE] % 8);
}

// Whether the id is among the newest, whose references the store remembers.
static inline bool tlo_is_recent(const tillonce_core *core, uint32_t id) {
    return core->next_id - id <= core->counters.refs_remembered;
}

// ledger.c
tlo_slot *tlo_slot_find(const tillonce_core *core, uint32_t id);
// Brings the table in line with a record, at a mount and after each write alike.
void tlo_ledger_apply(tlo_record *record);
// Appends the record and applies it. The caller has made room.
void tlo_ledger_write(tlo_record *record);
// Loads the slot's intent, with room to write it again `growth` bytes longer. NULL if that room
// cannot be made. If the load fails the core, the record is blank, and writing it does nothing.
tlo_record *tlo_intent_reload(const tlo_slot *slot, uint32_t growth);
// Whether the store may be changed.
tillonce_error tlo_ledger_writable(const tillonce_core *core);

static inline bool tlo_ledger_affords(const tillonce_core *core, uint32_t size) {
    return core->counters.bytes_used + size <= core->counters.bytes_capacity;
}

// Journals a retention that the server has stated. After a restart it may not be there to ask.
static inline void tlo_retention_save(const tlo_slot *slot) {
    tlo_record *record = tlo_intent_reload(slot, 8);
    if (record != NULL) {
        record->value[TLO_KEY_TTL] = slot->key_ttl + 1;
        tlo_ledger_write(record);
    }
}

// carry.c
// Copies a record of the oldest block to the head, if it still matters.
void tlo_ledger_carry(tlo_record *record);

// secret.c
// Makes the first `size` bytes of the work buffer the record's secret, sealed if the store is.
void tlo_secret_seal(tlo_record *record, uint32_t size);
// Loads a record and opens its secret in place. After a failure the record is blank.
tlo_record *tlo_secret_load(tillonce_core *core, uint32_t at);

// status.c
// Journals the slot, with the core's `note` if it has one. Without an answer, the one before it is
// kept.
void tlo_status_write(tlo_slot *slot, const tillonce_exchange *answer);
// Sets the flag and journals it, unless it is set.
void tlo_status_mark(tlo_slot *slot, unsigned flag);
void tlo_park(tlo_slot *slot);

// search.c
typedef struct tlo_id_search {
    uint32_t type; // TLO_INTENT for both halves and their memos, or TLO_ENDPOINT
    uint32_t first;
    size_t count;
    uint32_t *places; // TLO_HALVES offsets for each id; 0 for a record that is not there
} tlo_id_search;

// Empties the filter of a head block that has just been begun.
static inline void tlo_filter_clear(tillonce_core *core) {
    size_t block = core->out_at / core->block_size;
    memset(core->filter + block * core->filter_size, 0, core->filter_size);
}

// Adds the record's id, and an intent's reference, to the filter of its block.
void tlo_filter_add(const tlo_record *record);
// Walks the blocks that may hold the hash of a reference, or an id; all of them for 0. The visitor
// finds `state` in the core's `search`.
void tlo_search_blocks(tillonce_core *core, uint32_t hash, tlo_visitor *visit, void *state);
// The id of the reference's attempt with this key, or of its latest; 0 if there is none.
uint32_t tlo_search_ref(tillonce_core *core, const char *ref, const char *key);
// Fills the places from the journal, and returns them. Of statuses it sees only verdicts.
const uint32_t *tlo_search_ids(tillonce_core *core, tlo_id_search *wanted);
// The same for one id, in the core's `found`.
const uint32_t *tlo_search_one(tillonce_core *core, uint32_t id, uint32_t type);
// The offsets of an intent's halves, live or finished; 0 for one that is not there. They are good
// until the next search or write.
const uint32_t *tlo_locate(tillonce_core *core, uint32_t id);

// describe.c: shows all of an intent but what only its status record holds.
void tlo_describe_request(const tlo_record *record, tillonce_intent *intent);

// endpoint.c
// Makes the core's record that of the endpoint with this URL. Its `size` is that of its texts.
tlo_record *tlo_endpoint_draft(tillonce_core *core, const char *url);
// Whether this core may add intents for its endpoint, or move them there.
tillonce_error tlo_endpoint_writable(const tillonce_core *core);
// Makes room for a record that may be refused, though not by a store without live intents.
bool tlo_room_for_newcomer(tillonce_core *core, uint32_t size);
// Journals this core's URL, account and profile, once.
bool tlo_endpoint_record(tillonce_core *core);

#endif
