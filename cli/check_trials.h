// The trials of check-server: see docs/profiles.md.
#ifndef CLI_CHECK_TRIALS_H
#define CLI_CHECK_TRIALS_H

#include "check_wire.h"

#include <jansson.h>

// The most that the trials can run on a server that does not deduplicate at all.
enum {
    CHECK_OPERATIONS_MAX = 40
};

enum finding {
    FINDING_PASS,
    FINDING_NOTE, // the server lacks something that a client can do without
    FINDING_UNSURE,
    FINDING_FAIL,
};

struct check {
    const struct wire *wire;
    const char *body;
    void (*report)(struct check *check, const char *trial, enum finding finding, const char *text);

    enum finding worst;
    unsigned operations; // keys that ran, each of which should have had one effect
    json_t *settings;    // members of a profile that match the findings
};

// Runs the trials in turn, as far as the server lets them mean anything.
void check_run(struct check *check);

#endif
