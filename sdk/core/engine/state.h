// The core's memory.
//
// Times are milliseconds on a 32-bit clock of the core's own. Ages and steps of that clock are
// capped above every setting, so that it never wraps past something that matters.
#ifndef TILLONCE_STATE_H
#define TILLONCE_STATE_H

#include <tillonce/core.h>

#include "../journal/record.h"
#include "../ledger/slot.h"
#include "../text/compiler.h"
#include "exchange.h"

#define TLO_AGE_MAX (15U * 24 * 60 * 60 * 1000)

// The most used members come first, where Thumb code reaches them in short instructions.
struct tillonce_core {
    uint8_t error;   // once set, nothing more is read, written or sent
    bool opened;     // for writing, and the open is over
    bool unwritten;  // records wait for a commit
    bool urgent;     // and one of them is not lazy
    bool rewritable; // as the storage is
    bool must_resume;
    bool spare_erased; // in this run: an earlier run's erase may have been cut short
    bool spare_stale;  // it still holds a retired block
    bool read_only;
    bool tidied; // nothing was written since the last idle call
    bool endpoint_recorded;
    bool settled;      // some intent has, so a child may be free to go
    bool was_settled;  // before this step
    bool some_blocked; // at the last step
    bool wall_known;
    bool wall_vouched;
    uint8_t wall_slack; // seconds by which the wall clock may be behind
    bool link_changed;
    uint8_t trouble; // requests since the last good answer
    uint8_t outage;  // what `trouble` was when the network came back, fading
    bool offline;    // the last request never left
    uint8_t loss;    // how often the link has failed lately, 0 to 255
    uint8_t credentials;
    uint8_t open_exchanges;

    uint32_t now;
    const tillonce_core_config *config;
    const tillonce_storage *storage;
    const tillonce_profile *profile;

    // What the next block's header will say, in its order from TLO_SEQUENCE on.
    union {
        uint32_t header[TLO_HEADER_VALUES];
        struct {
            uint32_t head;  // the sequence number of the block being written
            uint32_t first; // and of the store's first block
            uint32_t end;   // of the last record
            uint32_t block_size;
            uint32_t block_count;
            uint32_t layout;
            uint32_t home;
            uint32_t next_id;
        };
    };
    uint32_t align;
    uint32_t limit;  // where the head block ends
    uint32_t out_at; // where the write buffer goes
    uint32_t out_size;
    uint8_t *work; // holds one record

    tlo_slot *slots;
    tlo_slot *slots_end; // the rest have never held an intent
    uint32_t changes;    // slots that the application has yet to hear of
    uint32_t endpoint;
    uint32_t gate;  // the retry budget allows no request for this long
    uint32_t hold;  // nor does Retry-After
    uint32_t sleep; // until the next step, as far as this one has seen
    uint32_t ticks;
    uint32_t wall; // at `wall_ticks`; only a floor unless `wall_known`
    uint32_t wall_ticks;
    uint32_t boot;

    tillonce_counters counters;
    uint32_t committed;
    uint8_t *out;
    tillonce_exchange *exchanges;
    tillonce_exchange *exchanges_end;
    uint32_t key_ttl; // as the settings and the profile state it
    tlo_slot *free_slot;
    tlo_slot *change_cursor;
    tlo_slot *newest; // a customer waits for it, so it goes first
    uint32_t parked;
    uint32_t link_at;
    uint32_t saved_patience;
    uint32_t random;
    uint32_t checkout_size; // what the last one wrote
    uint8_t *filter;
    uint32_t filter_size;       // of each block
    void *search;               // the state of the search that is running
    uint32_t found[TLO_HALVES]; // where the last search saw a finished intent
    const char *note;           // for the next status record
    uint64_t monotonic_ms;
    uint8_t seal_check[TILLONCE_SEAL_OVERHEAD];
    tlo_record record; // the one that was last read or begun
};

_Static_assert(offsetof(tillonce_core, next_id) ==
                   offsetof(tillonce_core, header[TLO_NEXT_ID - TLO_SEQUENCE]),
               "the header's values");

static inline tillonce_error tlo_error(const tillonce_core *core) {
    return (tillonce_error)core->error;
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
