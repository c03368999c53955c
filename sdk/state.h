// The core's memory: one slot for each unacknowledged intent, one exchange for each request.
//
// Times are milliseconds on a 32-bit clock of the core's own. Ages and steps of that clock are
// capped above every setting, so that it never wraps past something that matters.
#ifndef TILLONCE_STATE_H
#define TILLONCE_STATE_H

#include <tillonce/core.h>

#include "json.h"
#include "record.h"

#define TLO_AGE_MAX (15U * 24 * 60 * 60 * 1000)

enum tlo_flag {
    // These are journalled.
    TLO_PARKED = 0x01, // the journal proves that it was never sent
    TLO_CANCEL = 0x02,
    TLO_HAS_RESULT = 0x04, // the server has given an open result
    TLO_CUT = 0x08,
    TLO_FULFILLING = 0x10,
    TLO_DECLINED = 0x20, // one request was; the others are not accounted for
    TLO_REJECTED = 0x40,
    TLO_SAW_500 = 0x80,
    TLO_JOURNALLED_FLAGS = 0xFF,

    TLO_SENT = 0x100,
    TLO_LOST = 0x200,      // a send has ended that may have had an effect
    TLO_DOUBT = 0x400,     // nothing is lost, yet the key should be closed before a failure
    TLO_ASK_FIRST = 0x800, // the server has not called it absent since the last send
    TLO_ATOMIC = 0x1000,   // the server claims keys before it acts
    TLO_NO_LOOKUP = 0x2000,
    TLO_NO_CLOSE = 0x4000,
    TLO_NO_POLL = 0x8000,
    TLO_TOLD = 0x10000,     // the server has answered a close
    TLO_REPLAYED = 0x20000, // it was sent again after a refusal, to see if that was stored
    TLO_PAUSED = 0x40000,
    TLO_WAITING = 0x80000, // for its parent
    TLO_ORPHAN = 0x100000, // its parent failed
    TLO_DATED = 0x200000,  // `born` is known
    TLO_HEARD = 0x400000,  // the server has had its chance to tell the time
    TLO_TRIED = 0x800000,  // since the open
    TLO_FAULT = 0x1000000, // the link let it down
    TLO_BLOCKED = 0x2000000,
    TLO_CHANGED = 0x4000000,
    TLO_STORED_SALE = 0x8000000,
    TLO_COUNTED = 0x10000000, // in the core's `parked`

    TLO_REFUSED = TLO_DECLINED | TLO_REJECTED,
};

typedef struct tlo_slot {
    uint8_t state;
    uint8_t reason;
    uint8_t tries; // recent requests, for the back-off
    uint8_t kind;
    uint32_t id; // 0: free
    uint32_t flags;
    uint32_t attempts;
    uint32_t intent_at;
    uint32_t status_at; // 0: it has no status record
    uint32_t intent_size;
    uint32_t status_size; // at least the room that is held for the verdict
    uint32_t endpoint;
    uint32_t born;       // the earliest that it can have been submitted
    uint32_t born_late;  // and the latest
    uint32_t first_sent; // its least age at the first send
    uint32_t send_within;
    uint32_t key_ttl;
    uint32_t wake;
    uint32_t next_try;
    uint32_t last_lost; // when the last lost send ended
    uint32_t action;    // a hash of the pending action's payload
    // A hash table by id lives in the slots. Each of these is an index + 1, or 0.
    uint32_t bucket;
    uint32_t chain;
} tlo_slot;

// Which of the profile's conditions an answer meets: a bit for each rule.
typedef struct tlo_matches {
    uint32_t held[2];
    uint32_t contradicted[2];
} tlo_matches;

struct tillonce_exchange {
    uint8_t purpose;
    uint8_t trouble;     // the core's, at the start
    uint8_t credentials; // likewise
    bool sent;
    bool withheld; // it connected too late to be sent
    bool replayed;
    bool has_approved;
    bool too_long;
    bool other_id; // a poll's answer is about something else
    uint32_t id;   // the intent's; 0: free
    tillonce_core *core;
    uint32_t started;
    uint32_t attempts; // the intent's, at the start
    uint32_t date;
    uint32_t retry_seconds;
    uint32_t retry_date;
    uint32_t retention_ms;
    uint32_t wrapped_status;
    uint32_t wrapped_from;
    uint32_t wrapped_to;
    int64_t amount;
    int64_t approved;
    tlo_matches matches[2]; // of the answer, and of the result that it wraps
    char key[TILLONCE_KEY_LENGTH + 1];
    char provider_id[TILLONCE_PROVIDER_ID_MAX + 1];
    tlo_json json;
};

// The most used members come first, where Thumb code reaches them in short instructions.
struct tillonce_core {
    uint8_t error; // once set, nothing more is read, written or sent
    bool opened;
    bool unwritten; // records wait for a commit
    bool urgent;    // and one of them is not lazy
    bool must_resume;
    bool spare_erased; // in this run: an earlier run's erase may have been cut short
    bool spare_stale;  // it still holds a retired block
    bool tidied;       // nothing was written since the last idle call
    bool endpoint_recorded;
    bool offline;      // the last request never left
    bool settled;      // some intent has, so a child may be free to go
    bool some_blocked; // at the last step
    bool step_again;   // a request has ended
    bool wall_known;
    bool wall_vouched;
    bool link_changed;
    uint8_t trouble; // requests since the last good answer
    uint8_t outage;  // what `trouble` was when the network came back, fading
    uint8_t loss;    // how often the link has failed lately, 0 to 255
    uint8_t credentials;
    uint8_t open_exchanges;

    uint32_t now;
    const tillonce_core_config *config;
    const tillonce_storage *storage;
    const tillonce_profile *profile;

    uint32_t block_size;
    uint32_t block_count;
    uint32_t align;
    uint32_t head;  // the sequence number of the block being written
    uint32_t first; // and of the store's first block
    uint32_t end;   // of the last record
    uint32_t committed;
    uint32_t out_at; // where the write buffer goes
    uint32_t out_size;
    uint8_t *out;
    uint8_t *work; // holds one record

    tlo_slot *slots;
    uint32_t slots_used; // the rest have never held an intent
    tillonce_exchange *exchanges;
    uint32_t next_id;
    uint32_t endpoint;
    uint32_t home;
    uint32_t gate; // the retry budget allows no request before this
    uint32_t hold; // nor does Retry-After
    uint32_t ticks;
    uint32_t boot;
    uint32_t wall; // at `wall_ticks`; only a floor unless `wall_known`
    uint32_t wall_ticks;

    tillonce_counters counters;
    uint32_t wall_slack;
    uint32_t free_slot;
    uint32_t newest_slot; // a customer waits for it, so it goes first
    uint32_t change_cursor;
    uint32_t changes;
    uint32_t parked;
    uint32_t link_at;
    uint32_t saved_patience;
    uint32_t random;
    uint32_t checkout_size; // what the last one wrote
    uint8_t *filter;
    uint32_t filter_size; // of each block
    void *search;
    uint64_t monotonic_ms;
    uint8_t seal_check[TILLONCE_SEAL_OVERHEAD];
};

static inline tillonce_error tlo_error(const tillonce_core *core) {
    return (tillonce_error)core->error;
}

static inline bool tlo_has(const tlo_slot *slot, uint32_t flags) {
    return (slot->flags & flags) != 0;
}

static inline void tlo_clear(tlo_slot *slot, uint32_t flags) {
    slot->flags &= ~flags;
}

static inline bool tlo_is_settled(uint32_t state) {
    return state == TILLONCE_SUCCEEDED || state == TILLONCE_FAILED;
}

static inline uint32_t tlo_min(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t tlo_max(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

static inline bool tlo_is_due(const tillonce_core *core, uint32_t time) {
    return core->now - time <= INT32_MAX;
}

#endif
