#include "check_wire.h"

#include "../../../ports/curl/fetch.h"
#include "../../core/engine/engine.h"
#include "../../profiles/query.h"
#include "../profile_files/schema.h"
#include "../url.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/posix.h>

#define TRIAL_MARK "{trial}"
#define TRIAL_DIGITS 8
// For the key, and for a query behind the operation.
#define DRAFT_SPARE 8192

// Holds the racers until each has connected or given up.
struct gate {
    pthread_mutex_t mutex;
    pthread_cond_t opened;
    unsigned awaited;
};

struct attempt {
    const struct wire *wire;
    struct wire_request request;
    struct wire_answer *answer;
    struct gate *gate; // NULL once it has been passed
    tillonce_exchange exchange;
    size_t kept;
};

tillonce_error wire_open(struct wire *wire, const tl_check_config *config) {
    *wire = (struct wire){.config = *config, .headers.profile = config->profile};
    bool loopback = false;
    tillonce_error error = tl_url_normalise(config->url, &wire->url, &loopback);
    if (loopback && !config->http.proxy) {
        wire->config.http.proxy = "";
    }
    for (const char *const *line = config->headers; *line && error == TILLONCE_OK; line++) {
        error = tl_headers_add_line(&wire->headers, *line);
    }
    if (config->token && error == TILLONCE_OK) {
        error = tillonce_credentials_token(&wire->headers, config->token);
    }
    tl_fetch_init();
    return error;
}

void wire_close(struct wire *wire) {
    tl_headers_clear(&wire->headers);
    free(wire->url);
}

// The operation, with a name of the trial's own for each "{trial}".
static tillonce_draft operation_draft(const struct attempt *attempt) {
    const tl_check_config *options = &attempt->wire->config;
    const char *body = attempt->request.body;
    size_t path_size = strlen(options->path) + 1;
    size_t capacity = 2 * (path_size + strlen(body)) + DRAFT_SPARE;
    tillonce_draft draft = {
        .text = malloc(capacity),
        .capacity = capacity,
        .purpose = attempt->request.purpose,
        .kind = options->kind,
        .key = attempt->exchange.key,
        .nonce = (uint32_t)tillonce_now().monotonic_ms * 2654435761U,
        .ref = attempt->request.key,
        .ref_size = TRIAL_DIGITS,
    };
    if (!draft.text) {
        return draft;
    }
    tillonce_draft_splice(&draft, 0, 0, options->path, path_size);
    tillonce_draft_splice(&draft, path_size, 0, body, strlen(body));
    const char *mark;
    while ((mark = memmem(draft.text, draft.size, TRIAL_MARK, strlen(TRIAL_MARK)))) {
        tillonce_draft_splice(&draft, (size_t)(mark - draft.text), strlen(TRIAL_MARK), draft.ref,
                              draft.ref_size);
    }
    draft.operation = draft.text;
    draft.operation_size = draft.size;
    return draft;
}

static bool request_draft(const tillonce_profile *profile, tillonce_draft *draft,
                          tillonce_method *method) {
    if (draft->purpose == TILLONCE_SEND) {
        return !profile->rewrite || profile->rewrite(profile, draft);
    }
    const tillonce_route *route =
        draft->purpose == TILLONCE_LOOKUP ? &profile->lookup : &profile->close;
    *method = route->method;
    draft->text += draft->size;
    draft->capacity -= draft->size;
    draft->size = 0;
    return tlo_query_draft(profile, route, draft);
}

static void gate_arrive(struct gate *gate, bool waits) {
    pthread_mutex_lock(&gate->mutex);
    if (--gate->awaited == 0) {
        pthread_cond_broadcast(&gate->opened);
    }
    while (waits && gate->awaited != 0) {
        pthread_cond_wait(&gate->opened, &gate->mutex);
    }
    pthread_mutex_unlock(&gate->mutex);
}

static void attempt_fail(const struct attempt *attempt, tillonce_error error) {
    *attempt->answer = (struct wire_answer){0};
    snprintf(attempt->answer->text, sizeof attempt->answer->text, "%s", tillonce_strerror(error));
}

static bool on_connected(void *context) {
    struct attempt *attempt = context;
    if (attempt->gate) {
        gate_arrive(attempt->gate, true);
        attempt->gate = NULL;
    }
    return true;
}

static void on_header(void *context, const char *name, const char *value) {
    struct attempt *attempt = context;
    tillonce_exchange_header(&attempt->exchange, name, value);
}

static bool on_body(void *context, const void *data, size_t size) {
    struct attempt *attempt = context;
    size_t taken = size < WIRE_KEPT - attempt->kept ? size : WIRE_KEPT - attempt->kept;
    memcpy(attempt->answer->text + attempt->kept, data, taken);
    attempt->kept += taken;
    return !attempt->request.hang_up && tillonce_exchange_body(&attempt->exchange, data, size);
}

static void answer_judge(struct attempt *attempt) {
    struct wire_answer *answer = attempt->answer;
    tillonce_exchange *exchange = &attempt->exchange;
    exchange->kind = (uint8_t)attempt->wire->config.kind;
    tlo_evidence_judge(exchange, &(tillonce_ending){.http_status = answer->status});
    answer->meaning = (tillonce_meaning)exchange->meaning;
    answer->replayed = exchange->replayed;
    answer->retention_ms = exchange->retention_ms;
    memcpy(answer->id, exchange->provider_id, sizeof answer->id);
}

static void request_perform(struct attempt *attempt, const tillonce_call_request *request) {
    const tl_fetch fetch = {.options = &attempt->wire->config.http,
                            .timeout_ms = attempt->wire->config.wait_ms,
                            .hang_up = attempt->request.hang_up,
                            .listener = {attempt, on_connected, on_header, on_body}};
    struct wire_answer *answer = attempt->answer;
    answer->status = tl_fetch_run(&fetch, request, answer->text, sizeof answer->text);
    if (answer->status != 0) {
        answer_judge(attempt);
    }
}

static bool header_fill(tl_headers *headers, const char *name, const char *value) {
    return !name || !value || tl_headers_fill(headers, &(tillonce_header){name, value}, 1);
}

static void request_send(struct attempt *attempt, const tillonce_draft *draft,
                         tillonce_method method) {
    const struct wire *wire = attempt->wire;
    const tillonce_profile *profile = wire->config.profile;
    size_t path_size = strlen(draft->text) + 1;
    char key[TILLONCE_KEY_LENGTH + 3];
    snprintf(key, sizeof key, profile->key_quoted ? "\"%s\"" : "%s", attempt->exchange.key);
    tl_headers headers = {.profile = profile};
    bool filled =
        tl_headers_fill(&headers, wire->headers.items, wire->headers.count) &&
        header_fill(&headers, profile->key_header, draft->purpose == TILLONCE_SEND ? key : NULL) &&
        header_fill(&headers, "Content-Type",
                    draft->size > path_size ? profile->content_type : NULL);
    for (size_t i = 0; filled && i < TL_PROFILE_HEADERS; i++) {
        filled = header_fill(&headers, profile->headers[i].name, profile->headers[i].value);
    }
    char *url;
    if (!filled || asprintf(&url, "%s%s", wire->url, draft->text) < 0) {
        attempt_fail(attempt, TILLONCE_ERR_MEMORY);
        tl_headers_clear(&headers);
        return;
    }
    request_perform(attempt, &(tillonce_call_request){.method = tl_method_words[method],
                                                      .url = url,
                                                      .body = draft->text + path_size,
                                                      .body_size = draft->size - path_size,
                                                      .headers = headers.items,
                                                      .header_count = headers.count});
    free(url);
    tl_headers_clear(&headers);
}

static void *attempt_run(void *context) {
    struct attempt *attempt = context;
    const tillonce_profile *profile = attempt->wire->config.profile;
    // Judging an answer needs no more of a core than this.
    const tillonce_core_config config = {.transport = &(tillonce_transport){0}};
    tillonce_core core = {.config = &config, .profile = profile};
    attempt->exchange = (tillonce_exchange){.core = &core,
                                            .purpose = (uint8_t)attempt->request.purpose,
                                            .retention_ms = TILLONCE_UNSTATED};
    tlo_json_init(&attempt->exchange.json);
    size_t unsent = profile->key_length ? TILLONCE_KEY_LENGTH - (size_t)profile->key_length : 0;
    snprintf(attempt->exchange.key, sizeof attempt->exchange.key, "%s",
             attempt->request.key + unsent);
    *attempt->answer = (struct wire_answer){0};

    tillonce_draft draft = operation_draft(attempt);
    char *memory = draft.text;
    tillonce_method method = attempt->wire->config.method;
    if (!memory) {
        attempt_fail(attempt, TILLONCE_ERR_MEMORY);
    } else if (request_draft(profile, &draft, &method)) {
        request_send(attempt, &draft, method);
    } else {
        attempt_fail(attempt, TILLONCE_ERR_BAD_BODY);
    }
    free(memory);
    attempt->exchange.core = NULL;
    if (attempt->gate) {
        gate_arrive(attempt->gate, false);
    }
    return NULL;
}

void wire_ask(const struct wire *wire, struct wire_request request, struct wire_answer *answer) {
    attempt_run(&(struct attempt){.wire = wire, .request = request, .answer = answer});
}

void wire_race(const struct wire *wire, struct wire_request request,
               struct wire_answer answers[WIRE_RACERS]) {
    struct attempt attempts[WIRE_RACERS];
    pthread_t threads[WIRE_RACERS];
    bool started[WIRE_RACERS];
    struct gate gate = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, WIRE_RACERS};
    for (size_t i = 0; i < WIRE_RACERS; i++) {
        attempts[i] = (struct attempt){
            .wire = wire, .request = request, .answer = &answers[i], .gate = &gate};
        started[i] = pthread_create(&threads[i], NULL, attempt_run, &attempts[i]) == 0;
        if (!started[i]) {
            attempt_fail(&attempts[i], TILLONCE_ERR_SYSTEM);
            gate_arrive(&gate, false);
        }
    }
    for (size_t i = 0; i < WIRE_RACERS; i++) {
        if (started[i]) {
            pthread_join(threads[i], NULL);
        }
    }
    pthread_cond_destroy(&gate.opened);
    pthread_mutex_destroy(&gate.mutex);
}
