// The five promises, each checked against the server's ledger at the moment it could break.
#include "world.h"

#include <inttypes.h>
#include <string.h>

#define ONCE "broken promise 1 (once): "
#define NO_SECOND_TAP "broken promise 2 (no second tap): "
#define NO_GUESS "broken promise 3 (no guess): "
#define NOTHING_LOST "broken promise 4 (nothing lost): "
#define AN_END "broken promise 5 (an end): "

static void require(world *w, const sale *s, bool holds, const char *complaint) {
    if (!holds) {
        world_fail(w, s, "%s", complaint);
    }
}

static bool is_uuid_v4(const char *key) {
    return strspn(key, "0123456789abcdef-") == TILLONCE_KEY_LENGTH && key[8] == '-' &&
           key[13] == '-' && key[14] == '4' && key[18] == '-' && strchr("89ab", key[19]) &&
           key[23] == '-';
}

void promise_new_key(world *w, const sale *s, const tillonce_intent *intent, const char *replaces) {
    require(w, s, w->device.fresh_entropy, ONCE "a key was made without entropy");
    require(w, s, is_uuid_v4(intent->key), ONCE "the key is not a UUIDv4");
    require(w, s, !intent->duplicate, NO_SECOND_TAP "a tap joined an intent that nobody made");
    if (s->latest) {
        require(w, s, replaces && strcmp(replaces, s->latest->key) == 0,
                NO_SECOND_TAP "a repeated tap made a second key");
        require(w, s,
                s->latest->verdict == TILLONCE_FAILED || s->latest->resolving == TILLONCE_FAILED,
                NO_SECOND_TAP "a new attempt began before the last had failed");
    }
}

// A profile that shortens keys sends only their last digits.
const char *promise_wire_key(const world *w, const attempt *a) {
    size_t length = w->dialect->profile->key_length;
    return a->key + (length ? TILLONCE_KEY_LENGTH - length : 0);
}

void promise_request(world *w, const attempt *a, const tillonce_request *request, const char *key) {
    const sale *s = a->sale;
    if (request->purpose == TILLONCE_PROBE) {
        return;
    }
    require(w, s, strcmp(key, promise_wire_key(w, a)) == 0,
            ONCE "a request does not carry its intent's key");
    if (request->purpose != TILLONCE_SEND || a->sends > 0) {
        return;
    }
    require(w, s, !a->parent || a->parent->effects > 0,
            NO_GUESS "an operation is sent though its parent had no effect");
    if (!w->dialect->profile->rewrite) {
        order_text text;
        till_compose(w, s, a->parent ? a->parent->provider_id : "op", &text);
        require(w, s,
                strcmp(request->path, text.path) == 0 && strcmp(request->body, text.body) == 0,
                ONCE "the request is not the one that was submitted");
    }
}

void promise_departure(world *w, attempt *a, uint64_t hash) {
    const sale *s = a->sale;
    if (a->sends++ == 0) {
        a->request_hash = hash;
        a->first_sent_at = w->now;
    }
    require(w, s, hash == a->request_hash, ONCE "a retry differs from the first send");
    require(w, s, w->now - a->submitted_at <= s->send_within_ms, AN_END "sent after the deadline");
    require(w, s, !a->cancelled, AN_END "sent after a cancel");
    require(w, s, !tillonce_is_over(a->verdict), AN_END "sent after its verdict");

    tillonce_intent durable;
    require(w, s, device_find_durable(w, a, &durable), ONCE "sent before its key is durable");
    require(w, s, durable.state != TILLONCE_QUEUED,
            NO_GUESS "sent while the store holds proof that it never was");
}

void promise_effect(world *w, attempt *a) {
    sale *s = a->sale;
    w->tally->effects++;
    require(w, s, ++a->effects == 1, ONCE "the operation ran twice");
    require(w, s, a->verdict != TILLONCE_FAILED, NO_GUESS "the operation ran after it had failed");
    require(w, s, ++s->effects == 1 || s->rewound, NO_SECOND_TAP "the customer paid twice");
}

static bool came_to(const attempt *a, operation_result outcome) {
    return a->results & TILLONCE_BIT(outcome);
}

// Whether the ledger bears out the reason that is given.
static bool is_borne_out(const world *w, const attempt *a, tillonce_reason reason) {
    uint64_t age = w->now - a->submitted_at;
    switch (reason) {
    case TILLONCE_REASON_COMPLETED:
    case TILLONCE_REASON_AUTHORIZED:
        return came_to(a, RESULT_DONE) || came_to(a, RESULT_AUTHORIZED);
    case TILLONCE_REASON_DECLINED:
        return came_to(a, RESULT_DECLINED);
    case TILLONCE_REASON_REJECTED:
        // A parent that a person resolved has no provider id to put in the child's request.
        return came_to(a, RESULT_REJECTED) || (a->parent && a->parent->resolving);
    case TILLONCE_REASON_CANCELLED:
        // After a restart, a key that the core itself had closed looks closed by someone else.
        return a->cancel_asked || a->restarted;
    case TILLONCE_REASON_PARENT_FAILED:
        return a->parent;
    case TILLONCE_REASON_UNRECOGNISED:
        return came_to(a, RESULT_STRANGE);
    case TILLONCE_REASON_PARTIAL_APPROVAL:
        return came_to(a, RESULT_PARTIAL);
    case TILLONCE_REASON_OVERDUE:
        return age + 2 * SECOND >= w->device.config.settings.give_up_ms;
    case TILLONCE_REASON_RESOLVED:
        return a->resolving != TILLONCE_QUEUED;
    case TILLONCE_REASON_EXPIRED:
    case TILLONCE_REASON_KEY_FORGOTTEN:
    case TILLONCE_REASON_UNCONFIRMED:
    case TILLONCE_REASON_SERVER_ERROR:
        return true;
    default:
        return false;
    }
}

void promise_shown(world *w, const attempt *a, const tillonce_intent *intent) {
    const sale *s = a->sale;
    tillonce_state state = intent->state;
    require(w, s, intent->id == a->id && intent->amount == s->amount && intent->kind == s->kind,
            NOTHING_LOST "the intent's details changed");
    require(w, s, !a->acknowledged || intent->acknowledged,
            NOTHING_LOST "an acknowledgement was undone");
    require(w, s, !a->cancelled || intent->cancel_requested || tillonce_is_over(state),
            NOTHING_LOST "a cancel was undone");
    if (tillonce_is_over(a->verdict)) {
        bool same = state == a->verdict && intent->reason == a->reason;
        bool resolved = a->verdict == TILLONCE_REVIEW && state == a->resolving &&
                        intent->reason == TILLONCE_REASON_RESOLVED;
        require(w, s, same || resolved, NOTHING_LOST "the verdict changed");
    }
    require(w, s, state != TILLONCE_QUEUED || a->sends == 0, NO_GUESS "queued, though it was sent");
    require(w, s, state != TILLONCE_PENDING || a->reached_server,
            NO_GUESS "pending, though the server never had it");
    require(w, s, state != TILLONCE_SUCCEEDED || a->effects == 1,
            NO_GUESS "succeeded, though nothing was done");
    require(w, s, state != TILLONCE_FAILED || a->effects == 0, NO_GUESS "failed, though it ran");
    require(w, s, !tillonce_is_over(state) || is_borne_out(w, a, intent->reason),
            NO_GUESS "the ledger does not bear out the reason");
}

void promise_credentials_asked(world *w, const message *m) {
    bool paused = m->renewals == w->device.renewals && m->reply.purpose != TILLONCE_PROBE &&
                  !tillonce_is_over(m->attempt->verdict);
    require(w, m->attempt->sale, !paused || w->device.renewing,
            AN_END "it waits for credentials, and the till has not been told");
}

void promise_redelivered(world *w, const attempt *a) {
    require(w, a->sale, !a->accepted || a->ack_asked,
            NOTHING_LOST "an unacknowledged intent is not delivered after the restart");
}

void promise_ended(world *w, const attempt *a) {
    require(w, a->sale, a->gone || tillonce_is_over(a->verdict), AN_END "it never ends");
    require(w, a->sale, a->gone || a->ack_asked, NOTHING_LOST "its outcome never reached the till");
}
