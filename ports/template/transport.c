// One request at a time: set tillonce_limits.exchanges to 1.
#include "board.h"
#include "port.h"

#include <string.h>

static struct {
    tillonce_exchange *exchange; // NULL between requests
    char kept[256];              // the answer's start, to be stored with the outcome
    size_t kept_size;
} current;

static void transport_start(void *context, tillonce_exchange *exchange,
                            const tillonce_request *request) {
    (void)context;
    current.exchange = exchange;
    current.kept_size = 0;
    tillonce_exchange_credential(exchange, "Authorization", board_http_begin(request));
}

static void transport_abort(void *context, tillonce_exchange *exchange) {
    (void)context;
    (void)exchange;
    board_http_end();
    current.exchange = NULL;
}

static void finish(const tillonce_time *now, tillonce_reason failure, uint32_t status) {
    tillonce_exchange *exchange = current.exchange;
    transport_abort(NULL, exchange);
    tillonce_exchange_finish(exchange, now,
                             &(tillonce_ending){.failure = failure,
                                                .http_status = status,
                                                .kept = current.kept,
                                                .kept_size = current.kept_size});
}

static void take_body(const tillonce_time *now, const void *data, size_t size) {
    size_t room = sizeof current.kept - current.kept_size;
    size_t taken = size < room ? size : room;
    memcpy(current.kept + current.kept_size, data, taken);
    current.kept_size += taken;
    if (!tillonce_exchange_body(current.exchange, data, size)) {
        finish(now, TILLONCE_REASON_UNCLEAR_ANSWER, 0);
    }
}

void port_transport_poll(void) {
    while (current.exchange) {
        board_http_event event = board_http_next();
        tillonce_time now = port_now();
        switch (event.kind) {
        case BOARD_HTTP_WAITING:
            return;
        case BOARD_HTTP_CONNECTED:
            // The core's proof that a sale was never sent rests on this order.
            if (tillonce_exchange_may_send(current.exchange, &now)) {
                board_http_send();
            } else {
                finish(&now, TILLONCE_REASON_OFFLINE, 0);
            }
            break;
        case BOARD_HTTP_HEADER:
            tillonce_exchange_header(current.exchange, event.name, event.value);
            break;
        case BOARD_HTTP_BODY:
            take_body(&now, event.data, event.size);
            break;
        case BOARD_HTTP_COMPLETE:
            finish(&now, TILLONCE_REASON_NONE, event.status);
            break;
        case BOARD_HTTP_FAILED:
            finish(&now, event.failure, 0);
            break;
        }
    }
}

const tillonce_transport port_transport = {.start = transport_start, .abort = transport_abort};
