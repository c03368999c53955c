// The verbs that record a decision about one intent: ack and resolve.
#include "report.h"
#include "text.h"

#include <stdlib.h>

static int ack_run(struct session *session) {
    tillonce_intent intent;
    int code = session_find(session, &intent);
    if (code == EXIT_SUCCESS) {
        code =
            session_check(session, tillonce_acknowledge(session->client, &intent, TILLONCE_SYNC));
    }
    return code == EXIT_SUCCESS ? report_intents(session, &intent, 1, REPORT_LINE) : code;
}

const struct verb verb_ack = {
    .name = "ack",
    .summary = "say that an outcome has been dealt with",
    .details =
        "Says that a succeeded or failed intent has been dealt with. Until then, list and\n"
        "resume keep printing it. A repeat does nothing.",
    .required = OPTION(STORE) | OPTION(REF),
    .optional = OPTIONS_COMMON | OPTION(ATTEMPT) | OPTION(WAIT),
    .bare = OPTION(REF),
    .access = STORE_WRITE,
    .run = ack_run,
};

static int resolve_run(struct session *session) {
    const struct options *options = &session->options;
    tillonce_intent intent;
    int code = session_find(session, &intent);
    // The verdict may be a repeat of the one for the attempt before.
    if (code == EXIT_SUCCESS && intent.follows_resolved && intent.state == TILLONCE_REVIEW &&
        !options_have(options, OPTION(ATTEMPT))) {
        complain(
            "%s: an earlier attempt was resolved already. If you mean the new one, add --attempt "
            "%s",
            intent.ref, intent.key);
        return EXIT_ERROR;
    }
    if (code == EXIT_SUCCESS) {
        code = session_check(
            session, tillonce_resolve(session->client, &intent, options->as, options->note));
    }
    return code == EXIT_SUCCESS ? report_intents(session, &intent, 1, REPORT_LINE) : code;
}

const struct verb verb_resolve = {
    .name = "resolve",
    .summary = "settle an intent in review, on a person's word",
    .details =
        "Settles an intent in review. Look its key or provider id up in the provider's own\n"
        "records first: only the server can take a verdict back. It cannot be called failed while "
        "a\n"
        "request may still arrive. Once an attempt has been resolved, the next needs --attempt.",
    .required = OPTION(STORE) | OPTION(REF) | OPTION(AS) | OPTION(NOTE),
    .optional = OPTIONS_COMMON | OPTION(ATTEMPT) | OPTION(WAIT),
    .bare = OPTION(REF),
    .access = STORE_WRITE,
    .run = resolve_run,
};
