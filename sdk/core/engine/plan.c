// The rules for when to send, ask, close or give up.
#include "../ledger/ledger.h"
#include "clock.h"
#include "engine.h"

// A plan is a request of some tillonce_purpose, or one of these, or the tillonce_reason to end it
// for.
enum {
    WAIT = TILLONCE_PROBE + 1,
    ASK,             // the best query
    SEND_WHEN_QUIET, // once the last lost send is old enough
    FAIL,            // for the reason that it was stopped
    NO_QUERY = WAIT  // so that ASK, with nothing to ask, starts nothing
};
_Static_assert((int)FAIL < (int)TILLONCE_REASON_DECLINED, "a plan is no verdict");
_Static_assert(TILLONCE_REASON_DECLINED == TILLONCE_REASON_REJECTED - 1, "the refusals' order");

static void count_requests(tlo_slot *slot) {
    const tillonce_core *core = slot->core;
    slot->connecting = false;
    slot->requests = 0;
    slot->send = NULL;
    slot->query = NULL;
    for (tillonce_exchange *exchange = core->exchanges; exchange < core->exchanges_end;
         exchange++) {
        if (exchange->id != slot->id) {
            continue;
        }
        slot->requests++;
        tillonce_exchange **oldest = &slot->oldest[exchange->purpose != TILLONCE_SEND];
        if (!exchange->sent) {
            slot->connecting = true;
        } else if (*oldest == NULL || exchange->started - (*oldest)->started > INT32_MAX) {
            *oldest = exchange;
        }
    }
}

// The query that can tell what became of the intent, or NO_QUERY.
static unsigned best_query(const tlo_slot *slot) {
    const tillonce_profile *profile = slot->core->profile;
    if (tlo_has(slot, TLO_HAS_RESULT) && profile->poll_paths[slot->kind] != NULL &&
        !slot->futile[TILLONCE_POLL]) {
        return TILLONCE_POLL;
    }
    if (profile->lookup.path != NULL && !slot->futile[TILLONCE_LOOKUP]) {
        return TILLONCE_LOOKUP;
    }
    return (slot->dated | slot->futile[TILLONCE_PROBE]) ? NO_QUERY : TILLONCE_PROBE;
}

void tlo_assess(tlo_slot *slot) {
    uint32_t ttl = tlo_key_ttl(slot);
    const tillonce_core *core = slot->core;
    const tillonce_profile *profile = core->profile;
    uint32_t age = core->now - slot->born;
    unsigned stopped = age >= slot->send_within ? TILLONCE_REASON_EXPIRED : TILLONCE_REASON_NONE;
    if (slot->orphan) {
        stopped = TILLONCE_REASON_PARENT_FAILED;
    }
    if (tlo_has(slot, TLO_CANCEL)) {
        stopped = TILLONCE_REASON_CANCELLED;
    }
    age -= tlo_min(age, slot->first_sent); // now the key's
    slot->key_lasts = false;
    if (age < ttl) {
        slot->key_lasts = slot->dated;
    }
    slot->may_send = slot->dated;
    if (stopped != TILLONCE_REASON_NONE || slot->waiting ||
        (slot->sent && age + core->config->settings.transit_ms >= ttl)) {
        slot->may_send = false;
    }
    if (tlo_has(slot, TLO_REFUSED)) {
        stopped = TILLONCE_REASON_REJECTED - tlo_has(slot, TLO_DECLINED);
        // One replay may show that the refusal was stored under the key.
        if (slot->futile[TILLONCE_SEND] || profile->replay_header == NULL) {
            slot->may_send = false;
        }
    }
    slot->stopped = (uint8_t)stopped;
    if (profile->close.path == NULL) {
        slot->futile[TILLONCE_CLOSE] = true;
    }
    slot->atomic = profile->atomic | (slot->queried & profile->atomic_with_lookup);
    count_requests(slot);
}

// What a rule can ask. The first facts are the slot's one-byte members, by their offsets. The rest
// are the bits of a word that begins with the slot's flags.
#define IS(member) (offsetof(tlo_slot, member) + 0 * sizeof(CHECK_OF(member)))
#define CHECK_OF(member)                                                                           \
    struct {                                                                                       \
        _Static_assert(sizeof((tlo_slot){0}.member) == 1 &&                                        \
                           offsetof(tlo_slot, member) < FIRST_BIT,                                 \
                       "a rule reads only the slot's leading one-byte members");                   \
        char unused;                                                                               \
    }
#define BIT_OF(fact) (1U << ((fact)-FIRST_BIT))
enum fact {
    FIRST_BIT = offsetof(tlo_slot, oldest),
    CANCELLED = FIRST_BIT + 1,
    HAS_RESULT = FIRST_BIT + 2,
    SAW_500 = FIRST_BIT + 7,
    SEND_IS_OUT,
    OFFLINE,
    TRY_IS_DUE,
    TIME_IS_UP, // it is old enough to be given up
    HAS_QUERY,
    QUERYS_TURN,  // every other try, from the third on
    SERVER_WORKS, // it is pending, and there is a way to hear the result
    UNKEYED,      // the server keeps no key for it

    NEGATED = 0x40,
    RULE_END = 0x80,
};
_Static_assert(BIT_OF(CANCELLED) == TLO_CANCEL && BIT_OF(HAS_RESULT) == TLO_HAS_RESULT &&
                   BIT_OF(SAW_500) == TLO_SAW_500,
               "the word of facts begins with the flags");
_Static_assert(UNKEYED < NEGATED && UNKEYED - FIRST_BIT < 32, "the last fact fits");

#define NOT(fact) (NEGATED + (fact))
#define THEN(plan) (RULE_END + (plan))
#define CANNOT_CLOSE IS(futile[TILLONCE_CLOSE])
#define MAY_CLOSE NOT(CANNOT_CLOSE)

// The first rule whose facts all hold gives the plan, so each rule assumes that none above it fits.
// Only an intent that is `sent` can have a send lost or out.
// clang-format off
static const uint8_t rules[] = {
    // No request can have had an effect, and nothing argues for closing the key first.
    IS(stopped), NOT(IS(lost)), NOT(SEND_IS_OUT), NOT(IS(doubt)), THEN(FAIL),
    IS(stopped), NOT(IS(lost)), NOT(SEND_IS_OUT), CANNOT_CLOSE,   THEN(FAIL),
    IS(stopped), NOT(IS(sent)), OFFLINE,                          THEN(FAIL),
    IS(stopped), NOT(IS(sent)), IS(paused),                       THEN(FAIL),

    // After a long time switched off, one question is still worth asking.
    TIME_IS_UP, IS(sent), IS(tried), THEN(TILLONCE_REASON_OVERDUE),

    IS(paused),                    THEN(WAIT),
    IS(connecting),                THEN(WAIT),
    NOT(TRY_IS_DUE),               THEN(WAIT),
    IS(waiting), NOT(IS(stopped)), THEN(WAIT),

    // The first send must know the intent's age, which any answer's Date can tell.
    NOT(IS(sent)), IS(stopped), THEN(TILLONCE_CLOSE),
    NOT(IS(sent)), IS(dated),   THEN(TILLONCE_SEND),
    NOT(IS(sent)),              THEN(ASK),

    // A close that keeps failing takes turns with a query.
    HAS_QUERY, IS(ask_first), QUERYS_TURN, THEN(ASK),
    // The deadline does not end what the server is working on; only a cancel may.
    MAY_CLOSE, SERVER_WORKS, CANCELLED, NOT(IS(told)), THEN(TILLONCE_CLOSE),
    // Otherwise closing the key is the way to an end for what was stopped.
    MAY_CLOSE, NOT(SERVER_WORKS), IS(stopped),         THEN(TILLONCE_CLOSE),

    // Nothing is sent again until the server has called the key absent.
    HAS_QUERY, IS(ask_first),                        THEN(ASK),
    // What cannot be sent again is closed, or else asked about.
    NOT(IS(may_send)), MAY_CLOSE, NOT(SERVER_WORKS), THEN(TILLONCE_CLOSE),
    NOT(IS(may_send)), HAS_QUERY,                    THEN(ASK),

    // With no query left, a replay is the only way to learn anything. A server that stores keys
    // late may still be at work on the last request, or have failed after acting on it.
    IS(may_send), IS(atomic),                  THEN(TILLONCE_SEND),
    SEND_IS_OUT,                               THEN(WAIT),
    IS(may_send), NOT(SAW_500), NOT(IS(lost)), THEN(TILLONCE_SEND),
    IS(may_send), NOT(SAW_500),                THEN(SEND_WHEN_QUIET),

    // Nothing can be started. An open result or a last request is awaited until the time is up.
    HAS_RESULT, TIME_IS_UP,   THEN(TILLONCE_REASON_OVERDUE),
    IS(requests), TIME_IS_UP, THEN(TILLONCE_REASON_OVERDUE),
    HAS_RESULT,               THEN(WAIT),
    IS(requests),             THEN(WAIT),

    // Every send was turned away for its credential.
    NOT(IS(lost)), THEN(TILLONCE_REASON_REJECTED),
    // A person must look.
    SAW_500,       THEN(TILLONCE_REASON_SERVER_ERROR),
    UNKEYED,       THEN(TILLONCE_REASON_UNCONFIRMED),
    IS(key_lasts), THEN(TILLONCE_REASON_UNCONFIRMED),
                   THEN(TILLONCE_REASON_KEY_FORGOTTEN),
};
// clang-format on

// The age at which an intent that was sent is given up.
static uint32_t give_up_age(const tlo_slot *slot) {
    return slot->first_sent + slot->core->config->settings.give_up_ms;
}

static uint32_t gather_facts(const tlo_slot *slot, unsigned query) {
    const tillonce_core *core = slot->core;
    uint32_t facts = slot->flags;
    if (slot->send != NULL) {
        facts |= BIT_OF(SEND_IS_OUT);
    }
    facts |= core->offline * BIT_OF(OFFLINE);
    if (tlo_is_due(core, slot->next_try)) {
        facts |= BIT_OF(TRY_IS_DUE);
    }
    if (core->now - slot->born_late >= give_up_age(slot)) {
        facts |= BIT_OF(TIME_IS_UP);
    }
    if (query != NO_QUERY) {
        facts |= BIT_OF(HAS_QUERY);
    }
    if (slot->tries > 2 && slot->tries % 2 != 0) {
        facts |= BIT_OF(QUERYS_TURN);
    }
    if (slot->state == TILLONCE_PENDING &&
        (facts & (BIT_OF(HAS_QUERY) | BIT_OF(HAS_RESULT))) != 0) {
        facts |= BIT_OF(SERVER_WORKS);
    }
    if (slot->key_ttl == 0) {
        facts |= BIT_OF(UNKEYED);
    }
    return facts;
}

static bool holds(const tlo_slot *slot, uint32_t facts, unsigned test) {
    unsigned fact = test % NEGATED;
    uint32_t value =
        fact < FIRST_BIT ? ((const uint8_t *)slot)[fact] : facts >> (fact - FIRST_BIT) & 1U;
    return test == (value != 0 ? fact : NOT(fact));
}

// The last rule has no facts, so one always fits.
static unsigned apply_rules(const tlo_slot *slot, uint32_t facts) {
    const uint8_t *next = rules;
    while (*next < RULE_END) {
        if (!holds(slot, facts, *next++)) {
            while (*next++ < RULE_END) {
                // The rest of this rule does not matter.
            }
        }
    }
    return *next - RULE_END;
}

static unsigned plan(tlo_slot *slot) {
    unsigned query = best_query(slot);
    unsigned next = apply_rules(slot, gather_facts(slot, query));
    if (next == SEND_WHEN_QUIET) {
        uint32_t quiet_end = slot->last_lost + slot->core->config->settings.quiet_ms;
        if (tlo_is_due(slot->core, quiet_end)) {
            return TILLONCE_SEND;
        }
        slot->next_try = quiet_end;
        return WAIT;
    }
    return next == ASK ? query : next == FAIL ? slot->stopped : next;
}

// Some six days: far enough from half of the clock's range that a late step finds the time due.
#define LONGEST_SLEEP_MS (1U << 29U)

// Picks the nearest time that is still to come. Counted back from now on a clock that wraps, that
// is the farthest.
static void set_wake(tlo_slot *slot) {
    uint32_t now = slot->core->now;
    uint32_t back = tlo_max(0U - LONGEST_SLEEP_MS, now - slot->next_try);
    back = tlo_max(back, now - slot->born - slot->send_within);
    back = tlo_max(back, now - slot->born_late - give_up_age(slot));
    slot->wake = now - back;
}

void tlo_drive(tlo_slot *slot) {
    slot->blocked = false;
    tlo_date(slot);
    if (slot->waiting && !slot->orphan) {
        tlo_chain_resolve(slot);
    }
    tlo_assess(slot);
    unsigned next = plan(slot);
    set_wake(slot);
    if (next > WAIT) {
        tlo_conclude(slot, next, NULL);
    } else if (next != WAIT) {
        tlo_exchange_start(slot, next);
    }
}
