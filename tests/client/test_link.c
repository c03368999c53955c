// The easy API over links other than libcurl.
#include "rig.h"

#include <pthread.h>
#include <semaphore.h>
#include <tillonce/link.h>

#define CALLS 256
#define PAID "{\"status\":\"succeeded\"}"

static struct {
    tillonce_reason refusal; // how every call ends, if set
    tillonce_call *newest;
    atomic_bool holds; // calls get no further than connecting
    atomic_int started;
    atomic_int sent;
    atomic_int resent;
    atomic_int aborted;
    atomic_int runs;
    atomic_int sleeps_for_good;
    atomic_int closed;
    atomic_int warnings;
    pthread_t threads[CALLS];
    sem_t wakes;
} fake;

static int set_up(void **state) {
    memset(&fake, 0, sizeof fake);
    sem_init(&fake.wakes, 0, 0);
    return rig_set_up(state);
}
#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, rig_tear_down)

static void *call_answer(void *call) {
    tillonce_call_ending ending = {.failure = fake.refusal, .detail = "line\nbreak"};
    if (!fake.refusal && tillonce_call_may_send(call)) {
        fake.sent++;
        fake.resent += tillonce_call_may_send(call);
        tillonce_call_header(call, "Content-Type", "application/json");
        for (const char *byte = PAID; *byte; byte++) {
            tillonce_call_body(call, byte, 1);
        }
        ending.http_status = 201;
    }
    tillonce_call_finish(call, &ending);
    return NULL;
}

static void start_on_a_thread(void *context, tillonce_call *call,
                              const tillonce_call_request *request) {
    pthread_create(&fake.threads[fake.started++ % CALLS], NULL, call_answer, call);
}

static void threads_join(void *context) {
    for (int i = 0; i < fake.started; i++) {
        pthread_join(fake.threads[i], NULL);
    }
    fake.closed++;
}

static void start_in_place(void *context, tillonce_call *call,
                           const tillonce_call_request *request) {
    fake.newest = call;
    fake.started++;
    if (!fake.holds) {
        call_answer(call);
    }
}

static void call_abort(void *context, tillonce_call *call) {
    if (fake.holds) {
        fake.sent += tillonce_call_may_send(call);
        tillonce_call_finish(call, &(tillonce_call_ending){.failure = TILLONCE_REASON_NO_ANSWER});
    }
    fake.aborted++;
}

static void link_run(void *context, uint32_t timeout_ms) {
    fake.runs++;
    if (timeout_ms == TILLONCE_FOREVER) {
        fake.sleeps_for_good += fake.sent > 0;
        sem_wait(&fake.wakes);
    } else if (sem_trywait(&fake.wakes) != 0) {
        rig_pause(1);
    }
}

static void link_wake(void *context) {
    sem_post(&fake.wakes);
}

static const tillonce_link threaded = {
    .start = start_on_a_thread, .abort = call_abort, .close = threads_join};
static const tillonce_link polled = {
    .start = start_in_place, .abort = call_abort, .run = link_run, .wake = link_wake};

static void warnings_count(void *context, tillonce_log_level level, const char *message) {
    fake.warnings += level == TILLONCE_LOG_WARNING;
    rig_log(context, level, message);
}

static tillonce_config config_with(const tillonce_link *link) {
    tillonce_config config = rig_config(rig_nowhere());
    config.link = link;
    config.log = warnings_count;
    return config;
}

static void a_link_reports_from_its_own_threads_and_cannot_send_twice(void **state) {
    tillonce_config config = config_with(&threaded);
    tillonce_client *client = rig_open(&config);
    for (size_t i = 0; i < 100; i++) {
        sale made;
        rig_submit(client, sale_numbered(&made, i)->ref, NULL);
    }
    assert_ok(tillonce_drain(client, PATIENCE_MS, NULL));
    assert_int_equal(
        rig_count(client, &(tillonce_filter){.states = TILLONCE_BIT(TILLONCE_SUCCEEDED)}), 100);
    assert_int_equal(tillonce_get_counters(client).sends, 100);
    tillonce_close(client);
    assert_int_equal(fake.resent, 0);
    assert_int_equal(fake.closed, 1);
}

static void a_tls_refusal_leaves_the_intent_queued_and_warns_once(void **state) {
    fake.refusal = TILLONCE_REASON_WRONG_CLOCK;
    tillonce_config config = config_with(&polled);
    tillonce_client *client = rig_open(&config);
    tillonce_intent intent = rig_submit(client, "sale", NULL);
    rig_await(client, &intent, TILLONCE_QUEUED, TILLONCE_REASON_WRONG_CLOCK);
    assert_true(rig_reaches(&fake.started, 3));
    tillonce_close(client);
    assert_true(rig_logged("wrong_clock: line\\x0abreak"));
    assert_int_equal(fake.warnings, 1);
}

static void a_call_that_takes_too_long_is_aborted_and_may_not_send(void **state) {
    fake.holds = true;
    tillonce_config config = config_with(&polled);
    config.settings.connect_timeout_ms = 20;
    tillonce_client *client = rig_open(&config);
    tillonce_intent intent = rig_submit(client, "sale", NULL);
    assert_true(rig_reaches(&fake.aborted, 1));
    rig_await(client, &intent, TILLONCE_QUEUED, TILLONCE_REASON_OFFLINE);
    tillonce_close(client);
    assert_int_equal(fake.sent, 0);
}

static void a_close_while_connecting_keeps_the_proof_that_nothing_left(void **state) {
    fake.holds = true;
    tillonce_config config = config_with(&polled);
    tillonce_client *client = rig_open(&config);
    rig_submit(client, "sale", NULL);
    assert_true(rig_reaches(&fake.started, 1));
    tillonce_close(client);
    client = rig_client(NULL);
    assert_int_equal(rig_find(client, "sale").state, TILLONCE_QUEUED);
    tillonce_close(client);
}

static void a_pause_stops_a_call_that_is_connecting(void **state) {
    fake.holds = true;
    tillonce_config config = config_with(&polled);
    config.settings.connect_timeout_ms = PATIENCE_MS;
    tillonce_client *client = rig_open(&config);
    tillonce_intent intent = rig_submit(client, "sale", NULL);
    assert_true(rig_reaches(&fake.started, 1));
    tillonce_pause(client);
    call_answer(fake.newest);
    assert_int_equal(fake.sent, 0);
    assert_ok(tillonce_wait(client, &intent, 50));
    assert_int_equal(intent.state, TILLONCE_QUEUED);
    assert_int_equal(intent.reason, TILLONCE_REASON_NONE);
    assert_int_equal(fake.started, 1);

    fake.holds = false;
    tillonce_start(client);
    rig_await(client, &intent, TILLONCE_SUCCEEDED, TILLONCE_REASON_COMPLETED);
    tillonce_close(client);
    assert_int_equal(fake.sent, 1);
}

static void an_idle_client_sleeps_without_a_timer(void **state) {
    tillonce_config config = config_with(&polled);
    tillonce_client *client = rig_open(&config);
    rig_pay(client, "sale");
    assert_true(rig_reaches(&fake.sleeps_for_good, 1));
    int runs = fake.runs;
    rig_find(client, "sale");
    rig_pause(200);
    assert_int_equal(fake.runs, runs);
    tillonce_close(client);
}

static void half_a_link_is_refused(void **state) {
    tillonce_link link = polled;
    link.wake = NULL;
    tillonce_config config = config_with(&link);
    tillonce_client *client;
    assert_refused(tillonce_open(&config, &client), TILLONCE_ERR_CONFIG, "wake");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_link_reports_from_its_own_threads_and_cannot_send_twice),
        TEST(a_tls_refusal_leaves_the_intent_queued_and_warns_once),
        TEST(a_call_that_takes_too_long_is_aborted_and_may_not_send),
        TEST(a_close_while_connecting_keeps_the_proof_that_nothing_left),
        TEST(a_pause_stops_a_call_that_is_connecting),
        TEST(an_idle_client_sleeps_without_a_timer),
        TEST(half_a_link_is_refused),
    };
    return RIG_RUN(tests);
}
