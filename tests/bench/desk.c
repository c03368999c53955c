#include "desk.h"

#include <string.h>
#include <tillonce/link.h>

static char paid[OUTCOME_BYTES + 1];

static void link_start(void *context, tillonce_call *call, const tillonce_call_request *request) {
    (void)context;
    tillonce_call_ending ending = {.failure = TILLONCE_REASON_NO_ANSWER};
    if (tillonce_call_may_send(call)) {
        char document[384];
        const char *answer = paid;
        ending = (tillonce_call_ending){.http_status = 201};
        const char *key = strstr(request->url, "/intents/");
        if (key != NULL) {
            bench_found(document, sizeof document, key + strlen("/intents/"), paid);
            answer = document;
            ending.http_status = 200;
        }
        tillonce_call_body(call, answer, strlen(answer));
    }
    tillonce_call_finish(call, &ending);
}

static void link_abort(void *context, tillonce_call *call) {
    (void)context;
    (void)call;
}

tillonce_config desk_config(const char *store) {
    static const tillonce_link link = {.start = link_start, .abort = link_abort};
    if (paid[0] == '\0') {
        bench_paid(paid, OUTCOME_BYTES);
    }
    tillonce_config config = tillonce_defaults(store, BENCH_URL);
    config.link = &link;
    config.token = "bench";
    return config;
}

void desk_finish(tillonce_client *client, tillonce_intent *intent) {
    MUST(tillonce_wait(client, intent, 60000));
    REQUIRE(intent->state == TILLONCE_SUCCEEDED);
    MUST(tillonce_acknowledge(client, intent, TILLONCE_LAZY));
}
