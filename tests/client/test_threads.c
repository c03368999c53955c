// Many threads, callbacks, and closing at awkward moments.
#include "faults.h"
#include "stub.h"

#include <poll.h>
#include <pthread.h>

#define THREADS 64
#define QUEUE 1000

typedef struct tap {
    pthread_t thread;
    tillonce_client *client;
    size_t number;
    uint32_t wait_ms;
    tillonce_error error;
    tillonce_intent intent;
} tap;

// What callbacks and threads tell the test, which alone may assert.
static struct {
    tillonce_client *client;
    pthread_barrier_t together;
    atomic_int begun;
    atomic_int ended;
    atomic_int go;
    atomic_int paid;
    atomic_int faults;
    tillonce_intent last;
} seen;

static int set_up(void **state) {
    memset(&seen, 0, sizeof seen);
    return rig_set_up(state);
}
#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, rig_tear_down)

static void *tap_run(void *context) {
    tap *self = context;
    sale made;
    pthread_barrier_wait(&seen.together);
    seen.begun++;
    self->error = tillonce_submit(self->client, sale_numbered(&made, self->number), &self->intent);
    seen.ended++;
    if (self->error == TILLONCE_OK && self->wait_ms > 0) {
        self->error = tillonce_wait(self->client, &self->intent, self->wait_ms);
    }
    return NULL;
}

static void taps_start(tap *taps, tillonce_client *client, size_t references, uint32_t wait_ms) {
    pthread_barrier_init(&seen.together, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        taps[i] = (tap){.client = client, .number = i % references, .wait_ms = wait_ms};
        assert_int_equal(pthread_create(&taps[i].thread, NULL, tap_run, &taps[i]), 0);
    }
}

static void taps_join(const tap *taps, tillonce_error expected) {
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(taps[i].thread, NULL);
    }
    pthread_barrier_destroy(&seen.together);
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(taps[i].error, expected);
    }
}

static void sixty_four_taps_on_one_reference_make_one_charge(void **state) {
    tillonce_client *client = rig_client(rig_server());
    tap taps[THREADS];
    taps_start(taps, client, 1, PATIENCE_MS);
    taps_join(taps, TILLONCE_OK);
    int firsts = 0;
    for (size_t i = 0; i < THREADS; i++) {
        assert_int_equal(taps[i].intent.state, TILLONCE_SUCCEEDED);
        assert_string_equal(taps[i].intent.key, taps[0].intent.key);
        firsts += !taps[i].intent.duplicate;
    }
    assert_int_equal(firsts, 1);
    tillonce_close(client);
    assert_int_equal(rig_charges(NULL), 1);
}

// Holds the first sync until all the threads are in tillonce_submit().
static tillonce_client *taps_pile_up(tap *taps, size_t references) {
    tillonce_config config = rig_config(rig_server());
    config.start_paused = true;
    tillonce_client *client = rig_open(&config);
    rig_submit(client, "first", NULL);
    faults.syncs = 0;
    faults.syncs_stall = true;
    taps_start(taps, client, references, 0);
    assert_true(rig_reaches(&seen.begun, THREADS) && rig_reaches(&faults.syncs, 1));
    rig_pause(200);
    return client;
}

static void submits_share_syncs_and_none_returns_before_its_own(void **state) {
    tap taps[THREADS];
    tillonce_client *client = taps_pile_up(taps, THREADS / 2);
    int returned_early = seen.ended;
    faults.syncs_stall = false;
    taps_join(taps, TILLONCE_OK);
    assert_int_equal(returned_early, 0);
    assert_in_range(faults.syncs, 1, THREADS / 4);
    tillonce_close(client);
    client = rig_client(NULL);
    assert_int_equal(rig_count(client, NULL), 1 + THREADS / 2);
    tillonce_close(client);
}

static void a_failed_sync_refuses_every_submit_that_shared_it(void **state) {
    tap taps[THREADS];
    tillonce_client *client = taps_pile_up(taps, THREADS / 2);
    faults.syncs_until_failure = 1;
    faults.syncs_stall = false;
    taps_join(taps, TILLONCE_ERR_STORAGE);
    tillonce_close(client);
    client = rig_client(NULL);
    assert_int_equal(rig_count(client, NULL), 1);
    tillonce_close(client);
}

static void paid_count(void *context, const tillonce_intent *intent) {
    seen.paid += intent->state == TILLONCE_SUCCEEDED;
    seen.last = *intent;
    seen.ended++;
}

static void a_thousand_intents_drain_through_faults_with_a_thousand_charges(void **state) {
    tillonce_config config = rig_config(rig_proxy("0.3"));
    config.start_paused = true;
    config.settings.send_within_ms = 3600000;
    tillonce_client *client = rig_open(&config);
    for (size_t i = 0; i < QUEUE; i++) {
        sale made;
        assert_ok(tillonce_submit_async(client, sale_numbered(&made, i), paid_count, NULL, NULL));
    }
    tillonce_start(client);
    size_t open;
    assert_ok(tillonce_drain(client, 5 * PATIENCE_MS, &open));
    assert_int_equal(open, 0);
    assert_true(rig_reaches(&seen.ended, QUEUE));
    tillonce_counters counters = tillonce_get_counters(client);
    print_message("%u sends, %u queries, %u syncs\n", counters.sends, counters.queries,
                  counters.syncs);
    assert_true(counters.sends > QUEUE);
    tillonce_close(client);
    assert_int_equal(seen.ended, QUEUE);
    assert_int_equal(seen.paid, QUEUE);
    assert_int_equal(rig_charges(NULL), QUEUE);
}

static void done_is_called_for_an_intent_that_is_over_already(void **state) {
    tillonce_client *client = rig_client(rig_server());
    rig_pay(client, "sale");
    sale made;
    tillonce_intent intent;
    assert_ok(
        tillonce_submit_async(client, sale_make(&made, "sale", NULL), paid_count, NULL, &intent));
    assert_true(rig_reaches(&seen.ended, 1));
    assert_refused(
        tillonce_submit_async(client, sale_make(&made, "sale", "[]"), paid_count, NULL, &intent),
        TILLONCE_ERR_CONFLICT, "sale");
    tillonce_close(client);
    assert_int_equal(seen.ended, 1);
    assert_true(seen.last.duplicate && seen.last.state == TILLONCE_SUCCEEDED);
}

static void change_hold(void *context, const tillonce_intent *intent) {
    seen.begun++;
    rig_reaches(&seen.go, 1);
    paid_count(context, intent);
}

static void a_stuck_callback_stalls_no_checkout_and_loses_no_outcome(void **state) {
    tillonce_config config = rig_config(rig_server());
    config.on_change = change_hold;
    tillonce_client *client = rig_open(&config);
    for (size_t i = 0; i < 200; i++) {
        sale made;
        tillonce_intent intent = rig_pay(client, sale_numbered(&made, i)->ref);
        assert_ok(tillonce_acknowledge(client, &intent, TILLONCE_LAZY));
    }
    assert_int_equal(seen.ended, 0);
    seen.go = 1;
    assert_true(rig_reaches(&seen.paid, 200));
    tillonce_close(client);
    assert_int_equal(seen.paid, 200);
    assert_in_range(seen.ended, 200, 200 + 64);
}

static void an_outcome_is_delivered_at_each_open_until_acknowledged(void **state) {
    tillonce_client *client = rig_client(rig_server());
    tillonce_intent intent = rig_pay(client, "sale");
    tillonce_close(client);
    tillonce_config config = rig_config(NULL);
    config.on_change = paid_count;
    config.own_loop = true;
    for (int opens = 1; opens <= 3; opens++) {
        client = rig_open(&config);
        assert_ok(tillonce_dispatch(client));
        if (opens == 2) {
            assert_ok(tillonce_acknowledge(client, &intent, TILLONCE_SYNC));
        }
        tillonce_close(client);
        assert_int_equal(seen.paid, opens < 2 ? opens : 2);
    }
}

static void change_handle(void *context, const tillonce_intent *intent) {
    tillonce_intent copy = *intent;
    seen.faults += context && !pthread_equal(*(pthread_t *)context, pthread_self());
    seen.faults += tillonce_wait(seen.client, &copy, 1) != TILLONCE_ERR_IN_CALLBACK;
    seen.faults += tillonce_drain(seen.client, 1, NULL) != TILLONCE_ERR_IN_CALLBACK;
    if (intent->state == TILLONCE_SUCCEEDED) {
        seen.faults += tillonce_acknowledge(seen.client, &copy, TILLONCE_SYNC) != TILLONCE_OK;
        seen.paid++;
    }
}

static void a_callback_may_call_in_but_not_wait(void **state) {
    tillonce_config config = rig_config(rig_server());
    config.on_change = change_handle;
    assert_ok(tillonce_open(&config, &seen.client));
    assert_int_equal(tillonce_fd(seen.client), -1);
    assert_refused(tillonce_dispatch(seen.client), TILLONCE_ERR_CONFIG, "own_loop");
    rig_pay(seen.client, "sale");
    assert_true(rig_reaches(&seen.paid, 1));
    assert_int_equal(rig_count(seen.client, NULL), 0);
    tillonce_close(seen.client);
    assert_int_equal(seen.faults, 0);
}

static void an_own_loop_runs_callbacks_on_its_own_thread(void **state) {
    pthread_t self = pthread_self();
    tillonce_config config = rig_config(rig_server());
    config.on_change = change_handle;
    config.context = &self;
    config.own_loop = true;
    assert_ok(tillonce_open(&config, &seen.client));
    struct pollfd events = {.fd = tillonce_fd(seen.client), .events = POLLIN};
    assert_int_equal(poll(&events, 1, 0), 0);
    rig_submit(seen.client, "sale", NULL);
    while (seen.paid == 0) {
        assert_int_equal(poll(&events, 1, PATIENCE_MS), 1);
        assert_ok(tillonce_dispatch(seen.client));
    }
    assert_int_equal(poll(&events, 1, 0), 0);
    tillonce_close(seen.client);
    assert_int_equal(seen.faults, 0);
    assert_int_equal(rig_charges(NULL), 1);
}

static void change_outlast_close(void *context, const tillonce_intent *intent) {
    tillonce_intent copy = *intent;
    seen.begun++;
    while (tillonce_wait(seen.client, &copy, 0) != TILLONCE_ERR_CLOSED) {
        rig_pause(1);
    }
    tillonce_close(seen.client);
    rig_pause(50);
    seen.ended++;
}

static void close_waits_for_a_running_callback(void **state) {
    tillonce_config config = rig_config(rig_nowhere());
    config.on_change = change_outlast_close;
    assert_ok(tillonce_open(&config, &seen.client));
    rig_submit(seen.client, "sale", NULL);
    assert_true(rig_reaches(&seen.begun, 1));
    tillonce_close(seen.client);
    assert_int_equal(seen.begun, 1);
    assert_int_equal(seen.ended, 1);
}

static void *close_when_waiting(void *client) {
    if (rig_reaches(&faults.waits, 1)) {
        tillonce_close(client);
    }
    return NULL;
}

static void close_ends_a_wait_and_leaves_no_stale_promise(void **state) {
    tillonce_client *client = rig_client(STUB({NULL}));
    tillonce_intent intent = rig_submit(client, "sale", NULL);
    stub_request("POST", 0);
    faults.waits = 0;
    pthread_t closer;
    assert_int_equal(pthread_create(&closer, NULL, close_when_waiting, client), 0);
    assert_refused(tillonce_wait(client, &intent, PATIENCE_MS), TILLONCE_ERR_CLOSED, "sale");
    pthread_join(closer, NULL);
    assert_int_equal(intent.state, TILLONCE_UNKNOWN);
    stub_stop();
}

// The store must be free as soon as the close returns, even inside a hook.
static void close_and_reopen(void) {
    if (!seen.go || seen.begun++ > 0) {
        return;
    }
    tillonce_close(seen.client);
    tillonce_config config = rig_config(NULL);
    config.lock_wait_ms = 0;
    tillonce_client *next;
    seen.faults += tillonce_open(&config, &next) != TILLONCE_OK;
    tillonce_close(next);
    seen.ended++;
}

static void change_close(void *context, const tillonce_intent *intent) {
    if (intent->reason == TILLONCE_REASON_OFFLINE) {
        close_and_reopen();
    }
}

static void log_close(void *context, tillonce_log_level level, const char *message) {
    close_and_reopen();
}

static bool credentials_close(void *context, const tillonce_request *request,
                              tillonce_credentials *out) {
    close_and_reopen();
    return true;
}

static void handle_close(void *context, void *curl) {
    close_and_reopen();
}

static void every_kind_of_hook_may_close_its_client(void **state) {
    for (int kind = 0; kind < 5; kind++) {
        tillonce_config config = rig_config(rig_nowhere());
        config.start_paused = true;
        config.on_change = kind <= 1 ? change_close : NULL;
        config.own_loop = kind == 1;
        config.log = kind == 2 ? log_close : NULL;
        config.credentials = kind == 3 ? credentials_close : NULL;
        config.http.on_handle = kind == 4 ? handle_close : NULL;
        rig_store_remove();
        seen.go = 0;
        seen.begun = 0;
        assert_ok(tillonce_open(&config, &seen.client));
        rig_submit(seen.client, "sale", NULL);
        struct pollfd events = {.fd = tillonce_fd(seen.client), .events = POLLIN};
        seen.go = 1;
        tillonce_start(seen.client);
        while (config.own_loop && poll(&events, 1, PATIENCE_MS) == 1 &&
               tillonce_dispatch(seen.client) != TILLONCE_ERR_CLOSED) {
        }
        assert_true(rig_reaches(&seen.ended, kind + 1));
        assert_int_equal(seen.faults, 0);
    }
    assert_true(rig_reaches(&faults.threads_ended, faults.threads_begun));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(sixty_four_taps_on_one_reference_make_one_charge),
        TEST(submits_share_syncs_and_none_returns_before_its_own),
        TEST(a_failed_sync_refuses_every_submit_that_shared_it),
        TEST(a_thousand_intents_drain_through_faults_with_a_thousand_charges),
        TEST(done_is_called_for_an_intent_that_is_over_already),
        TEST(a_stuck_callback_stalls_no_checkout_and_loses_no_outcome),
        TEST(an_outcome_is_delivered_at_each_open_until_acknowledged),
        TEST(a_callback_may_call_in_but_not_wait),
        TEST(an_own_loop_runs_callbacks_on_its_own_thread),
        TEST(close_waits_for_a_running_callback),
        TEST(close_ends_a_wait_and_leaves_no_stale_promise),
        TEST(every_kind_of_hook_may_close_its_client),
    };
    return RIG_RUN(tests);
}
