// The life of a request: its turn, its first byte, its time-out and its end.
#include <string.h>

#include "../ledger/ledger.h"
#include "clock.h"
#include "engine.h"
#include "pace.h"

#define EXCHANGES_PER_INTENT 4

// Whether the answer is still needed. If so, and only then, `slot` is still the intent's: ids are
// never used twice.
static bool is_wanted(const tillonce_exchange *exchange) {
    if (exchange->slot->id != exchange->id || exchange->core->error != TILLONCE_OK) {
        return false;
    }
    return tlo_slot_is_open(exchange->slot);
}

bool tlo_exchange_release(tillonce_exchange *exchange) {
    bool wanted = is_wanted(exchange);
    tillonce_core *core = exchange->core;
    exchange->id = 0;
    core->open_exchanges--;
    core->sleep = 0;
    return wanted;
}

// Aborts and frees it. False if its answer is needed no more.
static bool drop(tillonce_exchange *exchange) {
    const tillonce_transport *transport = exchange->core->config->transport;
    transport->abort(transport->context, exchange);
    return tlo_exchange_release(exchange);
}

// Frees an exchange for a request that matters more.
static void give_way(tillonce_exchange *exchange) {
    drop(exchange);
    if (exchange->purpose == TILLONCE_SEND && exchange->sent) {
        tlo_link_time(exchange->core, TILLONCE_FOREVER); // its answer is late
        // The server may work on it for as long as it would have been waited for.
        exchange->slot->lost = true;
        exchange->slot->last_lost = exchange->deadline;
    }
}

// A backlog takes half of the exchanges, which leaves the rest for recovery and for a new sale.
bool tlo_has_room(const tlo_slot *slot) {
    const tillonce_core *core = slot->core;
    uint32_t limit = core->config->limits.exchanges;
    if ((slot->tries == 0 || !slot->sent) && slot != core->newest) {
        limit = (limit + 1) / 2;
    }
    return core->open_exchanges < limit;
}

// A customer's first request does not wait behind another intent's recovery. No exchange is free.
static void make_way_for_sale(tillonce_core *core) {
    for (tillonce_exchange *exchange = core->exchanges; exchange < core->exchanges_end;
         exchange++) {
        // An intent's first send stays. A send counts as an attempt only once it has left.
        if (exchange->purpose != TILLONCE_SEND || exchange->slot->attempts > exchange->sent) {
            // Its intent may have been waiting for this request alone.
            exchange->slot->blocked = true;
            give_way(exchange);
            return;
        }
    }
}

// Whether the intent may start a request now. If so an exchange is free, perhaps by giving way.
static bool take_turn(tlo_slot *slot) {
    tillonce_core *core = slot->core;
    uint32_t limit = core->config->limits.exchanges;
    if (tlo_pace_is_closed(core)) {
        return false;
    }
    if (slot->requests != EXCHANGES_PER_INTENT && core->open_exchanges != limit) {
        return tlo_has_room(slot);
    }
    // A send that can never be repeated is worth more than any question about it.
    tillonce_exchange *spare = slot->query == NULL && slot->key_ttl != 0 ? slot->send : slot->query;
    if (spare == NULL) {
        if (slot == core->newest && !slot->sent) {
            make_way_for_sale(core);
        }
        return tlo_has_room(slot);
    }
    give_way(spare);
    // An intent that is stuck must not keep the last exchange from the others.
    if (!core->some_blocked || limit >= EXCHANGES_PER_INTENT) {
        return true;
    }
    if (slot == core->newest) {
        core->newest = tlo_slot_after(core, slot);
    }
    return false;
}

void tlo_exchange_start(tlo_slot *slot, unsigned purpose) {
    tillonce_core *core = slot->core;
    if (!take_turn(slot)) {
        slot->blocked = true;
        return;
    }
    tillonce_exchange *exchange = core->exchanges;
    while (exchange->id != 0) {
        exchange++;
    }
    memset(exchange, 0, sizeof *exchange);
    core->open_exchanges++;
    exchange->core = core;
    exchange->slot = slot;
    exchange->id = slot->id;
    exchange->purpose = (uint8_t)purpose;
    exchange->kind = slot->kind;
    exchange->deadline = core->now + core->config->settings.connect_timeout_ms;
    exchange->attempts = slot->attempts;
    exchange->credentials = core->credentials;
    exchange->retention_ms = TILLONCE_UNSTATED;
    tlo_json_init(&exchange->json);
    // A first try is paid for only if it fails.
    exchange->tries = slot->tries;
    if (slot->tries != 0 || !tlo_pace_is_easy(core)) {
        tlo_pace_spend(core);
    }
    exchange->trouble = core->trouble;
    // At its cap the count still alternates, for a close and a query to take turns.
    if (++slot->tries > 32) {
        slot->tries = 31;
    }
    if (slot->state == TILLONCE_SENDING) {
        tlo_slot_show(slot, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    }
    // The transport may end the request before this returns. One that cannot be built never will
    // be.
    if (!tlo_request_start(slot, exchange)) {
        tlo_exchange_release(exchange);
        if (purpose == TILLONCE_SEND) {
            slot->flags |= TLO_REJECTED;
        }
        slot->futile[purpose] = true;
        slot->wake = core->now;
    }
}

void tlo_exchanges_reap(tillonce_core *core) {
    for (tillonce_exchange *exchange = core->exchanges; exchange < core->exchanges_end;
         exchange++) {
        if (exchange->id == 0) {
            continue;
        }
        if (!is_wanted(exchange) || tlo_is_due(core, exchange->deadline)) {
            exchange->http_status = 0; // an unfinished body may have named one
            if (drop(exchange)) {
                tlo_obstacle_apply(exchange, TILLONCE_REASON_NO_ANSWER);
            }
            continue;
        }
        uint32_t wait = exchange->deadline - core->now;
        // It may connect at any moment, and its patience runs from then, with or without a step.
        if (!exchange->sent) {
            wait = tlo_min(wait, TLO_PATIENCE_MIN_MS);
        }
        tlo_step_within(core, wait);
    }
}

// The journal must stop saying "never sent" before the first byte leaves.
static void note_send(tillonce_core *core, tlo_slot *slot) {
    if (!slot->sent) {
        slot->first_sent = core->now - slot->born_late;
        tlo_slot_show(slot, TILLONCE_SENDING, TILLONCE_REASON_NONE);
    }
    slot->sent = true;
    slot->ask_first = true;
    if (tlo_has(slot, TLO_REFUSED)) {
        slot->futile[TILLONCE_SEND] = true;
    }
    // Tries that never left do not lengthen the back-off of a link that works again.
    uint32_t most_tries = 2 * slot->attempts++ + 1;
    if (slot->tries > most_tries) {
        slot->tries = (uint8_t)most_tries;
    }
    if (tlo_has(slot, TLO_PARKED)) {
        tlo_clear(slot, TLO_PARKED);
        tlo_status_write(slot, NULL);
        tlo_journal_flush(core);
    }
}

static void note_leaving(tillonce_core *core, tlo_slot *slot, tillonce_exchange *exchange) {
    exchange->sent = true;
    core->sleep = 0;
    uint32_t timeout = tlo_milliseconds(core->profile->timeout_s);
    exchange->deadline = core->now + tlo_max(timeout, core->config->settings.request_timeout_ms);
    exchange->started = core->now;
    slot->wake = core->now;
    slot->next_try = core->now + tlo_patience(slot, exchange->purpose);
}

bool tillonce_exchange_may_send(tillonce_exchange *exchange, const tillonce_time *now) {
    tillonce_core *core = exchange->core;
    tlo_clock_advance(core, now);
    if (exchange->sent || !is_wanted(exchange)) {
        return false;
    }
    tlo_slot *slot = exchange->slot;
    core->offline = false;
    tlo_assess(slot);
    uint32_t *count = &core->counters.queries;
    if (exchange->purpose == TILLONCE_SEND) {
        if (!slot->may_send) {
            exchange->withheld = true;
            return false;
        }
        note_send(core, slot);
        count = &core->counters.sends;
    }
    if (core->error == TILLONCE_OK) {
        ++*count;
        note_leaving(core, slot, exchange);
    }
    return exchange->sent;
}
