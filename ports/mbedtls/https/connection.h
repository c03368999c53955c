// One HTTP/1.1 connection, for one request at a time. Nothing in it blocks or resends.
#ifndef TILLONCE_HTTPS_CONNECTION_H
#define TILLONCE_HTTPS_CONNECTION_H

#include "answer.h"
#include "request.h"
#include "trust.h"

typedef enum tlh_stage {
    TLH_CLOSED,
    TLH_IDLE, // open, with no request
    TLH_REUSING,
    TLH_CONNECTING,
    TLH_SHAKING,
    TLH_READY, // the request may leave once its owner agrees
    TLH_SENDING,
    TLH_RECEIVING,
} tlh_stage;

typedef enum tlh_progress {
    TLH_WAITS, // for the stream
    TLH_MOVED, // run it again soon
    TLH_ENDED,
} tlh_progress;

typedef struct tlh_ending {
    tillonce_reason failure;
    uint32_t status;
    bool may_be_cut; // a bare hang-up ended the body, and anyone on the path can cause one
    const char *detail;
    int tls_error;
} tlh_ending;

typedef struct tlh_connection {
    const tillonce_stream *stream;
    tlh_owner owner;
    tlh_stage stage;
    bool stream_closed;
    bool stream_waits;  // its last call moved nothing
    bool wants_to_send; // it waits for room in the stream, not for bytes from it
    uint64_t idle_since_ms;
    tlh_check check; // its `trust` is NULL for plain HTTP
    mbedtls_ssl_context ssl;
    char *request;
    size_t request_size;
    size_t request_sent;
    tlh_answer answer;
    tlh_ending ending; // once it has ended
} tlh_connection;

// Takes the TLS buffers, for good. Needs tlh_connection_free() even if it fails.
bool tlh_connection_init(tlh_connection *connection, const tillonce_stream *stream,
                         tlh_trust *trust, tlh_owner owner);
void tlh_connection_free(tlh_connection *connection);

// Copies the request. False if there is no memory for that.
bool tlh_connection_begin(tlh_connection *connection, const tlh_request *request);

// Also notices when an idle connection is closed.
tlh_progress tlh_connection_run(tlh_connection *connection, const tillonce_time *now);

// Drops the request too, and aborts the stream if any of it was written.
void tlh_connection_close(tlh_connection *connection);

#endif
