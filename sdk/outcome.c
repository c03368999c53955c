// Moves an intent on, by what one request has proved.
#include "clock.h"
#include "engine.h"
#include "ledger.h"
#include "pace.h"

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

TLO_APART static void lose_send(tlo_slot *slot) {
    slot->lost = true;
    if (tlo_is_due(slot->core, slot->last_lost)) {
        slot->last_lost = slot->core->now;
    }
}

static void back_off(tlo_slot *slot, const tillonce_exchange *exchange, unsigned reason) {
    tillonce_core *core = slot->core;
    uint32_t wait = tlo_backoff(core, tlo_max(slot->tries, 1) - 1);
    if (reason == TILLONCE_REASON_CREDENTIALS) {
        // Credentials that came while this request was out deserve a try of their own.
        if (exchange->credentials == core->credentials) {
            slot->paused = true;
        }
        // The state may not change, yet the application must hear that these were refused too.
        tlo_slot_touch(slot);
        wait = tlo_min(wait, 1000);
    } else {
        slot->fault = true;
        // Requests that fail together count once.
        if (exchange->trouble == core->trouble) {
            tlo_pace_spend(core);
        }
    }
    slot->next_try = core->now + wait;
    show_obstacle(slot, reason);
}

TLO_APART static void apply_non_send(tlo_slot *slot, const tillonce_exchange *exchange,
                                     unsigned reason) {
    tillonce_core *core = slot->core;
    core->counters.non_sends++;
    if (exchange->withheld) {
        return;
    }
    if (reason < TILLONCE_REASON_OFFLINE || reason > TILLONCE_REASON_CREDENTIALS) {
        reason = TILLONCE_REASON_OFFLINE;
    }
    if (reason != TILLONCE_REASON_CREDENTIALS) {
        core->offline = true;
    }
    back_off(slot, exchange, reason);
    tlo_park(slot);
}

TLO_APART static void apply_silence(tlo_slot *slot, const tillonce_exchange *exchange,
                                    const tillonce_ending *ending) {
    unsigned reason = TILLONCE_REASON_UNCLEAR_ANSWER;
    if (ending->failure == TILLONCE_REASON_NONE) {
        tlo_pace_turned_away(slot->core);
    } else if (ending->failure != TILLONCE_REASON_UNCLEAR_ANSWER) {
        reason = TILLONCE_REASON_NO_ANSWER;
    }
    back_off(slot, exchange, reason);
    if (exchange->purpose == TILLONCE_SEND) {
        lose_send(slot);
        if (ending->http_status == 500 && !slot->core->profile->atomic && !slot->atomic &&
            !tlo_has(slot, TLO_SAW_500)) {
            slot->flags |= TLO_SAW_500;
            tlo_status_write(slot, NULL);
        }
    } else if (!slot->sent && exchange->purpose == TILLONCE_CLOSE && slot->tries > 3) {
        slot->doubt = false; // the journal's proof will have to do
    }
}

TLO_APART static void apply_refusal(tlo_slot *slot, const tillonce_exchange *exchange) {
    tlo_clear(slot, TLO_REFUSED);
    slot->flags |= exchange->meaning == TILLONCE_MEANS_DECLINED ? TLO_DECLINED : TLO_REJECTED;
    if (exchange->proof == TILLONCE_PROOF_NONE) {
        lose_send(slot);
    }
    if (exchange->proof == TILLONCE_PROOF_KEY ||
        (!slot->lost && !slot->doubt && slot->send == NULL)) {
        tlo_conclude(slot, tlo_failure_reason(slot), exchange);
        return;
    }
    // It speaks for one request only. The key must be closed before the others are ruled out.
    slot->next_try = slot->core->now;
    if (slot->tries > 8) {
        tlo_put_off(slot);
    }
    show_obstacle(slot, TILLONCE_REASON_UNCLEAR_ANSWER);
    tlo_status_write(slot, exchange);
}

TLO_APART static void wait_for_result(tlo_slot *slot, const tillonce_exchange *exchange,
                                      unsigned reason) {
    tlo_slot_show(slot, TILLONCE_PENDING, reason);
    slot->ask_first = true;
    slot->lost = true;
    slot->tries = 1;
    if (exchange->purpose == TILLONCE_SEND) {
        lose_send(slot);
    }
    slot->next_try = tlo_next_poll(slot, exchange);
}

TLO_APART static void apply_open_result(tlo_slot *slot, const tillonce_exchange *exchange) {
    uint32_t action = 0;
    unsigned reason = TILLONCE_REASON_PROCESSING;
    if (exchange->meaning == TILLONCE_MEANS_ACTION_REQUIRED) {
        action = tlo_crc32(slot->core->storage, 1, exchange->body, exchange->body_size);
        reason = TILLONCE_REASON_ACTION_REQUIRED;
    }
    wait_for_result(slot, exchange, reason);
    if (!tlo_has(slot, TLO_HAS_RESULT) || action != slot->action) {
        slot->flags |= TLO_HAS_RESULT;
        slot->action = action;
        tlo_slot_touch(slot);
        tlo_status_write(slot, exchange);
    }
}

TLO_APART static void apply_result(tlo_slot *slot, const tillonce_exchange *exchange) {
    if (!tlo_has(slot, TLO_HAS_RESULT)) {
        tlo_link_learn(slot, exchange);
    }
    unsigned meaning = exchange->meaning;
    if (meaning <= TILLONCE_MEANS_ACTION_REQUIRED) {
        apply_open_result(slot, exchange);
    } else if (meaning <= TILLONCE_MEANS_AUTHORIZED) {
        tlo_conclude(slot, TILLONCE_REASON_COMPLETED + meaning - TILLONCE_MEANS_COMPLETED,
                     exchange);
    } else if (meaning <= TILLONCE_MEANS_REJECTED) {
        apply_refusal(slot, exchange);
    } else {
        tlo_conclude(slot,
                     exchange->http_status >= 500
                         ? TILLONCE_REASON_SERVER_ERROR
                         : TILLONCE_REASON_UNRECOGNISED + meaning - TILLONCE_MEANS_UNRECOGNISED,
                     exchange);
    }
}

// "Absent" is never a failure: the first request may still be on its way.
TLO_APART static void apply_absent(tlo_slot *slot, const tillonce_exchange *exchange) {
    const tillonce_core *core = slot->core;
    slot->next_try = core->now;
    if (!slot->sent) {
        return;
    }
    slot->fault = true;
    // A close that was accepted and left the key absent is only an abort: it proves nothing.
    if (slot->told && !slot->atomic) {
        slot->futile[TILLONCE_CLOSE] = true;
        slot->can_close = false;
    }
    // It is old news if a send has left since, and a lagging replica's if there is a result.
    if (exchange->attempts == slot->attempts && !tlo_has(slot, TLO_HAS_RESULT)) {
        slot->ask_first = false;
        tlo_slot_show(slot, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
        if ((slot->may_send || slot->can_close) && exchange->purpose != TILLONCE_CLOSE) {
            return;
        }
        if (!slot->can_close && slot->send == NULL &&
            tlo_is_due(core, slot->last_lost + core->config->settings.transit_ms)) {
            tlo_conclude(slot, TILLONCE_REASON_UNCONFIRMED, NULL);
        }
    }
    tlo_put_off(slot);
}

// It proves a failure only if the key stays closed until the last request has arrived.
TLO_APART static void apply_closed(tlo_slot *slot, const tillonce_exchange *exchange) {
    unsigned reason = tlo_failure_reason(slot);
    if ((slot->lost || slot->send != NULL) &&
        (!slot->key_lasts || tlo_has(slot, TLO_HAS_RESULT) ||
         slot->key_ttl < slot->core->config->settings.transit_ms)) {
        reason = TILLONCE_REASON_KEY_FORGOTTEN;
    } else if (tlo_has(slot, TLO_REFUSED)) {
        exchange = NULL; // the refusal says more
    } else if (slot->may_send && exchange->purpose != TILLONCE_CLOSE) {
        reason = TILLONCE_REASON_CANCELLED; // by someone else
    }
    tlo_conclude(slot, reason, exchange);
}

TLO_APART static void apply_meaning(tlo_slot *slot, const tillonce_exchange *exchange) {
    tlo_assess(slot);
    if (exchange->meaning == TILLONCE_MEANS_CLOSED) {
        apply_closed(slot, exchange);
    } else if (exchange->meaning != TILLONCE_MEANS_ABSENT) {
        // The server knows it, whatever a restored journal may say.
        tlo_clear(slot, TLO_PARKED);
        slot->sent = true;
        if (exchange->meaning != TILLONCE_MEANS_RUNNING) {
            apply_result(slot, exchange);
        } else {
            wait_for_result(slot, exchange,
                            slot->action != 0 ? TILLONCE_REASON_ACTION_REQUIRED
                                              : TILLONCE_REASON_PROCESSING);
        }
    } else if (slot->lost && !slot->key_lasts) {
        tlo_conclude(slot, TILLONCE_REASON_KEY_FORGOTTEN, exchange);
    } else {
        apply_absent(slot, exchange);
    }
}

TLO_APART static void apply_answer(tlo_slot *slot, const tillonce_exchange *exchange) {
    tillonce_core *core = slot->core;
    tlo_pace_refill(core);
    slot->paused = false; // or the answer's reason would hide the pause
    slot->futile[TILLONCE_PROBE] = true;
    tlo_date(slot);
    if (exchange->meaning == TILLONCE_MEANS_NO_ROUTE) {
        slot->futile[exchange->purpose] = true;
        slot->next_try = core->now;
        return;
    }
    uint32_t believed_ttl = tlo_key_ttl(slot);
    if (exchange->purpose != TILLONCE_SEND) {
        slot->atomic = core->profile->atomic_with_lookup;
    }
    if (exchange->purpose == TILLONCE_CLOSE) {
        slot->told = true;
    }
    if (exchange->purpose != TILLONCE_SEND || !tlo_is_result(exchange->meaning)) {
        slot->key_ttl = tlo_min(slot->key_ttl, exchange->retention_ms);
    }
    apply_meaning(slot, exchange);
    if (slot->key_ttl < believed_ttl && slot->state < TILLONCE_SUCCEEDED) {
        tlo_retention_save(slot);
    }
}

void tlo_outcome_apply(tlo_slot *slot, tillonce_exchange *exchange, const tillonce_ending *ending) {
    slot->tried = true;
    slot->wake = slot->core->now;
    if (!exchange->sent) {
        apply_non_send(slot, exchange, ending->failure);
        return;
    }
    if (ending->failure == TILLONCE_REASON_NONE) {
        tlo_evidence_judge(exchange, ending);
    }
    unsigned meaning = exchange->meaning;
    if (meaning != TILLONCE_MEANS_NOTHING && !exchange->by_status) {
        tlo_wall_learn(exchange);
    }
    if (ending->http_status >= 400) {
        tlo_pace_retry_after(exchange);
    }
    bool is_send = exchange->purpose == TILLONCE_SEND;
    if (meaning == TILLONCE_MEANS_UNAUTHORIZED) {
        if (is_send) {
            slot->doubt = true;
        }
        back_off(slot, exchange, TILLONCE_REASON_CREDENTIALS);
    } else if (meaning == TILLONCE_MEANS_NOTHING ||
               (is_send &&
                (meaning == TILLONCE_MEANS_ABSENT || meaning == TILLONCE_MEANS_NO_ROUTE))) {
        apply_silence(slot, exchange, ending);
    } else {
        apply_answer(slot, exchange);
    }
}
