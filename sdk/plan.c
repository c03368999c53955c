// The rules for when to send, ask, close or give up.
#include "clock.h"
#include "engine.h"
#include "ledger.h"

// A plan is a request of some tillonce_purpose, or this, or the tillonce_reason to end it for.
enum {
    WAIT = TILLONCE_PROBE + 1,
    NO_QUERY = TILLONCE_SEND
};

static void count_requests(tlo_slot *slot) {
    const tillonce_core *core = slot->core;
    slot->connecting = false;
    slot->requests = 0;
    slot->send = NULL;
    slot->query = NULL;
    for (tillonce_exchange *exchange = core->exchanges; exchange < core->exchanges_end;
         exchange++) {
        if (exchange->id != slot->id) {
            continue;
        }
        slot->requests++;
        tillonce_exchange **oldest =
            exchange->purpose == TILLONCE_SEND ? &slot->send : &slot->query;
        if (!exchange->sent) {
            slot->connecting = true;
        } else if (*oldest == NULL || exchange->started - (*oldest)->started > INT32_MAX) {
            *oldest = exchange;
        }
    }
}

// The query that can tell what became of the intent, or NO_QUERY.
static unsigned best_query(const tlo_slot *slot) {
    const tillonce_profile *profile = slot->core->profile;
    if (tlo_has(slot, TLO_HAS_RESULT) && profile->poll_paths[slot->kind] != NULL &&
        !slot->futile[TILLONCE_POLL]) {
        return TILLONCE_POLL;
    }
    if (profile->lookup.path != NULL && !slot->futile[TILLONCE_LOOKUP]) {
        return TILLONCE_LOOKUP;
    }
    return (slot->dated | slot->futile[TILLONCE_PROBE]) ? NO_QUERY : TILLONCE_PROBE;
}

void tlo_assess(tlo_slot *slot) {

    uint32_t ttl = tlo_min(tlo_key_ttl(slot), TILLONCE_DURATION_MAX_MS);
    const tillonce_core *core = slot->core;
    const tillonce_profile *profile = core->profile;
    uint32_t age = core->now - slot->born;
    unsigned stopped = age >= slot->send_within ? TILLONCE_REASON_EXPIRED : TILLONCE_REASON_NONE;
    if (slot->orphan) {
        stopped = TILLONCE_REASON_PARENT_FAILED;
    }
    if (tlo_has(slot, TLO_CANCEL)) {
        stopped = TILLONCE_REASON_CANCELLED;
    }
    age -= tlo_min(age, slot->first_sent); // now the key's
    slot->key_lasts = age < ttl ? slot->dated : false;
    slot->may_send = slot->dated;
    if (stopped != TILLONCE_REASON_NONE || slot->waiting ||
        (slot->sent && age + core->config->settings.transit_ms >= ttl)) {
        slot->may_send = false;
    }
    if (tlo_has(slot, TLO_REFUSED)) {
        stopped = tlo_has(slot, TLO_DECLINED) ? TILLONCE_REASON_DECLINED : TILLONCE_REASON_REJECTED;
        // One replay may show that the refusal was stored under the key.
        if (slot->futile[TILLONCE_SEND] || profile->replay_header == NULL) {
            slot->may_send = false;
        }
    }
    slot->stopped = (uint8_t)stopped;
    if (profile->close.path == NULL) {
        slot->futile[TILLONCE_CLOSE] = true;
    }
    slot->atomic = profile->atomic | (slot->queried & profile->atomic_with_lookup);
    count_requests(slot);
}

// Whether no request can have had an effect, and nothing argues for closing the key first.
static bool is_provably_idle(const tlo_slot *slot) {
    return !slot->lost && slot->send == NULL &&
           (!slot->doubt || slot->futile[TILLONCE_CLOSE] ||
            (!slot->sent && (slot->core->offline || slot->paused)));
}

// With no query left, a replay is the only way to learn anything.
TLO_APART static unsigned plan_replay(tlo_slot *slot) {
    const tillonce_core *core = slot->core;
    if (slot->may_send && slot->atomic) {
        return TILLONCE_SEND;
    }
    if (slot->send != NULL) {
        return WAIT;
    }
    if (slot->may_send && !tlo_has(slot, TLO_SAW_500)) {
        // A server that stores keys late may still be at work on the last request.
        uint32_t quiet_end = slot->last_lost + core->config->settings.quiet_ms;
        if (!slot->lost || tlo_is_due(core, quiet_end)) {
            return TILLONCE_SEND;
        }
        slot->next_try = quiet_end;
        return WAIT;
    }
    slot->tried = true;
    if (tlo_has(slot, TLO_HAS_RESULT) || slot->requests != 0) {
        return WAIT;
    }
    if (!slot->lost) {
        return TILLONCE_REASON_REJECTED; // every send was turned away for its credential
    }
    if (tlo_has(slot, TLO_SAW_500)) {
        return TILLONCE_REASON_SERVER_ERROR;
    }
    return slot->key_ttl == 0 ? TILLONCE_REASON_UNCONFIRMED
                              : TILLONCE_REASON_KEY_FORGOTTEN + slot->key_lasts;
}

// Whether closing the key is the way to an end.
static bool wants_close(const tlo_slot *slot, unsigned query) {
    // The deadline does not end what the server is working on; only a cancel may.
    if (slot->state == TILLONCE_PENDING && (query != NO_QUERY || tlo_has(slot, TLO_HAS_RESULT))) {
        return tlo_has(slot, TLO_CANCEL) && !slot->told;
    }
    return slot->stopped || (!slot->may_send && (query == NO_QUERY || !slot->ask_first));
}

static unsigned plan(tlo_slot *slot) {
    unsigned query = best_query(slot);
    if (slot->paused || slot->connecting || !tlo_is_due(slot->core, slot->next_try) ||
        (slot->waiting && !slot->stopped)) {
        return WAIT;
    }

    if (!slot->sent) {
        return slot->stopped ? TILLONCE_CLOSE : slot->dated ? TILLONCE_SEND : query;
    }
    // A close that keeps failing takes turns with a query.
    if (query != NO_QUERY && slot->ask_first && slot->tries > 2 && slot->tries % 2 != 0) {
        return query;
    }
    if (!slot->futile[TILLONCE_CLOSE] && wants_close(slot, query)) {
        return TILLONCE_CLOSE;
    }
    return query != NO_QUERY && (slot->ask_first || !slot->may_send) ? query : plan_replay(slot);
}

static void start(tlo_slot *slot, unsigned purpose) {
    if (tlo_exchange_start(slot, purpose)) {
        return;
    }
    slot->blocked = true;
    if (slot->core->offline && !slot->sent) {
        tlo_slot_show(slot, TILLONCE_QUEUED, TILLONCE_REASON_OFFLINE);
        tlo_park(slot);
    }
}

// Only a time that is still to come counts.
static void wake_by(tlo_slot *slot, uint32_t time) {
    uint32_t now = slot->core->now;
    if (time - now - 1 < slot->wake - now) {
        slot->wake = time;
    }
}

void tlo_drive(tlo_slot *slot) {
    const tillonce_core *core = slot->core;
    slot->blocked = false;
    slot->wake = core->now + TILLONCE_DURATION_MAX_MS;
    tlo_date(slot);
    if (slot->waiting && !slot->orphan) {
        tlo_chain_resolve(slot);
    }
    tlo_assess(slot);
    uint32_t patience = slot->first_sent + core->config->settings.give_up_ms;
    bool overdue = core->now - slot->born_late >= patience ? slot->sent : false;

    unsigned next = slot->stopped;
    if (next == TILLONCE_REASON_NONE || !is_provably_idle(slot)) {
        // After a long time switched off, one question is still worth asking.
        next = overdue & slot->tried ? WAIT : plan(slot);
        if (next < WAIT) {
            start(slot, next);
        }
        if (next <= WAIT && (overdue & slot->tried) && slot->state < TILLONCE_SUCCEEDED) {
            next = TILLONCE_REASON_OVERDUE;
        }
    }
    if (next > WAIT) {
        tlo_conclude(slot, next, NULL);
    }
    wake_by(slot, slot->next_try);
    wake_by(slot, slot->born + slot->send_within);
    wake_by(slot, slot->born_late + patience);
}
