#include "check_wire.h"

#include "text.h"

#include "../ports/curl/transfer.h"
#include "../sdk/client/profile_files/schema.h"
#include "../sdk/client/url.h"
#include "../sdk/core/engine/engine.h"
#include "../sdk/profiles/query.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/posix.h>

#define TRIAL_MARK "{trial}"
#define TRIAL_DIGITS 8
// For the key, and for a query behind the operation.
#define DRAFT_SPARE 8192

struct attempt {
    const struct wire *wire;
    struct wire_request request;
    struct wire_answer *answer;
    pthread_barrier_t *start; // NULL once it has been passed
    tillonce_exchange exchange;
    size_t kept;
};

int wire_open(struct wire *wire, const struct session *session, const tillonce_profile *profile,
              const char *token) {
    const struct options *options = &session->options;
    *wire = (struct wire){
        .options = options,
        .profile = profile,
        .http = session_http_options(session),
        .headers.profile = profile,
    };
    bool loopback = false;
    tillonce_error error = tl_url_normalise(options->url, &wire->url, &loopback);
    wire->http.proxy = loopback && !options->proxy ? "" : options->proxy;
    for (const char *const *line = options->headers; *line && error == TILLONCE_OK; line++) {
        error = tl_headers_add_line(&wire->headers, *line);
    }
    if (token && error == TILLONCE_OK) {
        error = tillonce_credentials_token(&wire->headers, token);
    }
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return session_check(session, error);
}

void wire_close(struct wire *wire) {
    tl_headers_clear(&wire->headers);
    free(wire->url);
}

// The operation, with a name of the trial's own for each "{trial}".
static tillonce_draft operation_draft(const struct attempt *attempt) {
    const struct options *options = attempt->wire->options;
    const char *body = attempt->request.body;
    size_t path_size = strlen(options->path) + 1;
    size_t capacity = 2 * (path_size + strlen(body)) + DRAFT_SPARE;
    tillonce_draft draft = {
        .text = allocated(malloc(capacity)),
        .capacity = capacity,
        .purpose = attempt->request.purpose,
        .kind = options->kind,
        .key = attempt->exchange.key,
        .nonce = (uint32_t)tillonce_now().monotonic_ms * 2654435761U,
        .ref = attempt->request.key,
        .ref_size = TRIAL_DIGITS,
    };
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

static void start_await(struct attempt *attempt) {
    if (attempt->start) {
        pthread_barrier_wait(attempt->start);
        attempt->start = NULL;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature
static int on_connected(void *context, char *peer, char *local, int peer_port, int local_port) {
    (void)peer, (void)local, (void)peer_port, (void)local_port;
    start_await(context);
    return CURL_PREREQFUNC_OK;
}

static int on_progress(void *context, curl_off_t expected, curl_off_t received, curl_off_t size,
                       curl_off_t sent) {
    (void)context, (void)expected, (void)received;
    return sent > 0 && sent == size;
}

static size_t on_header(char *data, size_t one, size_t size, void *context) {
    (void)one;
    struct attempt *attempt = context;
    char *line = allocated(strndup(data, size));
    line[strcspn(line, "\r\n")] = '\0';
    char *value = strchr(line, ':');
    if (value) {
        *value++ = '\0';
        tillonce_exchange_header(&attempt->exchange, line, value + strspn(value, " \t"));
    }
    free(line);
    return attempt->request.hang_up ? 0 : size;
}

static size_t on_body(char *data, size_t one, size_t size, void *context) {
    (void)one;
    struct attempt *attempt = context;
    size_t taken = size < WIRE_KEPT - attempt->kept ? size : WIRE_KEPT - attempt->kept;
    memcpy(attempt->answer->text + attempt->kept, data, taken);
    attempt->kept += taken;
    return tillonce_exchange_body(&attempt->exchange, data, size) ? size : 0;
}

static void answer_judge(struct attempt *attempt, CURL *easy) {
    struct wire_answer *answer = attempt->answer;
    tillonce_exchange *exchange = &attempt->exchange;
    long status = 0;
    curl_easy_getinfo(easy, CURLINFO_RESPONSE_CODE, &status);
    exchange->kind = (uint8_t)attempt->wire->options->kind;
    answer->status = (uint32_t)status;
    tlo_evidence_judge(exchange, &(tillonce_ending){.http_status = answer->status});
    answer->meaning = (tillonce_meaning)exchange->meaning;
    answer->replayed = exchange->replayed;
    answer->retention_ms = exchange->retention_ms;
    memcpy(answer->id, exchange->provider_id, sizeof answer->id);
}

static void request_perform(struct attempt *attempt, const tillonce_call_request *request) {
    tl_transfer transfer = {.easy = allocated(curl_easy_init())};
    CURLcode result = tl_transfer_prepare(&transfer, request, &attempt->wire->http);
    CURL *easy = transfer.easy;
    curl_easy_setopt(easy, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(easy, CURLOPT_PREREQDATA, attempt);
    curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(easy, CURLOPT_HEADERDATA, attempt);
    curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(easy, CURLOPT_WRITEDATA, attempt);
    curl_easy_setopt(easy, CURLOPT_XFERINFOFUNCTION, on_progress);
    curl_easy_setopt(easy, CURLOPT_NOPROGRESS, attempt->request.hang_up ? 0L : 1L);
    curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, (long)attempt->wire->options->wait_ms);
    result = result == CURLE_OK ? curl_easy_perform(easy) : result;
    if (result == CURLE_OK) {
        answer_judge(attempt, easy);
    } else {
        snprintf(attempt->answer->text, sizeof attempt->answer->text, "%s",
                 transfer.error[0] ? transfer.error : curl_easy_strerror(result));
    }
    curl_easy_cleanup(easy);
    curl_slist_free_all(transfer.headers);
}

static void header_fill(tl_headers *headers, const char *name, const char *value) {
    if (name && value && !tl_headers_fill(headers, &(tillonce_header){name, value}, 1)) {
        allocated(NULL);
    }
}

static void request_send(struct attempt *attempt, const tillonce_draft *draft,
                         tillonce_method method) {
    const struct wire *wire = attempt->wire;
    const tillonce_profile *profile = wire->profile;
    size_t path_size = strlen(draft->text) + 1;
    char key[TILLONCE_KEY_LENGTH + 3];
    snprintf(key, sizeof key, profile->key_quoted ? "\"%s\"" : "%s", attempt->exchange.key);
    tl_headers headers = {.profile = profile};
    for (size_t i = 0; i < wire->headers.count; i++) {
        header_fill(&headers, wire->headers.items[i].name, wire->headers.items[i].value);
    }
    header_fill(&headers, profile->key_header, draft->purpose == TILLONCE_SEND ? key : NULL);
    header_fill(&headers, "Content-Type", draft->size > path_size ? profile->content_type : NULL);
    for (size_t i = 0; i < TL_PROFILE_HEADERS; i++) {
        header_fill(&headers, profile->headers[i].name, profile->headers[i].value);
    }
    char *url = allocated(malloc(strlen(wire->url) + path_size));
    stpcpy(stpcpy(url, wire->url), draft->text);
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
    const tillonce_profile *profile = attempt->wire->profile;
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
    tillonce_method method = attempt->wire->options->method;
    if (request_draft(profile, &draft, &method)) {
        request_send(attempt, &draft, method);
    } else {
        snprintf(attempt->answer->text, sizeof attempt->answer->text, "%s",
                 tillonce_strerror(TILLONCE_ERR_BAD_BODY));
    }
    free(memory);
    attempt->exchange.core = NULL;
    start_await(attempt);
    return NULL;
}

void wire_ask(const struct wire *wire, struct wire_request request, struct wire_answer *answer) {
    attempt_run(&(struct attempt){.wire = wire, .request = request, .answer = answer});
}

void wire_race(const struct wire *wire, struct wire_request request,
               struct wire_answer answers[WIRE_RACERS]) {
    struct attempt attempts[WIRE_RACERS];
    pthread_t threads[WIRE_RACERS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, WIRE_RACERS);
    for (size_t i = 0; i < WIRE_RACERS; i++) {
        attempts[i] = (struct attempt){
            .wire = wire, .request = request, .answer = &answers[i], .start = &start};
        if (pthread_create(&threads[i], NULL, attempt_run, &attempts[i]) != 0) {
            allocated(NULL);
        }
    }
    for (size_t i = 0; i < WIRE_RACERS; i++) {
        pthread_join(threads[i], NULL);
    }
    pthread_barrier_destroy(&start);
}
