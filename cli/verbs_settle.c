// The verbs that record a decision about one intent: ack and resolve.
#include "report.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>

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

// A reference alone names its latest attempt, but the server may have contradicted an earlier one.
static void earlier_reviews_name(struct session *session, const tillonce_intent *latest) {
    tillonce_filter filter = {.states = TILLONCE_BIT(TILLONCE_REVIEW), .ref_prefix = latest->ref};
    tillonce_intent *intents = NULL;
    size_t count = 0;
    (void)tillonce_list(session->client, &filter, &intents, &count);
    for (size_t i = 0; i < count; i++) {
        if (intents[i].id < latest->id && strcmp(intents[i].ref, latest->ref) == 0) {
            complain("%s: an earlier attempt is in review. To resolve that one, add --attempt %s",
                     latest->ref, intents[i].key);
        }
    }
    free(intents);
}

static int resolve_run(struct session *session) {
    const struct options *options = &session->options;
    tillonce_intent intent;
    int code = session_find(session, &intent);
    if (code == EXIT_SUCCESS && !options_have(options, OPTION(ATTEMPT))) {
        earlier_reviews_name(session, &intent);
    }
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
