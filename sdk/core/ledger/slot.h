// What the core keeps in memory for an intent until it is acknowledged.
#ifndef TILLONCE_SLOT_H
#define TILLONCE_SLOT_H

#include <tillonce/core.h>

// What a status record keeps.
enum tlo_flag {
    TLO_PARKED = 0x01, // the journal proves that it was never sent
    TLO_CANCEL = 0x02,
    TLO_HAS_RESULT = 0x04, // the server has given an open result
    TLO_CUT = 0x08,
    TLO_FULFILLING = 0x10,
    TLO_DECLINED = 0x20, // one request was; the others are not accounted for
    TLO_REJECTED = 0x40,
    TLO_SAW_500 = 0x80,

    TLO_REFUSED = TLO_DECLINED | TLO_REJECTED,
};

// An intent is stored as two records.
enum tlo_half {
    TLO_INTENT_HALF,
    TLO_STATUS_HALF,
    TLO_HALVES
};

// Thumb code reaches the first 32 bytes and the first 32 words in short instructions.
typedef struct tlo_slot {
    uint8_t state;
    uint8_t reason;
    uint8_t flags;
    uint8_t kind;
    uint8_t tries; // recent requests, for the back-off

    bool sent;
    bool lost;      // a send has ended that may have had an effect
    bool doubt;     // nothing is lost, yet the key should be closed before a failure
    bool ask_first; // the server has not called it absent since the last send
    bool queried;   // the server has answered a query
    bool told;      // and a close
    // By purpose: another such request can tell nothing. For a send that is a replay after a
    // refusal, and for a probe it means that the server has had its chance to tell the time.
    bool futile[TILLONCE_PROBE + 1];
    bool paused;      // until there are fresh credentials
    bool waiting;     // for its parent
    bool orphan;      // its parent failed
    bool dated;       // `born` is known
    bool tried;       // one of its requests has ended since the open
    bool fault;       // the link let it down
    bool blocked;     // it waits for a turn
    bool changed;     // the application has yet to hear of that
    bool stored_sale; // it was accepted offline, to be forwarded
    bool counted;     // in the core's `parked`

    // As of the last tlo_assess(), down to `query`. Time and other intents' requests make them
    // stale, so whoever reads them assesses first. Only `atomic` is always current.
    uint8_t stopped;  // the reason to fail for, if it turns out to have had no effect; or 0
    bool may_send;    // the operation may leave at this instant
    bool key_lasts;   // the server is sure to know the key still
    bool atomic;      // the server is known to claim keys before it acts
    bool connecting;  // one of its requests has yet to leave
    uint8_t requests; // that are open
    // The rules in plan.c read the members above by their offsets, and assert that they can.
    union {
        tillonce_exchange *oldest[2]; // of each sort, among the open requests that have left
        struct {
            tillonce_exchange *send;
            tillonce_exchange *query;
        };
    };

    tillonce_core *core;
    uint32_t id; // 0: free
    uint32_t attempts;
    union {
        uint32_t at[TLO_HALVES];
        struct {
            uint32_t intent_at;
            uint32_t status_at; // 0: it has no status record
        };
    };
    union {
        uint32_t size[TLO_HALVES];
        struct {
            uint32_t intent_size;
            uint32_t status_size; // at least the room that is held for the verdict
        };
    };
    uint32_t endpoint;
    uint32_t born;       // the earliest that it can have been submitted
    uint32_t born_late;  // and the latest
    uint32_t first_sent; // its least age at the first send
    uint32_t send_within;
    uint32_t key_ttl;
    uint32_t wake;      // when to look at it again
    uint32_t next_try;  // no request starts before this
    uint32_t last_lost; // when the last lost send ended
    uint32_t action;    // an odd hash of the pending action's payload, or 0
    // A hash table by id lives in the slots.
    struct tlo_slot *bucket;
    struct tlo_slot *chain;
} tlo_slot;

static inline bool tlo_has(const tlo_slot *slot, unsigned flags) {
    return (slot->flags & flags) != 0;
}

static inline void tlo_clear(tlo_slot *slot, unsigned flags) {
    slot->flags &= (uint8_t)~flags;
}

static inline bool tlo_is_settled(uint32_t state) {
    return state == TILLONCE_SUCCEEDED || state == TILLONCE_FAILED;
}

#endif
