// A checkout on the easy API, with a link in libcurl's place.
#include "plain_http.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/link.h>
#include <tillonce/tillonce.h>

static void call_start(void *context, tillonce_call *call, const tillonce_call_request *request) {
    const char *url = context;
    tillonce_call_ending ending = {.failure = TILLONCE_REASON_NO_ANSWER};
    if (tillonce_call_may_send(call)) {
        const char *body = plain_http(request->method, request->url + strlen(url), request->headers,
                                      request->header_count, request->body, request->body_size,
                                      &ending.http_status);
        tillonce_call_body(call, body, strlen(body));
        ending.failure = TILLONCE_REASON_NONE;
    }
    tillonce_call_finish(call, &ending);
}

// Each call is finished before start returns.
static void call_abort(void *context, tillonce_call *call) {
    (void)context;
    (void)call;
}

int main(void) {
    char *url = getenv("TILLONCE_URL");
    tillonce_link link = {.context = url, .start = call_start, .abort = call_abort};
    tillonce_config config = tillonce_defaults("till.store", url);
    config.link = &link;
    tillonce_operation sale = {.ref = "104", .path = "/payments", .body = "{\"amount\": 1250}"};
    tillonce_client *till;
    tillonce_intent intent;
    bool error = tillonce_open(&config, &till) || tillonce_submit(till, &sale, &intent) ||
                 tillonce_wait(till, &intent, 60000);
    puts(error ? tillonce_last_error() : tillonce_advice(&intent));
    tillonce_close(till);
    return error;
}
