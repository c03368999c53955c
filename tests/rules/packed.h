// A world in few bytes and with no padding. Worlds that nothing can tell apart pack alike.
#ifndef TILLONCE_TESTS_RULES_PACKED_H
#define TILLONCE_TESTS_RULES_PACKED_H

#include "world.h"

// The members that the model keeps. Any other reads as zero after each step.
// clang-format off
#define STATUS_MEMBERS(X) \
    X(state) X(refusal) X(parked) X(cancelled) X(abandoned) X(has_result) X(seen) X(guarded) \
    X(saw_500) X(attempts) X(age_at_first_send) X(record) X(unsure_until)
#define FACTS_MEMBERS(X) \
    X(kind) X(money_kind) X(send_within) X(key_ttl) X(stored_sale) X(awaits_parent) \
    X(parent_failed) X(dated) X(sent) X(send_lost) X(needs_close) X(unwitnessed) X(send_adrift) \
    X(ask_first) X(query_answered) X(close_answered) X(close_tried) X(guard_holds) X(strayed) \
    X(replay_spent) X(lookup_spent) X(close_spent) X(poll_spent) X(probe_spent) X(paused) X(tried) \
    X(tries)
#define CALLER_MEMBERS(X) X(credential) X(stated)
#define FACTS_TIMES(X) X(submitted_earliest) X(submitted_latest) X(last_lost_at)
// clang-format on

#define AS_BYTE(member) uint8_t member;

struct packed_status {
    STATUS_MEMBERS(AS_BYTE)
};

struct packed_caller {
    CALLER_MEMBERS(AS_BYTE)
};

struct packed_world {
    FACTS_MEMBERS(AS_BYTE)
    FACTS_TIMES(AS_BYTE)
    struct packed_status status;
    struct packed_status journal;
    struct packed_caller caller;
    struct packed_caller saved_caller;
    struct scene scene;
};

// Changes `world` to the one that stands for all of its like.
void pack(const struct model *model, struct world *world, struct packed_world *packed);
void unpack(const struct packed_world *packed, struct world *world);

#endif
