// Single requests for check-server. A client never repeats a key on purpose, so these go around it,
// through the library's own code for drafting requests and judging answers.
#ifndef CLI_CHECK_WIRE_H
#define CLI_CHECK_WIRE_H

#include "session.h"

#include "../sdk/client/headers.h"

enum {
    WIRE_RACERS = 8,
    WIRE_KEPT = 4096,
};

struct wire {
    const struct options *options;
    const tillonce_profile *profile;
    tillonce_http_options http;
    tl_headers headers;
    char *url;
};

struct wire_request {
    tillonce_purpose purpose;
    const char *key;  // the whole UUID
    const char *body; // of the operation
    bool hang_up;     // as soon as the request has left
};

struct wire_answer {
    uint32_t status; // 0 if none came; `text` then says why
    tillonce_meaning meaning;
    uint32_t retention_ms;
    bool replayed;
    char id[TILLONCE_PROVIDER_ID_MAX + 1];
    char text[WIRE_KEPT + 1]; // the body's start
};

// Returns EXIT_SUCCESS, or says what is wrong and returns the exit code. Close it either way.
int wire_open(struct wire *wire, const struct session *session, const tillonce_profile *profile,
              const char *token);
void wire_close(struct wire *wire);

void wire_ask(const struct wire *wire, struct wire_request request, struct wire_answer *answer);
// Connects for each copy, then lets them all go at the same moment.
void wire_race(const struct wire *wire, struct wire_request request,
               struct wire_answer answers[WIRE_RACERS]);

#endif
