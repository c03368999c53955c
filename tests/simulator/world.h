// One simulated world: a till, the device under it, a network and a server, in virtual time.
// Everything in it follows from its seed. docs/proof.md lists the assumptions that it keeps to.
#ifndef SIMULATOR_WORLD_H
#define SIMULATOR_WORLD_H

#include "key_server/dialect.h"
#include "key_server/key_server.h"
#include "medium.h"
#include "tally.h"

#include <tillonce/core.h>

#include <setjmp.h>

// Virtual time is in milliseconds.
#define SECOND UINT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define NEVER UINT64_MAX

#define SALES_MAX 48
#define ATTEMPTS_MAX 255
#define RECORDS_MAX 1024
#define EXCHANGES_MAX 8
#define EVENTS_MAX 4096

typedef struct sale sale;

// The truth about one key, beside what the till has been told of it.
typedef struct attempt {
    sale *sale;
    struct attempt *previous; // under the same reference
    struct attempt *parent;
    char key[TILLONCE_KEY_LENGTH + 1];
    uint32_t id;
    uint64_t submitted_at;

    // What has really happened under the key.
    uint64_t request_hash;
    uint64_t first_sent_at;
    uint32_t sends;
    uint32_t unfinished; // sends that are on their way, running, or have an open result
    uint32_t effects;
    unsigned results; // bits of each result that the server came to
    bool reached_server;
    const char *provider_id;

    // The till's knowledge.
    bool accepted; // the core has said that it is durable
    bool gone;     // never accepted and lost, or newer than a restored copy
    bool restarted;
    bool cancel_asked;
    bool cancelled;
    bool fulfilled;
    bool ack_asked;
    bool acknowledged;      // durably
    tillonce_state verdict; // QUEUED until one is shown
    tillonce_reason reason;
    tillonce_state resolving; // what a person decided; QUEUED until then
    uint32_t shown_in_run;
} attempt;

// What a customer wants, under one reference.
struct sale {
    char ref[24];
    tillonce_kind kind;
    int64_t amount;
    uint32_t send_within_ms;
    bool forwarded;
    bool invalid; // the server rejects it every time
    sale *parent;

    attempt *latest;
    uint32_t taps;
    uint32_t attempts;
    uint32_t effects;
    uint64_t interrupted_at; // a submit that the power cut short; NEVER if none
    bool rewound;            // a restored copy took back something that the till had done to it
};

// A request on its way, and then its answer.
typedef struct message {
    attempt *attempt;
    key_record *record;
    key_request asked;
    uint32_t connection; // a serial number
    uint32_t credential;
    uint32_t renewals;      // the till's, when the request began
    uint32_t retry_after_s; // 0 for none
    uint32_t date;
    uint64_t left_at;
    bool copy;      // made by the network
    bool drops_key; // see server_heard()
    key_reply reply;
} message;

typedef struct connection {
    tillonce_exchange *exchange; // NULL while the slot is free
    message request;
    uint64_t hash;
} connection;

typedef struct world world;
typedef struct event event;
typedef void handler(world *w, event *e);

// Who an event happens to.
typedef enum scope {
    SCOPE_WORLD,  // it happens on time
    SCOPE_DEVICE, // it waits until the device is on and awake
    SCOPE_RUN,    // it waits likewise, and is lost if the program restarts first
} scope;

struct event {
    handler *handle;
    scope scope;
    uint32_t run;
    sale *sale;
    attempt *attempt;
    message message;
    uint32_t number;
};

typedef struct appointment {
    uint64_t at;
    uint32_t serial;
    uint32_t slot;
} appointment;

typedef struct agenda {
    appointment heap[EVENTS_MAX];
    event slots[EVENTS_MAX];
    uint32_t count;
    uint32_t slots_made;
    uint32_t serial;
} agenda;

typedef struct server {
    key_server habits;
    key_table keys;
    bool answers_queries;
    uint32_t credential;
} server;

typedef struct network {
    tillonce_transport port;
    bool carries_headers;
    uint64_t latency_ms;
    uint64_t offline_until;
    uint64_t portal_until;
    uint32_t portal_status;
    uint64_t restart_after; // see keep_late_server_safe()
    uint64_t hushed_until;  // by a Retry-After
    uint32_t serial;
    connection connections[EXCHANGES_MAX];
} network;

typedef enum wall_clock {
    WALL_NONE,
    WALL_TRUE,
    WALL_SYNCED_LATE, // true, but only some time after each boot
    WALL_SET_BY_HAND, // jumps while the boot id vouches for the monotonic clock
} wall_clock;

typedef struct device {
    tillonce_core *core; // NULL while the program is down
    tillonce_core_config config;
    tillonce_entropy entropy;
    medium *store;
    medium *twin; // for seeing what a power cut would leave
    medium *backup;
    uint64_t haunted; // the store's counter of that name, when the program started
    bool idles;
    uint32_t run; // counts starts of the program
    uint64_t available_at;
    uint64_t wake_at;
    uint32_t spins;

    wall_clock wall;
    bool has_boot_id;
    uint32_t boot;
    uint64_t booted_at;
    uint64_t uptime_at_boot;
    uint64_t synced_at;
    int32_t wall_error_s;

    uint32_t credential;
    uint32_t renewals;
    bool renewing;
    bool fresh_entropy; // drawn since the till last cleared this
    bool has_backup;
    uint32_t backup_count;
} device;

struct world {
    uint64_t seed;
    uint64_t random;
    uint64_t now;
    uint64_t calm_at;            // no fault begins after this
    uint32_t rates[FAULT_COUNT]; // in 1024
    const dialect *dialect;
    tally *tally;
    bool tracing;
    const sale *focus; // trace only this sale, and what concerns all; NULL for every sale
    const sale *culprit;
    uint32_t sale_count;
    uint32_t attempt_count;
    server server;
    network network;
    device device;

    // From here on nothing is cleared between worlds.
    jmp_buf broken;
    agenda agenda;
    sale sales[SALES_MAX + 1];
    attempt attempts[ATTEMPTS_MAX];
    attempt backup[ATTEMPTS_MAX];
    key_record records[RECORDS_MAX];
};

// world.c

// False if a promise broke. `w->tracing` and `w->focus` say what is printed.
bool world_run(world *w, const dialect *spoken, uint64_t seed, tally *counts);
// True Unix seconds.
uint32_t world_date(const world *w);
// The longest that the core waits for the answer to a send.
uint64_t world_timeout(const world *w);
// Whether this fault strikes now.
bool world_fault(world *w, fault which);

#define TRACE(w, about, ...) ((w)->tracing ? world_trace(w, about, __VA_ARGS__) : (void)0)
__attribute__((format(printf, 3, 4))) void world_trace(const world *w, const attempt *about,
                                                       const char *format, ...);
// Ends the world with this complaint.
__attribute__((format(printf, 3, 4))) _Noreturn void world_fail(world *w, const sale *about,
                                                                const char *format, ...);

// random.c

uint64_t random_next(world *w);
uint64_t random_below(world *w, uint64_t limit);
bool random_one_in(world *w, uint64_t count);
// Up to `limit`, with each order of magnitude about as likely as the next.
uint64_t random_span(world *w, uint64_t limit);
bool random_habit(world *w, habit how);
#define RANDOM_PICK(w, array) ((array)[random_below(w, sizeof(array) / sizeof((array)[0]))])

// agenda.c

void agenda_clear(world *w);
// The event happens after `delay`. The caller fills in what its handler needs.
event *agenda_add(world *w, uint64_t delay, scope whose, handler *handle);
// When the next event is due, or NEVER.
uint64_t agenda_due(const world *w);
void agenda_take(world *w, event *next);

// server.c

void server_draw(world *w);
// Whether the profile says that this kind of operation is not deduplicated.
bool server_ignores_key(const world *w, const sale *s);
key_record *server_record(world *w, const char *key);
// The record whose provider id stands in `path`, or NULL.
key_record *server_record_of_id(world *w, const char *path);
void server_receive(world *w, event *e);
// The device has taken in this answer, and lived to act on it.
void server_heard(world *w, const message *m);

// network.c

void network_draw(world *w);
void network_reset(world *w);
void network_go_offline(world *w, event *e);
void network_meet_portal(world *w, event *e);
// Carries the server's reply back.
void network_return(world *w, const message *m);

// device.c

void device_draw(world *w);
void device_free(world *w);
tillonce_time device_time(const world *w);
// Runs the main loop once.
void device_turn(world *w);
// True if the call that gave this error met a power cut, or its trace. The device is then down.
bool device_died(world *w, tillonce_error error);
// May bring on a power cut, an outage or the like, soon.
void device_tempt_fate(world *w);
// Finds the attempt as a restart would, if the power went now. False if it would be lost.
bool device_find_durable(world *w, const attempt *a, tillonce_intent *found);

// till.c

void till_draw(world *w);
void till_start_sale(world *w, uint64_t delay, bool plain);
void till_compose(const world *w, const sale *s, const char *parent, order_text *text);
attempt *till_attempt(world *w, uint32_t id);
void till_show(world *w, const tillonce_intent *intent);
// The program has started, and shown all that the store holds.
void till_restarted(world *w);
// Notes what the till knows, for a backup. False while a lazy submit is in the balance.
bool till_remember(world *w);
// Puts the till's knowledge back to when the backup was made.
void till_rewind(world *w);

// promises.c

void promise_new_key(world *w, const sale *s, const tillonce_intent *intent, const char *replaces);
// The key as the provider should see it.
const char *promise_wire_key(const world *w, const attempt *a);
void promise_request(world *w, const attempt *a, const tillonce_request *request, const char *key);
void promise_departure(world *w, attempt *a, uint64_t hash);
void promise_effect(world *w, attempt *a);
void promise_shown(world *w, const attempt *a, const tillonce_intent *intent);
// The server has refused the request's credential, and the core has had its turn.
void promise_credentials_asked(world *w, const message *m);
void promise_redelivered(world *w, const attempt *a);
void promise_ended(world *w, const attempt *a);

#endif
