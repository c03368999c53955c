// The easy client's inside.
//
// One mutex guards the core and everything here. Nothing of the application's runs under it:
// callbacks, hooks and the link are called with it released, so that they may call back in.
// Once `closed` is set nobody touches the core, and the last thread to leave frees the client.
#ifndef TILLONCE_CLIENT_CLIENT_H
#define TILLONCE_CLIENT_CLIENT_H

#include "../../ports/posix/file.h"
#include "../report/report.h"
#include "headers.h"

#include <pthread.h>
#include <stdatomic.h>
#include <tillonce/link.h>
#include <tillonce/posix.h>

#define TL_WATCH_BUCKETS 256

// A callback that is due, or one that waits for its intent to be over.
typedef struct tl_event {
    struct tl_event *next;
    tillonce_callback *callback;
    void *context;
    // In place of a callback: a thread that waits. Its event is on its stack.
    pthread_cond_t *waiter;
    tillonce_intent intent;
} tl_event;

typedef struct tl_events {
    tl_event *watching[TL_WATCH_BUCKETS]; // by intent id; id 0 waits for them all
    size_t watch_count;
    tl_event *first;
    tl_event *last;
    size_t count;
    tl_event **newest_change; // by intent id, modulo the limit on intents
    pthread_cond_t posted;
    int fd; // with own_loop, or -1
    bool dispatching;
} tl_events;

typedef struct tl_thread {
    pthread_t id;
    bool running;
} tl_thread;

typedef struct tl_log_line {
    struct tl_log_line *next;
    tillonce_log_level level;
    char text[];
} tl_log_line;

// One of the application's functions, running on this thread.
typedef struct tl_hook {
    struct tl_hook *outer;
    tillonce_client *client;
} tl_hook;

struct tillonce_client {
    // Fixed at the open. Of `config`, the strings are not to be used.
    tillonce_config config;
    char *store;
    char *url;
    char *account;
    tl_headers headers;
    tillonce_link link;
    tillonce_transport transport;
    tillonce_core_config core_config;

    atomic_uint references; // the owner, the threads, and each call that is under way
    atomic_uint arriving;   // submitters that have yet to add their intents
    pthread_mutex_t mutex;

    tillonce_file *file;
    void *core_memory;
    tillonce_core *core;
    tillonce_error failure; // stops all work, until the store is opened again
    bool closed;
    bool paused;

    // Submits that share a sync: each takes a ticket and waits for `committed` to reach it.
    uint64_t tickets;
    uint64_t committed;
    pthread_cond_t commit_done;

    tl_headers token;

    tl_thread worker;
    tillonce_call *calls;   // oldest first
    tillonce_reason warned; // the TLS refusal that was logged last, until an answer comes
    bool step_due;
    bool in_link; // the worker is in the link's run(), and has not been woken
    pthread_cond_t work_due;

    tl_thread dispatcher;
    tl_events events;
    tl_log_line *log_first;
    tl_log_line *log_last;
    unsigned hooks_running;
    pthread_cond_t hook_done;
};

// client.c
//
// Every public call is between an enter and a leave, whatever the enter returns.
tillonce_error tl_client_enter(tillonce_client *client);
// Passes `error` on, and describes it for tillonce_last_error(). `ref` may be NULL.
tillonce_error tl_client_leave(tillonce_client *client, tillonce_error error, const char *ref);
// Leaves without touching tillonce_last_error().
void tl_client_release(tillonce_client *client);
void tl_client_describe(const tillonce_client *client, tillonce_error error, const char *ref);
// Makes the waiting submits durable. Whoever else uses the core does this first, so that a
// submitter is never told of a failure that came after its intent was sent.
void tl_client_commit(tillonce_client *client);
// CLOSED, the failure that stopped the client, or OK.
tillonce_error tl_client_status(const tillonce_client *client);
void tl_client_fail(tillonce_client *client, tillonce_error error);
// After any call that may have changed an intent: tells the listeners and the worker.
void tl_client_changed(tillonce_client *client);
void tl_client_free(tillonce_client *client);

// hooks.c
//
// The begin releases the mutex and the end takes it again.
void tl_hook_begin(tillonce_client *client, tl_hook *hook);
void tl_hook_end(tl_hook *hook);
// How many of the client's hooks this thread is inside.
unsigned tl_hook_depth(const tillonce_client *client);
// Queues a line. The flush releases the mutex for a while.
TL_PRINTF(3, 4)
void tl_log(tillonce_client *client, tillonce_log_level level, const char *format, ...);
void tl_log_flush(tillonce_client *client);

// threads.c
//
// The thread holds a reference, which `run` must release. Sets tillonce_last_error() on failure.
tillonce_error tl_thread_start(tillonce_client *client, tl_thread *thread, void *(*run)(void *));
void tl_thread_join(const tl_thread *thread);
void tl_cond_init(pthread_cond_t *cond);
// These times are on CLOCK_MONOTONIC. A wait gives false once its deadline has passed.
uint64_t tl_deadline(uint32_t timeout_ms);
bool tl_cond_wait(tillonce_client *client, pthread_cond_t *cond, uint64_t deadline_ns);

// events.c
//
// Sets up delivery, if that is not done yet. Sets tillonce_last_error() on failure.
tillonce_error tl_events_start(tillonce_client *client);
// Takes the core's changes to the log, the callbacks and the waiting threads.
void tl_events_publish(tillonce_client *client);
// Delivers the event when its intent is over, which may be now.
void tl_events_watch(tillonce_client *client, tl_event *event);
void tl_events_unwatch(tillonce_client *client, const tl_event *event);
void tl_events_wake_all(tillonce_client *client);
void tl_events_free(tl_events *events);

// calls.c
tillonce_transport tl_calls_transport(tillonce_client *client);
// Hands the link one start or abort, without the mutex, and frees what is finished. False if there
// was nothing to hand over.
bool tl_calls_advance(tillonce_client *client);
void tl_calls_free(tillonce_client *client);

// intents.c
//
// Brings the caller's copy up to date, or leaves it alone if the store has no such id and key.
tillonce_error tl_intent_refresh(tillonce_client *client, tillonce_intent *intent);

// worker.c
void *tl_worker_run(void *context);
void tl_worker_wake(tillonce_client *client);

// Whether the intent has the filter's state, tag and prefix.
bool tl_filter_passes(const tillonce_filter *filter, const tillonce_intent *intent);

#endif
