// The rules for when to send, ask, close or give up.
#include "clock.h"
#include "engine.h"
#include "ledger.h"

// What to do besides a request of some tillonce_purpose.
enum {
    WAIT = TILLONCE_PROBE + 1,
    GIVE_UP
};

static bool is_expired(const tillonce_core *core, const tlo_slot *slot) {
    return core->now - slot->born >= slot->send_within;
}

static bool is_stopped(const tillonce_core *core, const tlo_slot *slot) {
    return tlo_has(slot, TLO_CANCEL | TLO_ORPHAN) || is_expired(core, slot);
}

bool tlo_may_send(const tillonce_core *core, const tlo_slot *slot) {
    if (is_stopped(core, slot) || !tlo_has(slot, TLO_DATED) || tlo_has(slot, TLO_WAITING)) {
        return false;
    }
    // After a refusal, one replay may show that it was stored under the key.
    if (tlo_has(slot, TLO_REFUSED) &&
        (tlo_has(slot, TLO_REPLAYED) || core->profile->replay_header == NULL)) {
        return false;
    }
    return !tlo_has(slot, TLO_SENT) || tlo_key_lasts(core, slot, core->config->settings.transit_ms);
}

tillonce_reason tlo_failure_reason(const tlo_slot *slot) {
    return tlo_has(slot, TLO_DECLINED)   ? TILLONCE_REASON_DECLINED
           : tlo_has(slot, TLO_REJECTED) ? TILLONCE_REASON_REJECTED
           : tlo_has(slot, TLO_CANCEL)   ? TILLONCE_REASON_CANCELLED
           : tlo_has(slot, TLO_ORPHAN)   ? TILLONCE_REASON_PARENT_FAILED
                                         : TILLONCE_REASON_EXPIRED;
}

static bool can_close(const tillonce_core *core, const tlo_slot *slot) {
    return core->profile->close.path != NULL && !tlo_has(slot, TLO_NO_CLOSE);
}

// Whether no request can have had an effect, and nothing argues for closing the key first.
static bool is_provably_idle(const tillonce_core *core, const tlo_slot *slot,
                             const tlo_traffic *traffic) {
    if (tlo_has(slot, TLO_LOST) || traffic->send != NULL) {
        return false;
    }
    bool unreachable = !tlo_has(slot, TLO_SENT) && (core->offline || tlo_has(slot, TLO_PAUSED));
    return !tlo_has(slot, TLO_DOUBT) || !can_close(core, slot) || unreachable;
}

// The query that can tell what became of the intent, or WAIT if there is none.
static unsigned best_query(const tillonce_core *core, const tlo_slot *slot) {
    const tillonce_profile *profile = core->profile;
    if (tlo_has(slot, TLO_HAS_RESULT) && profile->poll_paths[slot->kind] != NULL &&
        !tlo_has(slot, TLO_NO_POLL)) {
        return TILLONCE_POLL;
    }
    if (profile->lookup.path != NULL && !tlo_has(slot, TLO_NO_LOOKUP)) {
        return TILLONCE_LOOKUP;
    }
    return tlo_has(slot, TLO_DATED | TLO_HEARD) ? WAIT : TILLONCE_PROBE;
}

// With no query left, a replay is the only way to learn anything.
static unsigned plan_replay(tillonce_core *core, tlo_slot *slot, const tlo_traffic *traffic) {
    bool atomic = core->profile->atomic || tlo_has(slot, TLO_ATOMIC);
    bool possible = tlo_may_send(core, slot) && (atomic || !tlo_has(slot, TLO_SAW_500));
    if (traffic->send != NULL && !(atomic && possible)) {
        return WAIT;
    }
    if (!possible) {
        slot->flags |= TLO_TRIED;
        return tlo_has(slot, TLO_HAS_RESULT) || traffic->count != 0 ? WAIT : GIVE_UP;
    }
    // A server that stores keys late may still be at work on the last request.
    uint32_t quiet_end = slot->last_lost + core->config->settings.quiet_ms;
    if (!atomic && tlo_has(slot, TLO_LOST) && !tlo_is_due(core, quiet_end)) {
        slot->next_try = quiet_end;
        return WAIT;
    }
    return TILLONCE_SEND;
}

static unsigned plan(tillonce_core *core, tlo_slot *slot, const tlo_traffic *traffic) {
    bool stopped = is_stopped(core, slot) || tlo_has(slot, TLO_REFUSED);
    unsigned query = best_query(core, slot);
    if (tlo_has(slot, TLO_WAITING) && !stopped) {
        return WAIT;
    }
    if (!tlo_has(slot, TLO_SENT)) {
        return stopped ? TILLONCE_CLOSE : tlo_has(slot, TLO_DATED) ? TILLONCE_SEND : query;
    }
    bool can_ask = query != WAIT;
    bool must_ask = can_ask && tlo_has(slot, TLO_ASK_FIRST);
    bool may_send = tlo_may_send(core, slot);
    // The deadline does not end what the server is working on; only a cancel may.
    bool close = slot->state == TILLONCE_PENDING && (can_ask || tlo_has(slot, TLO_HAS_RESULT))
                     ? tlo_has(slot, TLO_CANCEL) && !tlo_has(slot, TLO_TOLD)
                     : stopped || (!may_send && !must_ask);
    // A close that keeps failing takes turns with a query.
    if (close && can_close(core, slot) && !(must_ask && slot->tries > 2 && slot->tries % 2 != 0)) {
        return TILLONCE_CLOSE;
    }
    return must_ask || (can_ask && !may_send) ? query : plan_replay(core, slot, traffic);
}

static void wake_by(const tillonce_core *core, tlo_slot *slot, uint32_t time) {
    if (!tlo_is_due(core, time) && time - core->now < slot->wake - core->now) {
        slot->wake = time;
    }
}

static void act(tillonce_core *core, tlo_slot *slot, const tlo_traffic *traffic) {
    unsigned next = plan(core, slot, traffic);
    if (next == GIVE_UP && !tlo_has(slot, TLO_LOST)) {
        // Every send was turned away for its credential.
        tlo_conclude(core, slot, TILLONCE_FAILED, TILLONCE_REASON_REJECTED, NULL);
    } else if (next == GIVE_UP) {
        tlo_conclude(core, slot, TILLONCE_REVIEW,
                     tlo_has(slot, TLO_SAW_500) ? TILLONCE_REASON_SERVER_ERROR
                     : tlo_key_lasts(core, slot, 0) || slot->key_ttl == 0
                         ? TILLONCE_REASON_UNCONFIRMED
                         : TILLONCE_REASON_KEY_FORGOTTEN,
                     NULL);
    } else if (next != WAIT && !tlo_exchange_start(core, slot, next, traffic)) {
        slot->flags |= TLO_BLOCKED;
        if (core->offline && !tlo_has(slot, TLO_SENT)) {
            tlo_slot_show(core, slot, TILLONCE_QUEUED, TILLONCE_REASON_OFFLINE);
            tlo_park(core, slot);
        }
    }
}

void tlo_drive(tillonce_core *core, tlo_slot *slot) {
    tlo_clear(slot, TLO_BLOCKED);
    tlo_date(core, slot);
    if (tlo_has(slot, TLO_WAITING) && !tlo_has(slot, TLO_ORPHAN)) {
        tlo_chain_resolve(core, slot);
    }
    tlo_traffic traffic;
    tlo_traffic_of(core, slot, &traffic);
    if ((is_stopped(core, slot) || tlo_has(slot, TLO_REFUSED)) &&
        is_provably_idle(core, slot, &traffic)) {
        tlo_conclude(core, slot, TILLONCE_FAILED, tlo_failure_reason(slot), NULL);
        return;
    }
    slot->wake = core->now + TILLONCE_DURATION_MAX_MS;
    // After a long time switched off, one question is still worth asking.
    uint32_t patience = slot->first_sent + core->config->settings.give_up_ms;
    bool overdue = tlo_has(slot, TLO_SENT) && core->now - slot->born_late >= patience;
    if (!(overdue && tlo_has(slot, TLO_TRIED)) && !tlo_has(slot, TLO_PAUSED) &&
        !traffic.connecting && tlo_is_due(core, slot->next_try)) {
        act(core, slot, &traffic);
    }
    if (overdue && tlo_has(slot, TLO_TRIED) && tlo_slot_is_open(core, slot)) {
        tlo_conclude(core, slot, TILLONCE_REVIEW, TILLONCE_REASON_OVERDUE, NULL);
    }
    wake_by(core, slot, slot->next_try);
    wake_by(core, slot, slot->born + slot->send_within);
    wake_by(core, slot, slot->born_late + patience);
}
