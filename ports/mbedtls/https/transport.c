// The core's transport, on one connection.
#include "../../../sdk/core/basics.h"
#include "connection.h"
#include "date.h"

#include <mbedtls/platform.h>
#include <string.h>

#define IDLE_MS 30000U
#define KEPT_BYTES 256

struct tillonce_https {
    const tillonce_https_config *config;
    tillonce_transport transport;
    tlh_trust trust;
    tlh_connection connection;
    tillonce_exchange *exchange; // NULL between requests
    tlh_ending refusal; // why the request could not begin; the poll reports it, on a shallow stack
    size_t kept_size;
    char kept[KEPT_BYTES]; // the answer's start, to be stored with the outcome
};

static tillonce_time time_now(const tillonce_https *https) {
    return https->config->now(https->config->context);
}

static bool on_ready(void *context) {
    const tillonce_https *https = context;
    tillonce_time now = time_now(https);
    return tillonce_exchange_may_send(https->exchange, &now);
}

static void on_header(void *context, const char *name, const char *value) {
    const tillonce_https *https = context;
    tillonce_exchange_header(https->exchange, name, value);
}

static bool on_body(void *context, const void *data, size_t size) {
    tillonce_https *https = context;
    size_t room = sizeof https->kept - https->kept_size;
    size_t taken = size < room ? size : room;
    memcpy(https->kept + https->kept_size, data, taken);
    https->kept_size += taken;
    return tillonce_exchange_body(https->exchange, data, size);
}

static void exchange_finish(const tillonce_https *https, tillonce_exchange *exchange,
                            const tlh_ending *ending) {
    const tillonce_https_config *config = https->config;
    if (ending->detail != NULL && config->log != NULL) {
        config->log(config->context, ending->detail, ending->tls_error);
    }
    tillonce_time now = time_now(https);
    tillonce_exchange_finish(exchange, &now,
                             &(tillonce_ending){.failure = ending->failure,
                                                .http_status = ending->status,
                                                .kept = https->kept,
                                                .kept_size = https->kept_size});
}

// False if the application has no usable credential.
static bool headers_gather(const tillonce_https_config *config, const tillonce_request *request,
                           tillonce_header *headers, size_t *count) {
    memcpy(headers, request->headers, request->header_count * sizeof *headers);
    *count = request->header_count;
    if (config->credentials != NULL &&
        !config->credentials(config->context, request, headers + *count)) {
        return false;
    }
    size_t end = *count + TILLONCE_HTTPS_CREDENTIALS_MAX;
    for (; *count < end && headers[*count].name != NULL; ++*count) {
        if (!tlh_credential_may_join(request, &headers[*count])) {
            return false;
        }
    }
    return true;
}

static tlh_ending request_begin(tillonce_https *https, const tillonce_request *request) {
    const tillonce_https_config *config = https->config;
    tillonce_header headers[TILLONCE_REQUEST_HEADERS_MAX + TILLONCE_HTTPS_CREDENTIALS_MAX] = {0};
    tlh_request whole = {
        .method = request->method,
        .host = config->tls.host,
        .port = config->port == 443 ? 0 : config->port,
        .base_path = config->base_path != NULL ? config->base_path : "",
        .path = request->path,
        .headers = headers,
        .body = request->body,
        .body_size = request->body_size,
    };
    if (!headers_gather(config, request, headers, &whole.header_count)) {
        return (tlh_ending){.failure = TILLONCE_REASON_CREDENTIALS,
                            .detail = "the credential is missing, or is no valid header"};
    }
    for (size_t i = request->header_count; i < whole.header_count; i++) {
        tillonce_exchange_credential(https->exchange, headers[i].name, headers[i].value);
    }
    uint64_t idle_ms = time_now(https).monotonic_ms - https->connection.idle_since_ms;
    if (request->fresh_connection || idle_ms > (config->idle_ms != 0 ? config->idle_ms : IDLE_MS)) {
        tlh_connection_close(&https->connection);
    }
    if (!tlh_connection_begin(&https->connection, &whole)) {
        return (tlh_ending){.failure = TILLONCE_REASON_OFFLINE,
                            .detail = "the Mbed TLS pool has no room for the request"};
    }
    return (tlh_ending){0};
}

static void transport_start(void *context, tillonce_exchange *exchange,
                            const tillonce_request *request) {
    tillonce_https *https = context;
    if (https->exchange != NULL) {
        exchange_finish(
            https, exchange,
            &(tlh_ending){.failure = TILLONCE_REASON_OFFLINE,
                          .detail = "a request is under way: set limits.exchanges to 1"});
        return;
    }
    https->exchange = exchange;
    https->kept_size = 0;
    https->refusal = request_begin(https, request);
}

static void transport_abort(void *context, tillonce_exchange *exchange) {
    tillonce_https *https = context;
    if (https->exchange == exchange) {
        https->exchange = NULL;
        tlh_connection_close(&https->connection);
    }
}

bool tillonce_https_poll(tillonce_https *https) {
    tillonce_exchange *exchange = https->exchange;
    tlh_ending ending = https->refusal;
    if (exchange == NULL || ending.failure == TILLONCE_REASON_NONE) {
        tillonce_time now = time_now(https);
        tlh_progress progress = tlh_connection_run(&https->connection, &now);
        if (progress != TLH_ENDED) {
            return progress == TLH_MOVED;
        }
        ending = https->connection.ending;
    }
    if (ending.may_be_cut) {
        ending = (tlh_ending){.failure = TILLONCE_REASON_NO_ANSWER,
                              .detail = "the answer had no length, and ended without close_notify"};
    }
    https->exchange = NULL;
    exchange_finish(https, exchange, &ending);
    return true;
}

bool tillonce_https_hang_up(tillonce_https *https) {
    if (https->exchange != NULL) {
        return false;
    }
    tlh_connection_close(&https->connection);
    return true;
}

const tillonce_transport *tillonce_https_transport(const tillonce_https *https) {
    return &https->transport;
}

static bool config_is_whole(const tillonce_https_config *config) {
    const tillonce_stream *stream = &config->stream;
    const char *host = config->tls.host;
    const char *base = config->base_path != NULL ? config->base_path : "";
    return stream->connect != NULL && stream->send != NULL && stream->receive != NULL &&
           stream->close != NULL && stream->abort != NULL && config->now != NULL && host != NULL &&
           host[0] != '\0' && strpbrk(host, " /:\r\n") == NULL &&
           strpbrk(base, " ?#\r\n") == NULL &&
           (base[0] == '\0' || (base[0] == '/' && base[strlen(base) - 1] != '/'));
}

tillonce_error tillonce_https_open(const tillonce_https_config *config, tillonce_https **https) {
    *https = NULL;
    if (!config_is_whole(config) || !TLO_RESERVED_IS_ZERO(config) ||
        !TLO_RESERVED_IS_ZERO(&config->stream) || !TLO_RESERVED_IS_ZERO(&config->tls)) {
        return TILLONCE_ERR_CONFIG;
    }
    tillonce_https *made = mbedtls_calloc(1, sizeof *made);
    if (made == NULL) {
        return TILLONCE_ERR_MEMORY;
    }
    made->config = config;
    made->transport = (tillonce_transport){.context = made,
                                           .start = transport_start,
                                           .abort = transport_abort,
                                           .parse_date = tlh_date_parse};
    tillonce_error error = tlh_trust_init(&made->trust, &config->tls);
    if (error == TILLONCE_OK &&
        !tlh_connection_init(&made->connection, &config->stream, &made->trust,
                             (tlh_owner){made, on_ready, on_header, on_body})) {
        error = TILLONCE_ERR_MEMORY;
    }
    if (error != TILLONCE_OK) {
        tillonce_https_close(made);
        return error;
    }
    *https = made;
    return TILLONCE_OK;
}

void tillonce_https_close(tillonce_https *https) {
    if (https != NULL) {
        tlh_connection_free(&https->connection);
        tlh_trust_free(&https->trust);
        mbedtls_free(https);
    }
}
