// The server: its record of keys, and the ledger of what it has really done.
#include "world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ID_PREFIX "op_"
#define ASSUMED_RETENTION_MS (30 * MINUTE)

static const char *const result_names[RESULT_COUNT] = {
    "done",     "authorized", "partly approved", "declined",
    "rejected", "processing", "action required", "a strange word",
};

static server_type draw_type(world *w) {
    const tillonce_profile *profile = w->dialect->profile;
    if (profile->key_ttl_s == 0) {
        return SERVER_NO_DEDUPLICATION;
    }
    if (profile->atomic || (profile->atomic_with_lookup && w->server.answers_queries)) {
        return SERVER_ATOMIC;
    }
    static const server_type types[] = {SERVER_ATOMIC, SERVER_ATOMIC, SERVER_STORES_LATE,
                                        SERVER_STORES_LATE, SERVER_NO_DEDUPLICATION};
    return RANDOM_PICK(w, types);
}

// The server forgets a key at the first moment that the device's settings allow.
static void draw_retention(world *w) {
    static const uint64_t retentions[] = {3 * MINUTE, 6 * MINUTE, 30 * MINUTE, 2 * HOUR, 24 * HOUR,
                                          24 * HOUR,  24 * HOUR,  24 * HOUR,   72 * HOUR};
    uint32_t stated_s = w->dialect->profile->key_ttl_s;
    uint64_t drawn = RANDOM_PICK(w, retentions);
    bool told = drawn < ASSUMED_RETENTION_MS || random_one_in(w, 2);
    w->server.retention_ms = drawn;
    if (stated_s != TILLONCE_UNSTATED && stated_s != 0 && (!told || stated_s * SECOND < drawn)) {
        w->server.retention_ms = stated_s * SECOND;
    }
    if (w->server.type == SERVER_NO_DEDUPLICATION) {
        w->server.retention_ms = NEVER / 2;
        w->device.config.settings.key_ttl_ms = 0;
    } else if (told) {
        w->device.config.settings.key_ttl_ms = (uint32_t)drawn;
    }
}

void server_draw(world *w) {
    static const char *const names[] = {"atomic", "stores keys late", "does not deduplicate"};
    server *s = &w->server;
    s->answers_queries = random_habit(w, w->dialect->answers_queries);
    s->stores_declines = random_habit(w, w->dialect->stores_declines);
    s->marks_replays = random_habit(w, w->dialect->marks_replays);
    s->type = draw_type(w);
    draw_retention(w);
    TRACE(w, NULL, "server: %s, %s, declines %s, keeps keys %" PRIu64 " s (the device is %s)",
          names[s->type], s->answers_queries ? "answers queries" : "no status route",
          s->stores_declines ? "stored" : "not stored", s->retention_ms / SECOND,
          w->device.config.settings.key_ttl_ms == TILLONCE_UNSTATED ? "not told" : "told");
}

bool server_ignores_key(const world *w, const sale *s) {
    return w->dialect->profile->unkeyed_kinds & TILLONCE_BIT(s->kind);
}

static server_type type_for(const world *w, const message *m) {
    return server_ignores_key(w, m->attempt->sale) ? SERVER_NO_DEDUPLICATION : w->server.type;
}

record *server_record(world *w, const char *key) {
    for (uint32_t i = w->server.record_count; i-- > 0;) {
        if (strcmp(w->records[i].key, key) == 0) {
            return &w->records[i];
        }
    }
    if (w->server.record_count == RECORDS_MAX) {
        world_fail(w, NULL, "broken promise 1 (once): far more keys than intents");
    }
    record *r = &w->records[w->server.record_count];
    *r = (record){.state = RECORD_ABSENT};
    memcpy(r->key, key, strlen(key) + 1);
    snprintf(r->id, sizeof r->id, ID_PREFIX "%" PRIu32, w->server.record_count++);
    return r;
}

record *server_record_of_id(world *w, const char *path) {
    const char *id = strrchr(path, '/') + 1;
    // Some providers make the key the id.
    if (strlen(id) == TILLONCE_KEY_LENGTH) {
        return server_record(w, id);
    }
    bool is_id = strncmp(id, ID_PREFIX, strlen(ID_PREFIX)) == 0;
    unsigned long index = is_id ? strtoul(id + strlen(ID_PREFIX), NULL, 10) : RECORDS_MAX;
    return index < w->server.record_count ? &w->records[index] : NULL;
}

static bool is_open(result outcome) {
    return outcome == RESULT_PROCESSING || outcome == RESULT_ACTION_REQUIRED;
}

static void forget_if_due(world *w, const message *m) {
    record *r = m->record;
    bool settled = r->state == RECORD_CLOSED || (r->state == RECORD_STORED && !is_open(r->outcome));
    if (settled && w->now - r->claimed_at > w->server.retention_ms) {
        TRACE(w, m->attempt, "server has forgotten the key");
        r->state = RECORD_ABSENT;
    }
}

static void say(world *w, message *m, reply_type type) {
    m->reply.type = type;
    m->reply.variant = random_one_in(w, 2);
    m->reply.retention_s = (uint32_t)(w->server.retention_ms / SECOND);
    m->date = world_date(w);
    network_return(w, m);
}

static void say_result(world *w, message *m, result outcome, bool stored) {
    m->reply.outcome = outcome;
    m->reply.first_outcome = stored ? m->record->first_outcome : outcome;
    m->reply.stored = stored;
    m->reply.amount = m->attempt->sale->amount / (outcome == RESULT_PARTIAL ? 2 : 1);
    say(w, m, REPLY_RESULT);
}

static void say_state(world *w, message *m) {
    static const reply_type replies[] = {
        [RECORD_ABSENT] = REPLY_ABSENT,
        [RECORD_RUNNING] = REPLY_RUNNING,
        [RECORD_CLOSED] = REPLY_CLOSED,
    };
    if (m->record->state == RECORD_STORED) {
        m->reply.replayed = w->server.marks_replays;
        say_result(w, m, m->record->outcome, true);
        return;
    }
    say(w, m, replies[m->record->state]);
}

static bool can_word(const world *w, const sale *s, result outcome) {
    bool for_payments = outcome == RESULT_AUTHORIZED || outcome == RESULT_PARTIAL ||
                        outcome == RESULT_ACTION_REQUIRED;
    if (outcome == RESULT_PARTIAL && !w->dialect->profile->approved_field) {
        return false;
    }
    return (w->dialect->results & TILLONCE_BIT(outcome)) &&
           (!for_payments || s->kind == TILLONCE_PAYMENT);
}

static result draw_result(world *w, const sale *s) {
    result drawn = RESULT_DONE;
    if (s->invalid) {
        drawn = RESULT_REJECTED;
    } else if (world_fault(w, FAULT_OPEN_RESULT)) {
        drawn = random_one_in(w, 2) ? RESULT_PROCESSING : RESULT_ACTION_REQUIRED;
    } else if (world_fault(w, FAULT_ODD_RESULT)) {
        drawn = random_one_in(w, 2) ? RESULT_PARTIAL : RESULT_STRANGE;
    } else if (w->now < w->calm_at && random_one_in(w, 3)) {
        drawn = random_one_in(w, 3) ? RESULT_AUTHORIZED : RESULT_DECLINED;
    }
    return can_word(w, s, drawn) ? drawn : RESULT_DONE;
}

static void settle(world *w, event *e);

// Enters a result in the ledger.
static void book(world *w, const message *m, result outcome) {
    attempt *a = m->attempt;
    TRACE(w, a, "server's result: %s", result_names[outcome]);
    a->results |= TILLONCE_BIT(outcome);
    a->provider_id = m->record->id;
    m->record->outcome = outcome;
    if (is_open(outcome)) {
        uint64_t delay = random_span(w, random_one_in(w, 50) ? 30 * HOUR : 20 * MINUTE);
        agenda_add(w, delay, SCOPE_WORLD, settle)->message = *m;
        return;
    }
    a->unfinished--;
    bool refused = outcome == RESULT_DECLINED || outcome == RESULT_REJECTED;
    if (!refused && (outcome != RESULT_STRANGE || random_one_in(w, 2))) {
        promise_effect(w, a);
    }
}

static void settle(world *w, event *e) {
    book(w, &e->message, random_one_in(w, 3) ? RESULT_DECLINED : RESULT_DONE);
}

// Runs the operation, and says whether its result is stored.
static bool perform(world *w, const message *m) {
    record *r = m->record;
    result outcome = draw_result(w, m->attempt->sale);
    bool stored = outcome == RESULT_REJECTED   ? w->server.stores_declines && random_one_in(w, 2)
                  : outcome == RESULT_DECLINED ? w->server.stores_declines
                                               : true;
    r->state = stored ? RECORD_STORED : RECORD_ABSENT;
    r->first_outcome = outcome;
    book(w, m, outcome);
    return stored;
}

static void recover(world *w, event *e) {
    perform(w, &e->message);
}

static void crash(world *w, message *m) {
    uint64_t moment = random_below(w, 3);
    if (moment == 0) {
        TRACE(w, m->attempt, "server crashes and rolls back");
        m->record->state = m->record->state == RECORD_RUNNING ? RECORD_ABSENT : m->record->state;
        m->attempt->unfinished--;
    } else if (moment == 1 && type_for(w, m) == SERVER_ATOMIC) {
        TRACE(w, m->attempt, "server crashes, holding the key");
        uint64_t delay = random_span(w, 10 * MINUTE);
        m->record->done_at = w->now + delay;
        agenda_add(w, delay, SCOPE_WORLD, recover)->message = *m;
    } else {
        perform(w, m);
        TRACE(w, m->attempt, "server crashes before it answers");
        m->drops_key = type_for(w, m) == SERVER_STORES_LATE && !is_open(m->record->outcome);
    }
    say(w, m, REPLY_ERROR);
}

// A server that stores keys late can crash between the effect and the key. No client can be safe
// from that unless it hears the 500, so the key goes missing only then, and only if no restored
// copy will make it forget.
void server_heard(world *w, const message *m) {
    if (m->drops_key && !w->device.has_backup) {
        TRACE(w, m->attempt, "server lost the key in that crash");
        m->record->state = RECORD_ABSENT;
    }
}

static void finish(world *w, event *e) {
    message *m = &e->message;
    if (world_fault(w, FAULT_SERVER_CRASH)) {
        crash(w, m);
        return;
    }
    bool stored = perform(w, m);
    say_result(w, m, m->record->outcome, stored);
}

// The copy goes out only once the first has claimed the key, and only where every result is
// stored. Otherwise the two could end differently, with the device hearing of just one.
static void copy_send(world *w, const message *m) {
    uint64_t arrive_by = m->left_at + w->device.config.settings.transit_ms;
    if (m->copy || type_for(w, m) != SERVER_ATOMIC || !w->server.stores_declines ||
        !world_fault(w, FAULT_REQUEST_COPIED)) {
        return;
    }
    TRACE(w, m->attempt, "network duplicates the request");
    message *copy =
        &agenda_add(w, random_span(w, arrive_by - w->now), SCOPE_WORLD, server_receive)->message;
    *copy = *m;
    copy->copy = true;
    m->attempt->unfinished++;
}

static void receive_send(world *w, message *m) {
    record *r = m->record;
    m->attempt->reached_server = true;
    copy_send(w, m);
    if (r->state != RECORD_ABSENT && type_for(w, m) != SERVER_NO_DEDUPLICATION) {
        m->attempt->unfinished--;
        say_state(w, m);
        return;
    }
    TRACE(w, m->attempt, "server starts the operation");
    r->claimed_at = w->now;
    r->done_at = w->now + m->work_ms;
    if (type_for(w, m) != SERVER_STORES_LATE) {
        r->state = RECORD_RUNNING;
    }
    agenda_add(w, m->work_ms, SCOPE_WORLD, finish)->message = *m;
}

static void release_lookup(world *w, event *e) {
    say_state(w, &e->message);
}

static void receive_lookup(world *w, message *m) {
    const record *r = m->record;
    if (r->state != RECORD_ABSENT && w->now - r->claimed_at < MINUTE &&
        world_fault(w, FAULT_SERVER_LAGS)) {
        TRACE(w, m->attempt, "server answers from a lagging replica");
        say(w, m, REPLY_ABSENT);
    } else if (r->state == RECORD_RUNNING && m->wait_ms) {
        uint64_t left = r->done_at - w->now;
        agenda_add(w, left < m->wait_ms ? left : m->wait_ms, SCOPE_WORLD, release_lookup)->message =
            *m;
    } else {
        say_state(w, m);
    }
}

static void receive_close(world *w, message *m) {
    if (m->record->state == RECORD_ABSENT && !w->dialect->close_does_nothing) {
        TRACE(w, m->attempt, "server closes the key");
        m->record->state = RECORD_CLOSED;
        m->record->claimed_at = w->now;
    }
    say_state(w, m);
}

// What stands in front of the application, and answers without it.
static bool turn_away(world *w, message *m) {
    tillonce_purpose purpose = m->reply.purpose;
    if (m->credential != w->server.credential) {
        m->attempt->results |= purpose == TILLONCE_SEND ? TILLONCE_BIT(RESULT_REJECTED) : 0;
        say(w, m, REPLY_UNAUTHORIZED);
    } else if (world_fault(w, FAULT_SERVER_BUSY)) {
        m->retry_after_s = random_one_in(w, 2) ? (uint32_t)random_span(w, 600) : 0;
        say(w, m, REPLY_BUSY);
    } else if (purpose == TILLONCE_SEND && can_word(w, m->attempt->sale, RESULT_REJECTED) &&
               world_fault(w, FAULT_STRAY_REJECTION)) {
        m->attempt->results |= TILLONCE_BIT(RESULT_REJECTED);
        say_result(w, m, RESULT_REJECTED, false);
    } else if (!m->record || ((purpose == TILLONCE_LOOKUP || purpose == TILLONCE_CLOSE) &&
                              !w->server.answers_queries)) {
        say(w, m, REPLY_NO_ROUTE);
    } else {
        return false;
    }
    return true;
}

void server_receive(world *w, event *e) {
    message *m = &e->message;
    if (!m->copy && turn_away(w, m)) {
        m->attempt->unfinished -= m->reply.purpose == TILLONCE_SEND;
        return;
    }
    forget_if_due(w, m);
    switch (m->reply.purpose) {
    case TILLONCE_SEND:
        receive_send(w, m);
        return;
    case TILLONCE_CLOSE:
        receive_close(w, m);
        return;
    case TILLONCE_POLL:
        say_result(w, m, m->record->outcome, true);
        return;
    default:
        receive_lookup(w, m);
    }
}
