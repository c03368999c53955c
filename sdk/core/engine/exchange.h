// One request, and what its answer has shown so far.
#ifndef TILLONCE_EXCHANGE_H
#define TILLONCE_EXCHANGE_H

#include "../text/json.h"

// The most used members come first, where Thumb code reaches them in short instructions.
struct tillonce_exchange {
    uint8_t purpose;
    uint8_t kind;        // the intent's
    uint8_t trouble;     // the core's, at the start
    uint8_t credentials; // likewise
    uint8_t tries;       // the intent's, at the start
    bool sent;
    bool withheld; // it connected too late to be sent
    bool replayed;
    bool has_approved;
    bool too_long;
    bool other_id; // a poll's answer is about something else

    // Set by tlo_evidence_judge().
    uint8_t meaning;
    uint8_t proof;
    bool by_status; // a rule took a body that is not JSON, which anything on the way may have sent
    bool cut;
    uint32_t http_status; // of the answer to keep, which may be a wrapped one
    uint32_t body_size;
    union {
        uint32_t wrapped_span[2]; // before the judging: where a wrapped result begins and ends
        const char *body;
    };

    tillonce_core *core;
    struct tlo_slot *slot; // it may hold another intent by now
    uint32_t id;           // the intent's; 0: free
    uint32_t started;
    uint32_t deadline;
    uint32_t attempts; // the intent's, at the start
    uint32_t date;
    uint32_t retry_seconds;
    uint32_t retry_date;
    uint32_t retention_ms;
    int64_t amount;
    int64_t approved;
    tlo_json json;
    uint8_t marks[TILLONCE_RULES_MAX * 2]; // for each condition: where it was met, or contradicted
    char key[TILLONCE_KEY_LENGTH + 1];
    char provider_id[TILLONCE_PROVIDER_ID_MAX + 1];
};

static inline bool tlo_is_result(unsigned meaning) {
    return meaning >= TILLONCE_MEANS_PROCESSING && meaning <= TILLONCE_MEANS_PARTIAL;
}

// request.c: what stands for the key in a route or a condition.
extern const char tlo_key_word[];

// evidence.c
// Says what a complete answer means, and which of its bytes to keep.
void tlo_evidence_judge(tillonce_exchange *exchange, const tillonce_ending *ending);

#endif
