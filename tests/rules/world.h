// One intent and all that surrounds it, at one instant.
//
// Time runs in ticks, which the rules take for milliseconds. The intent is submitted at tick 0.
#ifndef TILLONCE_TESTS_RULES_WORLD_H
#define TILLONCE_TESTS_RULES_WORLD_H

#include "../../sdk/core/engine/plan.h"
#include "answers.h"

// A request arrives in the tick in which it left, or in the next, or never.
#define TRANSIT_TICKS 1
// A request ends before it is this old, and so does a try at connecting.
#define TIMEOUT_TICKS 2
#define QUIET_TICKS 1
#define REQUESTS_MAX 2

enum key_keeping {
    CLAIMS_KEYS_FIRST,
    STORES_KEYS_LATE, // with the result, which comes within QUIET_TICKS of the connection's end
    IGNORES_KEYS,
};

enum closing {
    CANNOT_CLOSE,
    CLOSES_KEYS,
    ONLY_ABORTS, // it accepts the request, and promises nothing
};

// A class of profile, with a server that fits it.
struct provider {
    const char *name;
    const tillonce_profile *profile;
    const struct wording *wording;
    enum key_keeping keys;
    enum closing closing;
    bool has_lookup;
    bool has_open_results;
};

// In ticks.
struct timing {
    uint8_t send_within;
    uint8_t key_ttl;
    uint8_t give_up;
};

struct bounds {
    uint8_t requests; // open at once
    uint8_t queries;  // of those
    uint8_t restarts;
    bool refuses_credentials;
    bool open_results;
};

// What stays the same throughout a search.
struct model {
    const struct provider *provider;
    struct timing timing;
    struct bounds bounds;
    tillonce_settings settings;
    size_t deleted_rule; // or tlo_plan_rule_count()
    struct evidence_table *evidence;
};

enum stage {
    CONNECTING,
    ON_ITS_WAY,
    BEING_RUN,
    ANSWERED
};

// From here on the members are bytes, so that states can be compared as they are.
struct request {
    uint8_t purpose; // tillonce_purpose
    uint8_t stage;
    uint8_t answer;
    uint8_t age; // since it was started, and then since it left
    bool overtaken;
    bool credentials_renewed;
};

// Requests that may still arrive, though the till no longer waits for them.
struct strays {
    uint8_t count;
    uint8_t age; // of the youngest
};

enum key_state {
    KEY_ABSENT,
    KEY_CLAIMED,
    KEY_HAS_RESULT,
    KEY_CLOSED
};
enum result {
    NO_RESULT,
    RESULT_OPEN,
    RESULT_PAID,
    RESULT_DECLINED
};

struct server {
    uint8_t key; // key_state
    uint8_t key_age;
    uint8_t running; // sends that it is at work on
    uint8_t result;  // the latest
    uint8_t charges;
};

enum parent {
    PARENT_SUCCEEDED,
    PARENT_OPEN,
    PARENT_FAILED
};

// What someone who watched the operator and the wire would know. The properties go by this, and
// not by the facts that the rules keep.
struct history {
    uint8_t verdict; // the last tillonce_state that was shown, if it was an end
    bool cancelled;
    bool send_left; // or a restart has left no proof that none did
    uint8_t first_left_at;
    bool left_unwanted; // after the deadline or a cancel, or before its parent succeeded
    bool in_doubt;      // the till has reason to think that a send may have run
    bool heard_result;  // an open one
    bool heard_refusal;
    bool heard_500; // from a server that is not known to be atomic
    bool restarted;
    bool closed_unsent; // a close was started before any send
    bool unwitnessed;   // it started with a proof that a rollback could have brought back
};

// The same, since the till was last switched on.
struct recent_history {
    uint8_t booted_at;
    bool request_ended;
    bool heard_server; // while the till did not know the time
    bool credentials_refused;
    bool called_absent; // since the last send
    bool heard_no_lookup;
    bool heard_lookup; // of an unwitnessed sale, before its first send
    bool heard_close;
    bool cancel_untold;      // no close has been started since the cancel
    uint8_t closes_in_a_row; // with no answer and no query between them
};

struct scene {
    uint8_t now;
    uint8_t restarts_left;
    uint8_t parent;
    bool switched_off;
    bool knows_time;
    bool offline;
    bool backing_off;
    uint8_t request_count;
    struct request requests[REQUESTS_MAX]; // the oldest first
    struct strays stray_sends;
    struct strays stray_closes;
    struct server server;
    struct history history;
    struct recent_history recent;
};

struct world {
    tlo_facts facts;    // in the till's memory
    tlo_status journal; // as last written
    struct scene scene;
};

static inline uint8_t key_ttl_of(const struct model *model) {
    return model->provider->keys == IGNORES_KEYS ? 0 : model->timing.key_ttl;
}

// Whether the shop still wants the sale to go out, now or once its parent has succeeded.
static inline bool is_wanted(const struct model *model, const struct scene *scene) {
    return scene->now < model->timing.send_within && !scene->history.cancelled &&
           scene->parent != PARENT_FAILED;
}

static inline bool is_connecting(const struct scene *scene) {
    return scene->request_count != 0 &&
           scene->requests[scene->request_count - 1].stage == CONNECTING;
}

static inline bool has_ended(const struct world *world) {
    return tillonce_is_over((tillonce_state)world->scene.history.verdict);
}

#endif
