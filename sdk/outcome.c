// Moves an intent on, by what one request has proved.
#include "clock.h"
#include "engine.h"
#include "ledger.h"
#include "pace.h"

static void show_obstacle(tillonce_core *core, tlo_slot *slot, tillonce_reason reason) {
    reason = tlo_has(slot, TLO_PAUSED) ? TILLONCE_REASON_CREDENTIALS : reason;
    if (slot->state != TILLONCE_PENDING) {
        tlo_slot_show(core, slot, tlo_has(slot, TLO_SENT) ? TILLONCE_UNKNOWN : TILLONCE_QUEUED,
                      reason);
    } else if (reason == TILLONCE_REASON_CREDENTIALS) {
        tlo_slot_show(core, slot, TILLONCE_PENDING, reason);
    }
}

static void lose_send(tillonce_core *core, tlo_slot *slot) {
    slot->flags |= TLO_LOST;
    if (tlo_is_due(core, slot->last_lost)) {
        slot->last_lost = core->now;
    }
}

static void back_off(const tillonce_exchange *exchange, tlo_slot *slot, tillonce_reason reason) {
    tillonce_core *core = exchange->core;
    uint32_t wait = tlo_backoff(core, tlo_max(slot->tries, 1) - 1);
    if (reason == TILLONCE_REASON_CREDENTIALS) {
        // Credentials that came while this request was out deserve a try of their own.
        slot->flags |= exchange->credentials == core->credentials ? TLO_PAUSED : 0U;
        // The state may not change, yet the application must hear that these were refused too.
        tlo_slot_touch(core, slot);
        wait = tlo_min(wait, 1000);
    } else {
        slot->flags |= TLO_FAULT;
        // Requests that fail together count once.
        if (exchange->trouble == core->trouble) {
            tlo_pace_spend(core);
        }
    }
    slot->next_try = core->now + wait;
    show_obstacle(core, slot, reason);
}

static void apply_non_send(const tillonce_exchange *exchange, tlo_slot *slot,
                           tillonce_reason reason) {
    tillonce_core *core = exchange->core;
    core->counters.non_sends++;
    if (exchange->withheld) {
        return;
    }
    if (reason < TILLONCE_REASON_OFFLINE || reason > TILLONCE_REASON_CREDENTIALS) {
        reason = TILLONCE_REASON_OFFLINE;
    }
    core->offline |= reason != TILLONCE_REASON_CREDENTIALS;
    back_off(exchange, slot, reason);
    tlo_park(core, slot);
}

static void apply_silence(const tillonce_exchange *exchange, tlo_slot *slot,
                          const tillonce_ending *ending) {
    tillonce_core *core = exchange->core;
    bool answered = ending->failure == TILLONCE_REASON_NONE;
    if (answered) {
        tlo_pace_turned_away(core);
    }
    back_off(exchange, slot,
             answered || ending->failure == TILLONCE_REASON_UNCLEAR_ANSWER
                 ? TILLONCE_REASON_UNCLEAR_ANSWER
                 : TILLONCE_REASON_NO_ANSWER);
    if (exchange->purpose == TILLONCE_SEND) {
        lose_send(core, slot);
        if (ending->http_status == 500 && !core->profile->atomic &&
            !tlo_has(slot, TLO_SAW_500 | TLO_ATOMIC)) {
            slot->flags |= TLO_SAW_500;
            tlo_status_write(core, slot, NULL, NULL);
        }
    } else if (!tlo_has(slot, TLO_SENT) && exchange->purpose == TILLONCE_CLOSE && slot->tries > 3) {
        tlo_clear(slot, TLO_DOUBT); // the journal's proof will have to do
    }
}

static void apply_refusal(const tillonce_exchange *exchange, tlo_slot *slot, tlo_evidence evidence,
                          const tlo_answer *answer) {
    tillonce_core *core = exchange->core;
    tlo_clear(slot, TLO_REFUSED);
    slot->flags |= evidence.meaning == TILLONCE_MEANS_DECLINED ? TLO_DECLINED : TLO_REJECTED;
    if (evidence.proof == TILLONCE_PROOF_NONE) {
        lose_send(core, slot);
    }
    tlo_traffic traffic;
    tlo_traffic_of(core, slot, &traffic);
    if (evidence.proof == TILLONCE_PROOF_KEY ||
        (!tlo_has(slot, TLO_LOST | TLO_DOUBT) && traffic.send == NULL)) {
        tlo_conclude(core, slot, TILLONCE_FAILED, tlo_failure_reason(slot), answer);
        return;
    }
    // It speaks for one request only. The key must be closed before the others are ruled out.
    slot->next_try = core->now + (slot->tries > 8 ? tlo_backoff(core, slot->tries) : 0);
    show_obstacle(core, slot, TILLONCE_REASON_UNCLEAR_ANSWER);
    tlo_status_write(core, slot, answer, NULL);
}

static void wait_for_result(const tillonce_exchange *exchange, tlo_slot *slot, unsigned reason) {
    tillonce_core *core = exchange->core;
    slot->flags |= TLO_ASK_FIRST | TLO_LOST;
    if (exchange->purpose == TILLONCE_SEND) {
        lose_send(core, slot);
    }
    slot->tries = 1;
    // After a held answer the interval has passed already.
    slot->next_try = exchange->started + tlo_poll_interval(core, slot);
    // On an open result Retry-After speaks of this intent, and must not hold up the next sale.
    if (exchange->retry_seconds != 0) {
        slot->next_try = core->now + tlo_min(exchange->retry_seconds, TLO_RETRY_AFTER_MAX_S) * 1000;
    }
    tlo_slot_show(core, slot, TILLONCE_PENDING, reason);
}

static void apply_open_result(const tillonce_exchange *exchange, tlo_slot *slot, bool needs_action,
                              const tlo_answer *answer) {
    tillonce_core *core = exchange->core;
    uint32_t action = needs_action ? tlo_crc32(core->storage, 1, answer->body, answer->size) : 0;
    bool is_news = !tlo_has(slot, TLO_HAS_RESULT) || action != slot->action;
    slot->flags |= TLO_HAS_RESULT;
    slot->action = action;
    wait_for_result(exchange, slot,
                    needs_action ? TILLONCE_REASON_ACTION_REQUIRED : TILLONCE_REASON_PROCESSING);
    if (is_news) {
        tlo_slot_touch(core, slot);
        tlo_status_write(core, slot, answer, NULL);
    }
}

static void learn_from_result(const tillonce_exchange *exchange, const tlo_slot *slot) {
    tillonce_core *core = exchange->core;
    if (tlo_has(slot, TLO_HAS_RESULT)) {
        return;
    }
    tlo_traffic traffic;
    tlo_traffic_of(core, slot, &traffic);
    const tillonce_exchange *send = exchange->purpose == TILLONCE_SEND ? exchange : traffic.send;
    uint32_t patience = core->counters.patience_ms;
    bool faulty = tlo_has(slot, TLO_FAULT);
    if (send != NULL && !faulty) {
        tlo_link_time(core, core->now - send->started > patience);
        // A query that was not held found the result waiting, so the send's answer was lost.
        faulty = send != exchange && core->now - exchange->started < patience / 8;
    }
    tlo_link_rate(core, faulty);
}

static void apply_result(const tillonce_exchange *exchange, tlo_slot *slot, tlo_evidence evidence,
                         const tlo_answer *answer) {
    tillonce_core *core = exchange->core;
    learn_from_result(exchange, slot);
    switch (evidence.meaning) {
    case TILLONCE_MEANS_PROCESSING:
    case TILLONCE_MEANS_ACTION_REQUIRED:
        apply_open_result(exchange, slot, evidence.meaning != TILLONCE_MEANS_PROCESSING, answer);
        break;
    case TILLONCE_MEANS_COMPLETED:
    case TILLONCE_MEANS_AUTHORIZED:
        tlo_conclude(core, slot, TILLONCE_SUCCEEDED,
                     TILLONCE_REASON_COMPLETED + (evidence.meaning - TILLONCE_MEANS_COMPLETED),
                     answer);
        break;
    case TILLONCE_MEANS_DECLINED:
    case TILLONCE_MEANS_REJECTED:
        apply_refusal(exchange, slot, evidence, answer);
        break;
    default:
        tlo_conclude(core, slot, TILLONCE_REVIEW,
                     answer->http_status >= 500
                         ? TILLONCE_REASON_SERVER_ERROR
                         : TILLONCE_REASON_UNRECOGNISED +
                               (evidence.meaning - TILLONCE_MEANS_UNRECOGNISED),
                     answer);
    }
}

// "Absent" is never a failure: the first request may still be on its way.
static void apply_absent(const tillonce_exchange *exchange, tlo_slot *slot) {
    tillonce_core *core = exchange->core;
    slot->next_try = core->now;
    if (!tlo_has(slot, TLO_SENT)) {
        return;
    }
    slot->flags |= TLO_FAULT;
    // It is old news if a send has left since, and a lagging replica's if there is a result.
    bool is_news = exchange->attempts == slot->attempts && !tlo_has(slot, TLO_HAS_RESULT);
    if (is_news) {
        tlo_clear(slot, TLO_ASK_FIRST);
        tlo_slot_show(core, slot, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    }
    // A close that was accepted and left the key absent is only an abort: it proves nothing.
    slot->flags |= tlo_has(slot, TLO_TOLD) && !tlo_has(slot, TLO_ATOMIC) ? TLO_NO_CLOSE : 0U;
    bool has_close = core->profile->close.path != NULL && !tlo_has(slot, TLO_NO_CLOSE);
    if (is_news && (tlo_may_send(core, slot) || has_close) && exchange->purpose != TILLONCE_CLOSE) {
        return;
    }
    slot->next_try += tlo_backoff(core, slot->tries);
    tlo_traffic traffic;
    tlo_traffic_of(core, slot, &traffic);
    if (is_news && !has_close && traffic.send == NULL &&
        tlo_is_due(core, slot->last_lost + core->config->settings.transit_ms)) {
        tlo_conclude(core, slot, TILLONCE_REVIEW, TILLONCE_REASON_UNCONFIRMED, NULL);
    }
}

static void apply_key_news(const tillonce_exchange *exchange, tlo_slot *slot,
                           tillonce_meaning meaning, const tlo_answer *answer) {
    tillonce_core *core = exchange->core;
    if (meaning == TILLONCE_MEANS_RUNNING) {
        bool keep_reason = tlo_has(slot, TLO_HAS_RESULT) && slot->action != 0;
        wait_for_result(exchange, slot,
                        keep_reason ? TILLONCE_REASON_ACTION_REQUIRED : TILLONCE_REASON_PROCESSING);
        return;
    }
    // A closed key proves a failure only if it stays closed until the last request has arrived.
    bool closed = meaning == TILLONCE_MEANS_CLOSED;
    bool reliable = tlo_key_lasts(core, slot, 0) &&
                    !(closed && (slot->key_ttl < core->config->settings.transit_ms ||
                                 tlo_has(slot, TLO_HAS_RESULT)));
    tlo_traffic traffic;
    tlo_traffic_of(core, slot, &traffic);
    if (!reliable && (tlo_has(slot, TLO_LOST) || (closed && traffic.send != NULL))) {
        tlo_conclude(core, slot, TILLONCE_REVIEW, TILLONCE_REASON_KEY_FORGOTTEN, answer);
    } else if (closed) {
        // Someone else has closed it, if nothing here has asked for that.
        tillonce_reason reason = tlo_failure_reason(slot);
        bool by_other = reason == TILLONCE_REASON_EXPIRED && exchange->purpose != TILLONCE_CLOSE &&
                        tlo_may_send(core, slot);
        tlo_conclude(core, slot, TILLONCE_FAILED, by_other ? TILLONCE_REASON_CANCELLED : reason,
                     tlo_has(slot, TLO_REFUSED) ? NULL : answer);
    } else {
        apply_absent(exchange, slot);
    }
}

static tlo_answer answer_to_keep(const tillonce_exchange *exchange, const tillonce_ending *ending,
                                 bool wrapped) {
    uint32_t from = wrapped ? exchange->wrapped_from : 0;
    uint32_t to = wrapped ? exchange->wrapped_to : exchange->json.offset;
    uint32_t kept_to = ending->kept_size < to ? (uint32_t)ending->kept_size : to;
    return (tlo_answer){
        .exchange = exchange,
        .http_status = wrapped ? exchange->wrapped_status : ending->http_status,
        .body = kept_to > from ? (const char *)ending->kept + from : "",
        .size = kept_to > from ? kept_to - from : 0,
        .cut = kept_to < to,
    };
}

static void apply_answer(tillonce_exchange *exchange, tlo_slot *slot, tlo_evidence evidence,
                         const tillonce_ending *ending) {
    tillonce_core *core = exchange->core;
    tillonce_meaning meaning = evidence.meaning;
    tlo_pace_refill(core);
    tlo_clear(slot, TLO_PAUSED); // or the answer's reason would hide the pause
    slot->flags |= TLO_HEARD;
    tlo_date(core, slot);
    if (meaning == TILLONCE_MEANS_NO_ROUTE) {
        slot->flags |= tlo_no_route_flag(exchange->purpose);
        slot->next_try = core->now;
        return;
    }
    if (exchange->purpose != TILLONCE_SEND) {
        slot->flags |= core->profile->atomic_with_lookup ? TLO_ATOMIC : 0U;
        slot->flags |= exchange->purpose == TILLONCE_CLOSE ? TLO_TOLD : 0U;
    }
    uint32_t believed_ttl = tlo_key_ttl(slot);
    if (exchange->purpose != TILLONCE_SEND || !tlo_is_result(meaning)) {
        slot->key_ttl = tlo_min(slot->key_ttl, exchange->retention_ms);
    }
    if (meaning != TILLONCE_MEANS_ABSENT && meaning != TILLONCE_MEANS_CLOSED) {
        // The server knows it, whatever a restored journal may say.
        tlo_clear(slot, TLO_PARKED);
        slot->flags |= TLO_SENT;
    }
    tlo_answer answer = answer_to_keep(exchange, ending, evidence.wrapped);
    if (tlo_is_result(meaning)) {
        apply_result(exchange, slot, evidence, &answer);
    } else {
        apply_key_news(exchange, slot, meaning, &answer);
    }
    if (slot->key_ttl < believed_ttl && tlo_slot_is_open(core, slot)) {
        tlo_retention_save(core, slot);
    }
}

void tlo_outcome_apply(tillonce_exchange *exchange, tlo_slot *slot, const tillonce_ending *ending) {
    tillonce_core *core = exchange->core;
    slot->flags |= TLO_TRIED;
    slot->wake = core->now;
    if (!exchange->sent) {
        apply_non_send(exchange, slot, ending->failure);
        return;
    }
    tlo_evidence evidence = {0};
    if (ending->failure == TILLONCE_REASON_NONE) {
        evidence = tlo_evidence_judge(exchange, slot, ending->http_status);
    }
    if (evidence.meaning != TILLONCE_MEANS_NOTHING && !evidence.by_status) {
        tlo_wall_learn(core, exchange->date, core->now - exchange->started);
    }
    if (ending->http_status >= 400) {
        tlo_pace_retry_after(core, exchange);
    }
    bool is_send = exchange->purpose == TILLONCE_SEND;
    if (evidence.meaning == TILLONCE_MEANS_UNAUTHORIZED) {
        slot->flags |= is_send ? TLO_DOUBT : 0U;
        back_off(exchange, slot, TILLONCE_REASON_CREDENTIALS);
    } else if (evidence.meaning == TILLONCE_MEANS_NOTHING ||
               (is_send && (evidence.meaning == TILLONCE_MEANS_ABSENT ||
                            evidence.meaning == TILLONCE_MEANS_NO_ROUTE))) {
        apply_silence(exchange, slot, ending);
    } else {
        apply_answer(exchange, slot, evidence, ending);
    }
}
