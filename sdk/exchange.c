// The life of a request: its turn, its first byte, its time-out and its end.
#include <string.h>

#include "clock.h"
#include "engine.h"
#include "ledger.h"
#include "pace.h"

#define EXCHANGES_PER_INTENT 4

void tlo_traffic_of(const tillonce_core *core, const tlo_slot *slot, tlo_traffic *traffic) {
    *traffic = (tlo_traffic){0};
    for (uint32_t i = 0; i < core->config->limits.exchanges; i++) {
        tillonce_exchange *exchange = &core->exchanges[i];
        if (exchange->id != slot->id) {
            continue;
        }
        traffic->count++;
        traffic->connecting |= !exchange->sent;
        tillonce_exchange **oldest =
            exchange->purpose == TILLONCE_SEND ? &traffic->send : &traffic->query;
        if (exchange->sent &&
            (*oldest == NULL || exchange->started - (*oldest)->started > INT32_MAX)) {
            *oldest = exchange;
        }
    }
}

static uint32_t time_limit(const tillonce_exchange *exchange) {
    const tillonce_core *core = exchange->core;
    const tillonce_settings *settings = &core->config->settings;
    if (!exchange->sent) {
        return settings->connect_timeout_ms;
    }
    return tlo_max(settings->request_timeout_ms, tlo_milliseconds(core->profile->timeout_s));
}

static void release(tillonce_exchange *exchange) {
    exchange->id = 0;
    exchange->core->open_exchanges--;
    exchange->core->step_again = true;
}

static void finish(tillonce_exchange *exchange, const tillonce_ending *ending) {
    tillonce_core *core = exchange->core;
    tlo_slot *slot = tlo_slot_find(core, exchange->id);
    release(exchange);
    if (tlo_slot_is_open(core, slot) && core->error == TILLONCE_OK) {
        tlo_outcome_apply(exchange, slot, ending);
    }
}

static void abort_in_transport(tillonce_exchange *exchange) {
    const tillonce_transport *transport = exchange->core->config->transport;
    transport->abort(transport->context, exchange);
}

// Frees one of the intent's exchanges for a request that matters more.
static void give_way(tlo_slot *slot, tillonce_exchange *exchange) {
    abort_in_transport(exchange);
    release(exchange);
    if (exchange->purpose == TILLONCE_SEND) {
        // The server may work on it for as long as it would have been waited for.
        slot->flags |= TLO_LOST;
        slot->last_lost = exchange->started + time_limit(exchange);
        tlo_link_time(exchange->core, true);
    }
}

static bool gate_is_open(const tillonce_core *core) {
    return tlo_is_due(core, core->gate) && tlo_is_due(core, core->hold);
}

// A backlog takes half of the exchanges, which leaves the rest for recovery and for a new sale.
bool tlo_has_turn(const tillonce_core *core, const tlo_slot *slot) {
    uint32_t limit = core->config->limits.exchanges;
    bool in_backlog =
        (slot->tries == 0 || !tlo_has(slot, TLO_SENT)) && slot != &core->slots[core->newest_slot];
    return core->open_exchanges < (in_backlog ? (limit + 1) / 2 : limit) && gate_is_open(core);
}

// A customer's first request does not wait behind another intent's recovery.
static void make_way_for_sale(tillonce_core *core) {
    tillonce_exchange *exchange = core->exchanges;
    for (; core->open_exchanges == core->config->limits.exchanges &&
           exchange < core->exchanges + core->open_exchanges;
         exchange++) {
        tlo_slot *owner = tlo_slot_find(core, exchange->id);
        if (owner != NULL && exchange->sent &&
            (exchange->purpose != TILLONCE_SEND || owner->attempts > 1)) {
            give_way(owner, exchange);
        }
    }
}

bool tlo_exchange_start(tillonce_core *core, tlo_slot *slot, unsigned purpose,
                        const tlo_traffic *traffic) {
    if (slot == &core->slots[core->newest_slot] && !tlo_has(slot, TLO_SENT | TLO_TRIED) &&
        traffic->count == 0 && gate_is_open(core)) {
        make_way_for_sale(core);
    }
    bool crowded = traffic->count == EXCHANGES_PER_INTENT ||
                   core->open_exchanges == core->config->limits.exchanges;
    // A send that can never be repeated is worth more than any question about it.
    bool can_yield = traffic->query != NULL || (traffic->send != NULL && slot->key_ttl != 0);
    if (crowded && can_yield && gate_is_open(core)) {
        give_way(slot, traffic->query != NULL ? traffic->query : traffic->send);
        // An intent that is stuck must not keep the last exchange from the others.
        if (core->some_blocked && core->config->limits.exchanges < EXCHANGES_PER_INTENT) {
            if (slot == &core->slots[core->newest_slot]) {
                core->newest_slot = (core->newest_slot + 1) % core->slots_used;
            }
            return false;
        }
    } else if (!tlo_has_turn(core, slot)) {
        return false;
    }
    tillonce_exchange *exchange = core->exchanges;
    while (exchange->id != 0) {
        exchange++;
    }
    if (slot->tries != 0 || !tlo_pace_is_easy(core)) {
        tlo_pace_spend(core);
    }
    memset(exchange, 0, sizeof *exchange);
    exchange->core = core;
    exchange->id = slot->id;
    exchange->purpose = (uint8_t)purpose;
    exchange->started = core->now;
    exchange->attempts = slot->attempts;
    // A first try is paid for only if it fails.
    exchange->trouble = slot->tries == 0 ? core->trouble : UINT8_MAX;
    exchange->credentials = core->credentials;
    exchange->retention_ms = TILLONCE_UNSTATED;
    exchange->json.visit = tlo_evidence_visit;
    core->open_exchanges++;
    slot->tries = (uint8_t)(slot->tries < 32 ? slot->tries + 1 : 31);
    if (slot->state == TILLONCE_SENDING) {
        tlo_slot_show(core, slot, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    }
    if (!tlo_request_start(core, slot, exchange)) {
        release(exchange);
        slot->flags |=
            purpose == TILLONCE_SEND ? TLO_REJECTED | TLO_REPLAYED : tlo_no_route_flag(purpose);
        slot->wake = core->now;
    }
    return true;
}

uint32_t tlo_exchanges_reap(tillonce_core *core) {
    uint32_t sleep = TILLONCE_FOREVER;
    for (uint32_t i = 0; i < core->config->limits.exchanges; i++) {
        tillonce_exchange *exchange = &core->exchanges[i];
        if (exchange->id == 0) {
            continue;
        }
        uint32_t waited = core->now - exchange->started;
        uint32_t limit = time_limit(exchange);
        if (waited < limit && core->error == TILLONCE_OK &&
            tlo_slot_is_open(core, tlo_slot_find(core, exchange->id))) {
            // It may connect at any moment, and its patience runs from then, with or without a
            // step.
            sleep = tlo_min(sleep, exchange->sent ? limit - waited
                                                  : tlo_min(limit - waited, TLO_PATIENCE_MIN_MS));
            continue;
        }
        abort_in_transport(exchange);
        finish(exchange, &(tillonce_ending){.failure = TILLONCE_REASON_NO_ANSWER});
    }
    return sleep;
}

// The journal must stop saying "never sent" before the first byte leaves.
static void note_send(tillonce_core *core, tlo_slot *slot) {
    if (!tlo_has(slot, TLO_SENT)) {
        slot->first_sent = core->now - slot->born_late;
        tlo_slot_show(core, slot, TILLONCE_SENDING, TILLONCE_REASON_NONE);
    }
    slot->flags |= TLO_SENT | TLO_ASK_FIRST | (tlo_has(slot, TLO_REFUSED) ? TLO_REPLAYED : 0U);
    slot->tries = (uint8_t)tlo_min(slot->tries, 2 * slot->attempts + 1);
    slot->attempts++;
    if (tlo_has(slot, TLO_PARKED)) {
        tlo_clear(slot, TLO_PARKED);
        tlo_status_write(core, slot, NULL, NULL);
        tlo_journal_flush(core);
    }
}

bool tillonce_exchange_may_send(tillonce_exchange *exchange, const tillonce_time *now) {
    tillonce_core *core = exchange->core;
    tlo_clock_advance(core, now);
    tlo_slot *slot = tlo_slot_find(core, exchange->id);
    bool is_send = exchange->purpose == TILLONCE_SEND;
    if (exchange->sent || !tlo_slot_is_open(core, slot)) {
        return false;
    }
    core->offline = false;
    exchange->withheld = is_send && !tlo_may_send(core, slot);
    if (exchange->withheld) {
        return false;
    }
    if (is_send) {
        note_send(core, slot);
    }
    if (core->error != TILLONCE_OK) {
        return false;
    }
    ++*(is_send ? &core->counters.sends : &core->counters.queries);
    exchange->sent = true;
    exchange->started = core->now;
    slot->next_try = core->now + tlo_patience(core, slot, exchange->purpose);
    slot->wake = core->now;
    core->step_again = true;
    return true;
}

void tillonce_exchange_finish(tillonce_exchange *exchange, const tillonce_time *now,
                              const tillonce_ending *ending) {
    tlo_clock_advance(exchange->core, now);
    if (exchange->id != 0) {
        finish(exchange, ending);
    }
}
