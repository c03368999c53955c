// Moves an intent on, by what one request has proved.
#include "../ledger/ledger.h"
#include "clock.h"
#include "engine.h"
#include "pace.h"

#define CREDENTIALS_WAIT_MAX_MS 1000U

// Results become reasons, and refusals flags, by their order.
#define REASON_OF(meaning, first) (TILLONCE_REASON_##first + (meaning)-TILLONCE_MEANS_##first)
_Static_assert(REASON_OF(TILLONCE_MEANS_AUTHORIZED, COMPLETED) == TILLONCE_REASON_AUTHORIZED &&
                   REASON_OF(TILLONCE_MEANS_REJECTED, DECLINED) == TILLONCE_REASON_REJECTED &&
                   REASON_OF(TILLONCE_MEANS_PARTIAL, UNRECOGNISED) ==
                       TILLONCE_REASON_PARTIAL_APPROVAL &&
                   TILLONCE_REASON_PROCESSING + 1 == TILLONCE_REASON_ACTION_REQUIRED &&
                   TLO_DECLINED << 1 == TLO_REJECTED,
               "the order of meanings, reasons and flags");

static void show_obstacle(tlo_slot *slot, unsigned reason) {
    if (slot->paused) {
        reason = TILLONCE_REASON_CREDENTIALS;
    }
    unsigned state = slot->state;
    if (state != TILLONCE_PENDING) {
        state = slot->sent ? TILLONCE_UNKNOWN : TILLONCE_QUEUED;
    } else if (reason != TILLONCE_REASON_CREDENTIALS) {
        return;
    }
    tlo_slot_show(slot, state, reason);
}

static void lose_send(tlo_slot *slot) {
    slot->lost = true;
    if (tlo_is_due(slot->core, slot->last_lost)) {
        slot->last_lost = slot->core->now;
    }
}

static void back_off(tillonce_core *core, tlo_slot *slot, const tillonce_exchange *exchange,
                     unsigned reason) {
    uint32_t wait = tlo_backoff(core, slot->tries != 0 ? slot->tries - 1U : 0);
    if (reason == TILLONCE_REASON_CREDENTIALS && wait > CREDENTIALS_WAIT_MAX_MS) {
        wait = CREDENTIALS_WAIT_MAX_MS;
    }
    slot->next_try = core->now + wait;
    if (reason == TILLONCE_REASON_CREDENTIALS) {
        // Credentials that came while this request was out deserve a try of their own.
        if (exchange->credentials == core->credentials) {
            slot->paused = true;
        }
        // The application must hear that these were refused too, so the reason is shown anew.
        slot->reason = TILLONCE_REASON_NONE;
        return;
    }
    slot->fault = true;
    if (!exchange->sent) {
        core->offline = true;
    }
    // A retry was paid for at its start. First tries that fail together count once.
    if (exchange->tries == 0 && exchange->trouble == core->trouble) {
        tlo_pace_spend(core);
    }
}

void tlo_obstacle_apply(const tillonce_exchange *exchange, unsigned reason) {
    tlo_slot *slot = exchange->slot;
    tillonce_core *core = slot->core;
    slot->tried = true;
    slot->wake = core->now;
    if (!exchange->sent) {
        core->counters.non_sends++;
        if (exchange->withheld) {
            return;
        }
        if (reason < TILLONCE_REASON_OFFLINE || reason > TILLONCE_REASON_CREDENTIALS) {
            reason = TILLONCE_REASON_OFFLINE;
        }
    }
    back_off(core, slot, exchange, reason);
    show_obstacle(slot, reason);
    tlo_park(slot); // if it was never sent
    if (!exchange->sent) {
        return;
    }
    if (exchange->purpose != TILLONCE_SEND) {
        if (reason != TILLONCE_REASON_CREDENTIALS && !slot->sent &&
            exchange->purpose == TILLONCE_CLOSE && slot->tries > 3) {
            slot->doubt = false; // the journal's proof will have to do
        }
    } else if (reason == TILLONCE_REASON_CREDENTIALS) {
        slot->doubt = true;
    } else {
        lose_send(slot);
        if (exchange->http_status == 500 && !slot->atomic) {
            tlo_status_mark(slot, TLO_SAW_500);
        }
    }
}

// The functions below need a slot that has just been assessed. They return a verdict, to be kept
// with this answer, as its tillonce_reason. Otherwise they return this.
enum {
    NO_VERDICT = TILLONCE_REASON_NONE
};

static unsigned apply_refusal(tlo_slot *slot, const tillonce_exchange *exchange) {
    tlo_clear(slot, TLO_REFUSED);
    slot->flags |= (uint8_t)(TLO_DECLINED << (exchange->meaning - TILLONCE_MEANS_DECLINED));
    if (exchange->proof == TILLONCE_PROOF_NONE) {
        lose_send(slot);
    }
    if (exchange->proof == TILLONCE_PROOF_KEY ||
        (!slot->lost && !slot->doubt && slot->send == NULL)) {
        return REASON_OF(exchange->meaning, DECLINED);
    }
    // It speaks for one request only. The key must be closed before the others are ruled out.
    if (slot->tries > 8) {
        tlo_put_off(slot);
    }
    show_obstacle(slot, TILLONCE_REASON_UNCLEAR_ANSWER);
    tlo_status_write(slot, exchange);
    return NO_VERDICT;
}

// For an open result, or the word that one is on its way.
static unsigned apply_pending(tlo_slot *slot, const tillonce_exchange *exchange) {
    bool news = false;
    if (exchange->meaning != TILLONCE_MEANS_RUNNING) {
        uint32_t action = 0; // odd if there is one
        if (exchange->meaning == TILLONCE_MEANS_ACTION_REQUIRED) {
            action = tlo_crc32(slot->core->storage, 1, exchange->body, exchange->body_size) | 1U;
        }
        if (!tlo_has(slot, TLO_HAS_RESULT) || action != slot->action) {
            slot->flags |= TLO_HAS_RESULT;
            slot->action = action;
            slot->reason = TILLONCE_REASON_NONE; // so that a new action shows as a change
            news = true;
        }
    }
    tlo_slot_show(slot, TILLONCE_PENDING, TILLONCE_REASON_PROCESSING + (slot->action & 1U));
    slot->ask_first = true;
    slot->lost = true;
    slot->tries = 1;
    if (exchange->purpose == TILLONCE_SEND) {
        lose_send(slot);
    }
    slot->next_try = tlo_next_poll(exchange);
    if (news) {
        tlo_status_write(slot, exchange);
    }
    return NO_VERDICT;
}

// The server knows the key, whatever a restored journal may say.
TLO_APART static unsigned apply_known(tlo_slot *slot, const tillonce_exchange *exchange) {
    tlo_clear(slot, TLO_PARKED);
    slot->sent = true;
    if (exchange->meaning != TILLONCE_MEANS_RUNNING && !tlo_has(slot, TLO_HAS_RESULT)) {
        tlo_link_learn(slot, exchange);
    }
    unsigned meaning = exchange->meaning;
    if (meaning <= TILLONCE_MEANS_ACTION_REQUIRED || meaning == TILLONCE_MEANS_RUNNING) {
        return apply_pending(slot, exchange);
    }
    if (meaning > TILLONCE_MEANS_REJECTED) {
        return exchange->http_status >= 500 ? TILLONCE_REASON_SERVER_ERROR
                                            : REASON_OF(meaning, UNRECOGNISED);
    }
    if (meaning > TILLONCE_MEANS_AUTHORIZED) {
        return apply_refusal(slot, exchange);
    }
    return REASON_OF(meaning, COMPLETED);
}

// "Absent" is never a failure: the first request may still be on its way.
static unsigned apply_absent(tlo_slot *slot, const tillonce_exchange *exchange) {
    const tillonce_core *core = slot->core;
    if (slot->lost && !slot->key_lasts) {
        return TILLONCE_REASON_KEY_FORGOTTEN;
    }
    if (!slot->sent) {
        return NO_VERDICT;
    }
    slot->fault = true;
    // A close that was accepted and left the key absent is only an abort: it proves nothing.
    if (slot->told && !core->profile->atomic_with_lookup) {
        slot->futile[TILLONCE_CLOSE] = true;
    }
    // It is old news if a send has left since, and a lagging replica's if there is a result.
    if (exchange->attempts == slot->attempts && !tlo_has(slot, TLO_HAS_RESULT)) {
        slot->ask_first = false;
        tlo_slot_show(slot, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
        if ((slot->may_send || !slot->futile[TILLONCE_CLOSE]) &&
            exchange->purpose != TILLONCE_CLOSE) {
            return NO_VERDICT;
        }
        if (slot->futile[TILLONCE_CLOSE] && slot->send == NULL &&
            tlo_is_due(core, slot->last_lost + core->config->settings.transit_ms)) {
            tlo_conclude(slot, TILLONCE_REASON_UNCONFIRMED, NULL);
            return NO_VERDICT;
        }
    }
    tlo_put_off(slot);
    return NO_VERDICT;
}

// It proves a failure only if the key stays closed until the last request has arrived.
static unsigned apply_closed(tlo_slot *slot, const tillonce_exchange *exchange) {
    if ((slot->lost || slot->send != NULL) &&
        (tlo_has(slot, TLO_HAS_RESULT) || !slot->key_lasts ||
         slot->key_ttl < slot->core->config->settings.transit_ms)) {
        return TILLONCE_REASON_KEY_FORGOTTEN;
    }
    if (tlo_has(slot, TLO_REFUSED)) {
        tlo_conclude(slot, slot->stopped, NULL); // the refusal is the answer to keep
        return NO_VERDICT;
    }
    if (slot->stopped) {
        return slot->stopped;
    }
    // Someone else has closed it, if nothing here has asked for that.
    return slot->may_send && exchange->purpose != TILLONCE_CLOSE ? TILLONCE_REASON_CANCELLED
                                                                 : TILLONCE_REASON_EXPIRED;
}

static void apply_answer(tlo_slot *slot, const tillonce_exchange *exchange) {
    tillonce_core *core = slot->core;
    slot->tried = true;
    slot->paused = false; // or the answer's reason would hide the pause
    slot->futile[TILLONCE_PROBE] = true;
    slot->next_try = core->now;
    slot->wake = core->now;
    tlo_pace_refill(core);
    tlo_date(slot);
    if (exchange->meaning == TILLONCE_MEANS_NO_ROUTE) {
        slot->futile[exchange->purpose] = true;
        return;
    }
    uint32_t believed_ttl = tlo_key_ttl(slot);
    if (exchange->purpose != TILLONCE_SEND) {
        slot->queried = true;
    }
    if (exchange->purpose == TILLONCE_CLOSE) {
        slot->told = true;
    }
    if ((exchange->purpose != TILLONCE_SEND || exchange->meaning > TILLONCE_MEANS_PARTIAL) &&
        exchange->retention_ms < slot->key_ttl) {
        slot->key_ttl = exchange->retention_ms;
    }
    tlo_assess(slot);
    unsigned verdict = exchange->meaning == TILLONCE_MEANS_ABSENT   ? apply_absent(slot, exchange)
                       : exchange->meaning == TILLONCE_MEANS_CLOSED ? apply_closed(slot, exchange)
                                                                    : apply_known(slot, exchange);
    if (verdict != NO_VERDICT) {
        tlo_conclude(slot, verdict, exchange);
    }
    if (slot->key_ttl < believed_ttl && slot->state < TILLONCE_SUCCEEDED) {
        tlo_retention_save(slot);
    }
}

// What stands in the way, or NONE if the answer is evidence.
static unsigned obstacle_of(tillonce_exchange *exchange, const tillonce_ending *ending) {
    if (ending->failure == TILLONCE_REASON_NONE) {
        tlo_evidence_judge(exchange, ending);
        if (exchange->meaning != TILLONCE_MEANS_NOTHING && !exchange->by_status) {
            tlo_wall_learn(exchange);
        }
    }
    if (ending->http_status >= 400) {
        tlo_pace_retry_after(exchange);
    }
    if (ending->failure != TILLONCE_REASON_NONE) {
        return ending->failure == TILLONCE_REASON_UNCLEAR_ANSWER ? TILLONCE_REASON_UNCLEAR_ANSWER
                                                                 : TILLONCE_REASON_NO_ANSWER;
    }
    unsigned meaning = exchange->meaning;
    if (meaning == TILLONCE_MEANS_UNAUTHORIZED) {
        return TILLONCE_REASON_CREDENTIALS;
    }
    if (meaning != TILLONCE_MEANS_NOTHING &&
        (exchange->purpose != TILLONCE_SEND ||
         (meaning != TILLONCE_MEANS_ABSENT && meaning != TILLONCE_MEANS_NO_ROUTE))) {
        return TILLONCE_REASON_NONE;
    }
    tlo_pace_turned_away(exchange->core);
    return TILLONCE_REASON_UNCLEAR_ANSWER;
}

void tillonce_exchange_finish(tillonce_exchange *exchange, const tillonce_time *now,
                              const tillonce_ending *ending) {
    tlo_clock_advance(exchange->core, now);
    if (exchange->id == 0 || !tlo_exchange_release(exchange)) {
        return;
    }
    unsigned obstacle = ending->failure;
    if (exchange->sent) {
        obstacle = obstacle_of(exchange, ending);
        if (obstacle == TILLONCE_REASON_NONE) {
            apply_answer(exchange->slot, exchange);
            return;
        }
    }
    exchange->http_status = ending->http_status;
    tlo_obstacle_apply(exchange, obstacle);
}
