// A dialect is the wire format of one provider. The simulated server decides what happens; the
// dialect says where a request carries its key and how an answer is worded.
//
// To simulate a profile, add a file to dialects/ and a line to dialects.c.
#ifndef SIMULATOR_DIALECT_H
#define SIMULATOR_DIALECT_H

#include <tillonce/profile.h>

#define DIALECT_TEXT_MAX 768
#define DIALECT_HEADERS_MAX 6

// What an operation came to.
typedef enum result {
    RESULT_DONE,
    RESULT_AUTHORIZED, // payments only
    RESULT_PARTIAL,    // payments only: half the amount was approved
    RESULT_DECLINED,
    RESULT_REJECTED, // the request is invalid
    RESULT_PROCESSING,
    RESULT_ACTION_REQUIRED, // payments only
    RESULT_STRANGE,         // a word that the profile does not know
    RESULT_COUNT,
} result;

typedef enum reply_type {
    REPLY_RESULT,  // to a send, a lookup, a close or a poll
    REPLY_ABSENT,  // to a lookup
    REPLY_RUNNING, // another request holds the key
    REPLY_CLOSED,  // the key can never run
    REPLY_NO_ROUTE,
    REPLY_UNAUTHORIZED,
    REPLY_BUSY,  // nothing was done; try later
    REPLY_ERROR, // the server crashed, before or after the effect
} reply_type;

// What the server has to say.
typedef struct reply {
    reply_type type;
    tillonce_purpose purpose;
    tillonce_kind kind;
    result outcome;       // as it stands now
    result first_outcome; // as it stood when the operation ran, for servers that replay that
    bool stored;          // under the key
    bool replayed;        // an earlier request made it
    bool variant;         // picks one of two wordings, where the provider has two
    uint32_t retention_s;
    int64_t amount; // approved, in minor units
    const char *key;
    const char *id;
} reply;

typedef struct answer {
    uint32_t status;
    tillonce_header headers[DIALECT_HEADERS_MAX];
    size_t header_count;
    char body[DIALECT_TEXT_MAX];
    size_t size;
} answer;

// What the till wants done.
typedef struct order {
    tillonce_kind kind;
    int64_t amount;
    const char *ref;
    const char *parent; // stands for the payment that a capture, void or refund is about
} order;

typedef struct order_text {
    char path[DIALECT_TEXT_MAX];
    char body[DIALECT_TEXT_MAX];
} order_text;

// A trait of the provider's servers. Where it is SOMETIMES, each world draws it.
typedef enum habit {
    HABIT_NEVER,
    HABIT_ALWAYS,
    HABIT_SOMETIMES,
} habit;

// The profile itself says whether keys are claimed atomically, how long they are kept and which
// queries exist.
typedef struct dialect {
    const tillonce_profile *profile;
    unsigned kinds;        // bits of tillonce_kind, with TILLONCE_PAYMENT among them
    unsigned results;      // bits of the results that `word` knows; at least DONE and DECLINED
    habit answers_queries; // serves the profile's lookup and close
    habit stores_declines;
    habit marks_replays;
    bool names_key;          // a lookup's answer says which key it is about
    bool close_does_nothing; // it only asks to stop, and always comes too late
    // The text must differ when the amount does.
    void (*compose)(const order *wanted, order_text *text);
    // Copies the key out of a send, a lookup or a close. False if the provider would find none.
    bool (*find_key)(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]);
    void (*word)(const reply *said, answer *out);
} dialect;

extern const dialect *const dialects[];
extern const size_t dialect_count;

// For writing dialects.

// The value of a request's header, or NULL.
const char *request_header(const tillonce_request *request, const char *name);
// Copies the letters, digits and dashes that follow `prefix` in `text`, which may be NULL.
bool key_after(const char *text, const char *prefix, char key[TILLONCE_KEY_LENGTH + 1]);
// Both strings must outlive the answer.
void answer_header(answer *out, const char *name, const char *value);
// Appends to the body.
__attribute__((format(printf, 2, 3))) void answer_print(answer *out, const char *format, ...);

#endif
