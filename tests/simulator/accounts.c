// Who the till calls as, and where: tokens, accounts, the header that selects one, and moves.
#include "world.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define FIRST_URL "https://shop.example"
#define NEW_URL "https://pay.shop.example"

void accounts_draw(world *w) {
    tillonce_endpoint *endpoint = &w->device.config.endpoint;
    const char *selectors = endpoint->profile->account_selectors;
    endpoint->url = FIRST_URL;
    endpoint->account = random_one_in(w, 2) ? "shop" : NULL;
    w->server.states_account = endpoint->profile->account_header && random_one_in(w, 2);
    w->server.move_loses_keys = w->rates[FAULT_MOVE] && random_one_in(w, 2);
    if (endpoint->account) {
        w->rates[FAULT_OTHER_ACCOUNT] = 0; // the integrator's word is true
    }
    if (selectors) {
        snprintf(w->device.selector, sizeof w->device.selector, "%.*s",
                 (int)strcspn(selectors, "|"), selectors);
    }
    TRACE(w, NULL, "the account is %sconfigured, and %sstated by the server",
          endpoint->account ? "" : "not ", w->server.states_account ? "" : "not ");
}

bool accounts_are_one(const world *w) {
    return !w->rates[FAULT_OTHER_ACCOUNT] && !w->server.move_loses_keys;
}

void accounts_expire_token(world *w, event *e) {
    (void)e;
    TRACE(w, NULL, "the token expires");
    w->server.credential++;
}

void accounts_change(world *w, event *e) {
    accounts_expire_token(w, e);
    TRACE(w, NULL, "THE NEXT TOKEN IS ANOTHER ACCOUNT'S");
    w->server.account++;
}

void accounts_take_token(world *w) {
    w->device.credential = w->server.credential;
    w->device.account = w->server.account;
}

bool accounts_is_selected(const world *w) {
    return w->device.config.endpoint.selectors[0].name;
}

void accounts_reconfigure(world *w) {
    device *d = &w->device;
    if (d->selector[0] && world_fault(w, FAULT_ACCOUNT_HEADER)) {
        bool selects = !accounts_is_selected(w);
        TRACE(w, NULL, "THE ACCOUNT'S HEADER IS %s", selects ? "SET" : "FORGOTTEN");
        d->config.endpoint.selectors[0] =
            selects ? (tillonce_header){d->selector, "acct_1"} : (tillonce_header){0};
    }
    if (!d->moved && !d->config.create && world_fault(w, FAULT_MOVE)) {
        TRACE(w, NULL, "THE SERVER MOVES, %s its keys",
              w->server.move_loses_keys ? "without" : "with");
        d->moved = true;
        d->attempts_before_move = w->attempt_count;
        d->config.endpoint.url = NEW_URL;
    }
}

// A power cut or a restore may have undone the last call, so each start repeats it.
tillonce_error accounts_follow_move(world *w) {
    uint32_t count;
    return w->device.moved ? tillonce_core_move_endpoint(w->device.core, FIRST_URL, &count)
                           : TILLONCE_OK;
}

uint32_t accounts_sign(world *w, tillonce_exchange *exchange, const attempt *a,
                       const tillonce_request *request) {
    const device *d = &w->device;
    char token[24];
    snprintf(token, sizeof token, "Bearer %" PRIu32, d->credential);
    tillonce_exchange_credential(exchange, "Authorization", token);

    bool selected = d->selector[0] && request_header(request, d->selector);
    // The headers are erased with the request.
    bool is_erased = a->resolving != TILLONCE_QUEUED && a->ack_asked;
    world_require(w, a->sale,
                  selected == a->selected || is_erased || request->purpose == TILLONCE_PROBE,
                  "broken promise 1 (once): a request selects another account than its submit");
    return 4 * d->account + (d->moved && w->server.move_loses_keys ? 2 : 0) + (selected ? 1 : 0);
}
