#include "change.h"

// At its cap the count of tries still alternates, for a close and a query to take turns.
#define TRIES_MAX 32

void tlo_change_show(tlo_change *change, tillonce_state state, tillonce_reason reason) {
    change->facts.status.state = state;
    change->facts.status.reason = reason;
}

void tlo_change_conclude(tlo_change *change, tlo_verdict verdict, tlo_writing write) {
    TLO_INVARIANT(tillonce_is_over(verdict.state) && verdict.reason != TILLONCE_REASON_NONE);
    tlo_change_show(change, verdict.state, verdict.reason);
    change->facts.status.parked = false;
    change->write = write;
}

void tlo_change_park(tlo_change *change) {
    if (!change->facts.sent && !change->facts.status.parked) {
        change->facts.status.parked = true;
        change->write = TLO_WRITE_STATUS;
    }
}

void tlo_change_spend(tlo_change *change, tillonce_purpose purpose) {
    switch (purpose) {
    case TILLONCE_SEND:
        change->facts.replay_spent = true;
        break;
    case TILLONCE_LOOKUP:
        change->facts.lookup_spent = true;
        break;
    case TILLONCE_CLOSE:
        change->facts.close_spent = true;
        break;
    case TILLONCE_POLL:
        change->facts.poll_spent = true;
        break;
    case TILLONCE_PROBE:
        change->facts.probe_spent = true;
        break;
    }
}

static tlo_change change_from_terms(const tlo_terms *terms, uint32_t now) {
    tlo_change change = {.announce = true, .pause = TLO_PAUSE_NONE};
    change.facts = (tlo_facts){
        .kind = terms->kind,
        .money_kind = terms->money_kind,
        .is_reversal = tlo_is_reversal(terms),
        .send_within = terms->send_within,
        .key_ttl = terms->key_ttl,
        .stored_sale = terms->forwarded,
        .awaits_parent = terms->awaits_parent,
        .submitted_earliest = now,
        .submitted_latest = now,
        .last_lost_at = now,
    };
    return change;
}

static void assume_sent(tlo_facts *facts) {
    facts->sent = true;
    facts->send_lost = true;
    facts->ask_first = true;
}

tlo_change tlo_on_submit(const tlo_terms *terms, bool foreign_key, uint32_t now) {
    tlo_change change = change_from_terms(terms, now);
    change.facts.dated = true;
    if (terms->awaits_parent) {
        change.facts.status.reason = TILLONCE_REASON_AWAITING_PARENT;
    }
    // This store cannot prove that nobody has sent a key that it did not make.
    if (foreign_key) {
        assume_sent(&change.facts);
        change.facts.status.state = TILLONCE_UNKNOWN;
    }
    if (tlo_starts_parked(terms)) {
        tlo_change_park(&change);
    }
    return change;
}

// Only the journal's own word proves that a reloaded intent was never sent.
tlo_change tlo_on_reload(const tlo_terms *terms, const tlo_status *status, bool proof_holds,
                         uint32_t now) {
    tlo_change change = change_from_terms(terms, now);
    change.facts.status = *status;
    if (tillonce_is_over(status->state)) {
        return change;
    }
    if (status->parked && proof_holds) {
        change.facts.needs_close = true;
        return change;
    }
    assume_sent(&change.facts);
    if (!status->has_result) {
        tlo_change_show(&change, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    }
    if (status->parked) {
        change.facts.status.parked = false;
        change.write = TLO_WRITE_STATUS;
    }
    return change;
}

tlo_change tlo_on_age(const tlo_facts *facts, tlo_age age, bool server_answered, uint32_t now) {
    tlo_change change = {.facts = *facts};
    change.facts.dated = age.known;
    if (server_answered) {
        change.facts.probe_spent = true;
    }
    // With nobody left to ask, an intent of unknown age counts as past its deadline.
    if (age.known || change.facts.probe_spent) {
        change.facts.submitted_earliest = now - age.most;
        change.facts.submitted_latest = now - tlo_max(age.least, now - facts->submitted_latest);
    }
    return change;
}

tlo_change tlo_on_parent_settled(const tlo_facts *facts, bool succeeded) {
    tlo_change change = {.facts = *facts};
    change.facts.awaits_parent = !succeeded;
    change.facts.parent_failed = !succeeded;
    return change;
}

tlo_change tlo_on_start(const tlo_facts *facts, tillonce_purpose purpose) {
    tlo_change change = {.facts = *facts};
    // A better clock may yet show that it had time left. But the server's record of the key would
    // then be older than the first send, and could be forgotten while that is on its way.
    if (purpose == TILLONCE_CLOSE && !facts->sent && !facts->status.cancelled &&
        !facts->status.abandoned) {
        change.facts.status.abandoned = true;
        change.write = TLO_WRITE_STATUS;
    }
    change.facts.tries = facts->tries < TRIES_MAX ? (uint8_t)(facts->tries + 1) : TRIES_MAX - 1;
    if (facts->status.state == TILLONCE_SENDING) {
        tlo_change_show(&change, TILLONCE_UNKNOWN, TILLONCE_REASON_NO_ANSWER);
    }
    return change;
}

// What cannot be built now never will be.
tlo_change tlo_on_unbuildable(const tlo_facts *facts, tillonce_purpose purpose) {
    tlo_change change = {.facts = *facts};
    tlo_change_spend(&change, purpose);
    if (purpose == TILLONCE_SEND && facts->status.refusal == TILLONCE_REASON_NONE) {
        change.facts.status.refusal = TILLONCE_REASON_REJECTED;
    }
    return change;
}

tlo_change tlo_on_send(const tlo_facts *facts, uint32_t now) {
    tlo_change change = {.facts = *facts};
    if (!facts->sent) {
        change.facts.status.age_at_first_send = now - facts->submitted_latest;
        tlo_change_show(&change, TILLONCE_SENDING, TILLONCE_REASON_NONE);
    }
    change.facts.sent = true;
    change.facts.ask_first = true;
    change.facts.status.attempts++;
    if (facts->status.refusal != TILLONCE_REASON_NONE) {
        change.facts.replay_spent = true;
    }
    // Tries that never left do not lengthen the back-off of a network that works again.
    change.facts.tries = (uint8_t)tlo_min(facts->tries, 2 * facts->status.attempts + 1);
    // The journal must stop saying "never sent" before the first byte leaves.
    if (facts->status.parked) {
        change.facts.status.parked = false;
        change.write = TLO_WRITE_STATUS;
    }
    return change;
}

tlo_change tlo_on_send_dropped(const tlo_facts *facts, uint32_t deadline) {
    tlo_change change = {.facts = *facts};
    change.facts.send_lost = true;
    change.facts.last_lost_at = deadline;
    return change;
}

tlo_change tlo_on_wait_offline(const tlo_facts *facts) {
    tlo_change change = {.facts = *facts};
    if (!facts->sent) {
        tlo_change_show(&change, TILLONCE_QUEUED, TILLONCE_REASON_OFFLINE);
        tlo_change_park(&change);
    }
    return change;
}

tlo_change tlo_on_shutdown(const tlo_facts *facts) {
    tlo_change change = {.facts = *facts};
    tlo_change_park(&change);
    return change;
}

tlo_change tlo_on_verdict(const tlo_facts *facts, tlo_verdict verdict) {
    tlo_change change = {.facts = *facts};
    tlo_change_conclude(&change, verdict, TLO_WRITE_STATUS);
    return change;
}

tlo_change tlo_on_reversal_resolved(const tlo_facts *facts, bool given_back) {
    tlo_change change = {.facts = *facts, .write = TLO_WRITE_STATUS, .announce = true};
    change.facts.status.payment_resolved_as = given_back ? TILLONCE_FAILED : TILLONCE_SUCCEEDED;
    // What a short reversal did move stays moved.
    if (facts->status.state == TILLONCE_REVIEW) {
        bool moved = given_back || facts->status.reason == TILLONCE_REASON_PARTIAL_APPROVAL;
        tlo_change_show(&change, moved ? TILLONCE_SUCCEEDED : TILLONCE_FAILED,
                        TILLONCE_REASON_RESOLVED);
    }
    return change;
}

tlo_change tlo_on_cancel(const tlo_facts *facts, bool offline) {
    tlo_change change = {.facts = *facts};
    change.facts.status.cancelled = true;
    if (!facts->sent && (offline || !facts->needs_close)) {
        tlo_change_conclude(&change, (tlo_verdict){TILLONCE_FAILED, TILLONCE_REASON_CANCELLED},
                            TLO_WRITE_STATUS);
    } else if (!facts->status.cancelled) {
        change.write = TLO_WRITE_STATUS;
    }
    return change;
}

tlo_change tlo_on_fulfilment(const tlo_facts *facts) {
    tlo_change change = {.facts = *facts, .write = TLO_WRITE_STATUS};
    change.facts.status.fulfilling = true;
    return change;
}

tlo_change tlo_on_hurry(const tlo_facts *facts) {
    tlo_change change = {.facts = *facts, .pause = TLO_PAUSE_NONE};
    change.facts.tries = 0;
    return change;
}

tlo_change tlo_on_fresh_credentials(const tlo_facts *facts) {
    tlo_change change = {.facts = *facts};
    change.facts.paused = false;
    return change;
}
