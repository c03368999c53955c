#include "till_network.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Unix seconds on the server's clock when the test's clock reads 0.
#define SERVER_EPOCH 1798761600U

static void keep(const till *self, const sale *about, const char *broken) {
    if (broken) {
        till_fail(self, about, broken);
    }
}

static const char *key_of(const tillonce_request *request) {
    if (request->purpose != TILLONCE_SEND) {
        return request->path + strlen("/intents/");
    }
    for (size_t i = 0; i < request->header_count; i++) {
        if (strcmp(request->headers[i].name, "Idempotency-Key") == 0) {
            return request->headers[i].value;
        }
    }
    return "";
}

static void transport_start(void *context, tillonce_exchange *exchange,
                            const tillonce_request *request) {
    till *self = context;
    sale *about = ledger_find_key(&self->books, key_of(request));
    if (!about) {
        till_fail(self, NULL, "a request under a key that the application was never given");
    }
    if (request->purpose == TILLONCE_SEND) {
        sale_body(about, self->body);
        if (strcmp(request->path, TILL_PATH) != 0 || request->body_size != about->body_size ||
            memcmp(request->body, self->body, about->body_size) != 0) {
            till_fail(self, about, "sent with other bytes than were submitted");
        }
    }
    till_flight *flight = self->flights;
    while (flight->exchange) {
        flight++;
    }
    *flight = (till_flight){exchange, request->purpose, about};
}

static void transport_abort(void *context, tillonce_exchange *exchange) {
    till *self = context;
    for (till_flight *flight = self->flights; flight < self->flights + TILL_EXCHANGES; flight++) {
        if (flight->exchange == exchange) {
            flight->exchange = NULL;
        }
    }
}

static uint32_t transport_parse_date(const char *text) {
    return (uint32_t)strtoul(text, NULL, 10);
}

tillonce_transport till_transport(till *self) {
    return (tillonce_transport){.context = self,
                                .start = transport_start,
                                .abort = transport_abort,
                                .parse_date = transport_parse_date};
}

static void answer_with(till *self, tillonce_exchange *exchange, const ledger_answer *answer) {
    char date[16];
    snprintf(date, sizeof date, "%u", SERVER_EPOCH + (unsigned)(self->now.monotonic_ms / 1000));
    tillonce_exchange_header(exchange, "Date", date);
    if (answer->replayed) {
        tillonce_exchange_header(exchange, "Idempotent-Replayed", "true");
    }
    size_t size = strlen(answer->body);
    tillonce_exchange_body(exchange, answer->body, size);
    tillonce_exchange_finish(exchange, &self->now,
                             &(tillonce_ending){.failure = TILLONCE_REASON_NONE,
                                                .http_status = answer->status,
                                                .kept = answer->body,
                                                .kept_size = size});
}

static void carry(till *self, till_flight flight) {
    tillonce_ending ending = {.failure = TILLONCE_REASON_OFFLINE};
    if (self->network == TILL_OFFLINE || !tillonce_exchange_may_send(flight.exchange, &self->now)) {
        tillonce_exchange_finish(flight.exchange, &self->now, &ending);
        return;
    }
    sale *about = flight.about;
    keep(self, about, sale_depart(about, flight.purpose, about->key));
    if (about->kind != TILLONCE_PAYMENT && flight.purpose == TILLONCE_SEND &&
        !sale_is_charged(ledger_relative(&self->books, about))) {
        till_fail(self, about, "a follow-up was sent for a payment that did not go through");
    }
    ledger_answer answer;
    if (self->network == TILL_DELAYS_REQUESTS) {
        about->delayed = about->delayed || flight.purpose == TILLONCE_SEND;
    } else {
        keep(self, about, sale_serve(about, flight.purpose, &answer));
    }
    if (self->network == TILL_ONLINE) {
        answer_with(self, flight.exchange, &answer);
        return;
    }
    ending.failure = TILLONCE_REASON_NO_ANSWER;
    tillonce_exchange_finish(flight.exchange, &self->now, &ending);
}

bool till_carry(till *self) {
    bool any = false;
    for (till_flight *flight = self->flights; flight < self->flights + TILL_EXCHANGES; flight++) {
        till_flight taken = *flight;
        flight->exchange = NULL;
        if (taken.exchange) {
            any = true;
            carry(self, taken);
        }
    }
    return any;
}

void till_deliver_delayed(till *self) {
    for (sale *item = self->books.sales; item < self->books.sales + LEDGER_SALES; item++) {
        if (item->delayed) {
            ledger_answer lost;
            item->delayed = false;
            keep(self, item, sale_serve(item, TILLONCE_SEND, &lost));
        }
    }
}
