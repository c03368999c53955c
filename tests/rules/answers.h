// The ways in which a request can end, as bytes, and what the real judge makes of each.
#ifndef TILLONCE_TESTS_RULES_ANSWERS_H
#define TILLONCE_TESTS_RULES_ANSWERS_H

#include "../../sdk/core/engine/judge.h"

enum answer {
    SILENCE,
    UNAUTHORIZED,
    SERVER_ERROR,
    PROXY_REFUSAL, // which does not show that the request went no further
    INVALID,       // the server refused this one request, and stored nothing
    NO_ROUTE,
    // To a send or a poll.
    OPEN,
    PAID,
    DECLINED,
    CLASH, // another operation has the reference
    // To a send whose key is known.
    REPLAY_RUNNING,
    REPLAY_OPEN,
    REPLAY_PAID,
    REPLAY_DECLINED,
    REPLAY_CLOSED,
    REPLAY_CLASH,
    // To a lookup or a close.
    FOUND_NOTHING,
    FOUND_NOTHING_GUARDED,
    FOUND_RUNNING,
    FOUND_OPEN,
    FOUND_PAID,
    FOUND_DECLINED,
    FOUND_DECLINED_GUARDED,
    FOUND_CLOSED,
    FOUND_CLASH,
    ABORT_ACCEPTED,
    ANSWER_COUNT
};

struct response {
    uint32_t status; // 0 for what this server never says
    const char *body;
    bool replayed;
};

struct wording {
    struct response responses[ANSWER_COUNT];
};

extern const struct wording protocol_wording;
extern const struct wording stripe_wording;
extern const struct wording terminal_wording;

struct evidence_table;

// The table judges each answer once, when it is first asked for. Release it with free().
struct evidence_table *evidence_table_new(const tillonce_profile *profile,
                                          const struct wording *wording);
const tlo_evidence *evidence_of(struct evidence_table *table, tillonce_purpose purpose,
                                enum answer answer, tlo_trip trip);

#endif
