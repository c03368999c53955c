#include "exchange.h"

#include "../text/text.h"
#include "outcome.h"
#include "outgoing.h"
#include "slots.h"
#include "timing.h"

// Whether the answer is still needed. If so, and only then, the slot is still the intent's: ids are
// never used twice.
static bool is_wanted(const tillonce_exchange *exchange) {
    return tlo_core_error(exchange->core) == TILLONCE_OK &&
           (tlo_slot_is_open(exchange->core, exchange->slot) ||
            (exchange->watches && tlo_slot_is_watched(exchange->core, exchange->slot))) &&
           exchange->slot->entry->id == exchange->intent_id;
}

static void release_exchange(tillonce_exchange *exchange) {
    TLO_INVARIANT(exchange->intent_id != 0 && exchange->core->open_exchanges != 0);
    exchange->intent_id = 0;
    exchange->core->open_exchanges--;
    exchange->core->requests_moved = true;
}

static void abort_transfer(tillonce_exchange *exchange) {
    const tillonce_transport *transport = exchange->core->config->transport;
    transport->abort(transport->context, exchange);
}

static void end_exchange(tillonce_exchange *exchange, const tillonce_ending *ending) {
    bool wanted = is_wanted(exchange);
    release_exchange(exchange);
    if (wanted) {
        tlo_outcome_take(exchange, ending);
    }
}

static tillonce_exchange *claim_exchange(tillonce_core *core, tlo_slot *slot,
                                         tillonce_purpose purpose) {
    TLO_INVARIANT(core->open_exchanges < core->config->limits.exchanges);
    tillonce_exchange *exchange = core->exchanges;
    while (exchange->intent_id != 0) {
        exchange++;
    }
    core->open_exchanges++;
    memset(exchange, 0, sizeof *exchange);
    exchange->core = core;
    exchange->slot = slot;
    exchange->intent_id = slot->entry->id;
    exchange->purpose = purpose;
    exchange->deadline = core->clock.now + core->config->settings.connect_timeout_ms;
    exchange->attempts = slot->facts.status.attempts;
    exchange->watches = slot->facts.status.watched;
    exchange->seen = slot->facts.status.seen;
    exchange->tries = slot->facts.tries;
    exchange->credentials_renewals = core->credentials_renewals;
    // A first try is paid for only if it fails.
    if (slot->facts.tries != 0 || tlo_pace_is_spent(&core->pace)) {
        tlo_pace_spend(&core->pace);
    }
    exchange->unanswered = core->pace.unanswered;
    return exchange;
}

// A connection that has just brought an answer is known to be good.
static bool distrusts_idle_connections(const tillonce_core *core, const tlo_facts *facts) {
    return facts->status.state == TILLONCE_UNKNOWN && facts->tries > 1 && facts->ask_first &&
           core->pace.unanswered != 0;
}

void tlo_exchange_start(tillonce_core *core, tlo_slot *slot, tillonce_purpose purpose) {
    tillonce_exchange *exchange = claim_exchange(core, slot, purpose);
    tlo_slot_adopt(core, slot, tlo_on_start(&slot->facts, purpose));
    tillonce_request request;
    if (!tlo_outgoing_build(exchange, &request)) {
        release_exchange(exchange);
        tlo_slot_adopt(core, slot, tlo_on_unbuildable(&slot->facts, purpose));
        slot->wake_at = core->clock.now;
        return;
    }
    request.intent = exchange->intent_id;
    request.fresh_connection = distrusts_idle_connections(core, &slot->facts);
    const tillonce_transport *transport = core->config->transport;
    transport->start(transport->context, exchange, &request);
}

void tlo_exchange_give_way(tillonce_exchange *exchange) {
    tillonce_core *core = exchange->core;
    abort_transfer(exchange);
    release_exchange(exchange);
    if (exchange->purpose == TILLONCE_SEND && exchange->left) {
        tlo_network_time_answer(&core->network, TILLONCE_FOREVER); // its answer is late
        tlo_on_send_dropped(&exchange->slot->facts, exchange->deadline);
    }
}

uint32_t tlo_exchanges_reap(tillonce_core *core) {
    static const tillonce_ending timed_out = {.failure = TILLONCE_REASON_NO_ANSWER};
    uint32_t wait = TILLONCE_FOREVER;
    for (tillonce_exchange *exchange = core->exchanges; exchange < tlo_exchanges_end(core);
         exchange++) {
        if (exchange->intent_id == 0) {
            continue;
        }
        if (!is_wanted(exchange) || tlo_is_due(exchange->deadline, core->clock.now)) {
            abort_transfer(exchange);
            end_exchange(exchange, &timed_out);
            continue;
        }
        wait = tlo_min(wait, exchange->deadline - core->clock.now);
        // It may connect at any moment, and its patience runs from then, with or without a step.
        if (!exchange->left) {
            wait = tlo_min(wait, TLO_PATIENCE_MIN_MS);
        }
    }
    return wait;
}

static void note_leaving(tillonce_exchange *exchange, const tlo_situation *situation) {
    tillonce_core *core = exchange->core;
    tlo_slot *slot = exchange->slot;
    uint32_t now = core->clock.now;
    if (exchange->purpose == TILLONCE_SEND) {
        core->counters.sends++;
    } else {
        core->counters.queries++;
    }
    core->requests_moved = true;
    exchange->left = true;
    exchange->left_at = now;
    exchange->deadline = now + tlo_request_timeout(situation);
    uint32_t patience =
        tlo_network_patience(&core->network, &slot->facts, exchange->purpose, situation->requests,
                             core->config->limits.exchanges == 1);
    slot->retry_not_before =
        now + tlo_max(patience, tlo_pace_backoff(&core->pace, slot->facts.tries));
    slot->wake_at = now;
}

uint32_t tlo_credential_with(const tillonce_core *core, uint32_t print, const char *name,
                             const char *value) {
    bool counts = tlo_length(core->config->endpoint.account) == 0 ||
                  tlo_one_of(core->profile->account_selectors, name);
    return counts ? tlo_print_with(print, core->ledger.home, value) : print;
}

void tillonce_exchange_credential(tillonce_exchange *exchange, const char *name,
                                  const char *value) {
    exchange->credential = tlo_credential_with(exchange->core, exchange->credential, name, value);
}

// What the journal must say of a send is durable when this returns true.
static bool let_send_out(tillonce_exchange *exchange, const tlo_situation *situation) {
    tillonce_core *core = exchange->core;
    tlo_facts *facts = &exchange->slot->facts;
    tlo_caller caller = tlo_caller_of(core->caller, exchange->credential);
    bool is_bound = tlo_may_have_run(facts, situation) && facts->status.record != 0;
    if (!tlo_may_send(facts, situation) ||
        (is_bound && !tlo_caller_holds(caller, facts->status.record))) {
        return false;
    }
    tlo_timing_learn_caller(core, caller);
    uint32_t record = is_bound ? facts->status.record : tlo_caller_record(caller);
    tlo_change change = tlo_on_send(facts, record, situation->now);
    tlo_slot_adopt(core, exchange->slot, change);
    if (change.write != TLO_WRITE_NOTHING) {
        tlo_core_flush(core);
    }
    return true;
}

bool tillonce_exchange_may_send(tillonce_exchange *exchange, const tillonce_time *now) {
    tillonce_core *core = exchange->core;
    tlo_slot *slot = exchange->slot;
    tlo_timing_advance(core, now);
    if (exchange->left || !is_wanted(exchange)) {
        return false;
    }
    core->pace.offline = false;
    tlo_situation situation = tlo_slot_situation(core, slot);
    if (exchange->purpose == TILLONCE_SEND && !let_send_out(exchange, &situation)) {
        exchange->withheld = true;
        return false;
    }
    if (tlo_core_error(core) != TILLONCE_OK) {
        return false;
    }
    note_leaving(exchange, &situation);
    return true;
}

void tillonce_exchange_header(tillonce_exchange *exchange, const char *name, const char *value) {
    tlo_answer_header(&exchange->answer, name, value,
                      exchange->core->config->transport->parse_date);
}

bool tillonce_exchange_body(tillonce_exchange *exchange, const void *data, size_t size) {
    return tlo_answer_body(&exchange->answer, data, size);
}

void tillonce_exchange_finish(tillonce_exchange *exchange, const tillonce_time *now,
                              const tillonce_ending *ending) {
    tlo_timing_advance(exchange->core, now);
    if (!TLO_RESERVED_IS_ZERO(ending)) {
        tlo_journal_fail(&exchange->core->ledger.journal, TILLONCE_ERR_CONFIG);
    }
    if (exchange->intent_id != 0) {
        end_exchange(exchange, ending);
    }
}
