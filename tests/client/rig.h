// What the client's tests share: a folder each, the merchant server and its ledger, and checks.
#ifndef TESTS_CLIENT_RIG_H
#define TESTS_CLIENT_RIG_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <tillonce/posix.h>
#include <tillonce/tillonce.h>

#define STORE "till.store"
// Long enough for a loaded machine; a passing test never waits this long.
#define PATIENCE_MS 120000
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

// Each test runs in an empty folder, and its helper processes are stopped after it.
int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)
// The environment's ONLY, a pattern, picks some of the tests.
#define RIG_RUN(tests)                                                                             \
    (cmocka_set_test_filter(getenv("ONLY")), cmocka_run_group_tests(tests, NULL, NULL))

// These start their process on first use, and give its URL.
const char *rig_server(void);
const char *rig_proxy(const char *fault_rate);
// A port of this process that refuses connections.
const char *rig_nowhere(void);
// A bound socket on a free loopback port.
int rig_socket(char url[64]);

// The server's charges, for one order or for all. No order may have two.
size_t rig_charges(const char *order);

// Defaults, with the server's token.
tillonce_config rig_config(const char *url);
tillonce_client *rig_open(const tillonce_config *config);
tillonce_client *rig_client(const char *url);

typedef struct sale {
    char ref[64];
    char body[256];
    tillonce_operation operation;
} sale;

// A payment whose order is its reference. `simulate` is the server's field of that name, or NULL.
const tillonce_operation *sale_make(sale *made, const char *ref, const char *simulate);
const tillonce_operation *sale_numbered(sale *made, size_t number);
tillonce_intent rig_submit(tillonce_client *client, const char *ref, const char *simulate);
// Submits, and checks that the sale succeeds.
tillonce_intent rig_pay(tillonce_client *client, const char *ref);
tillonce_intent rig_find(tillonce_client *client, const char *ref);
size_t rig_count(tillonce_client *client, const tillonce_filter *filter);

// Waits until the intent is in this state, for this reason.
void rig_await(tillonce_client *client, tillonce_intent *intent, tillonce_state state,
               tillonce_reason reason);
// Waits until the number has reached `wanted`. Any thread may call it.
bool rig_reaches(const atomic_int *number, int wanted);
void rig_pause(unsigned ms);

// A log hook, and all that it has heard in this test.
void rig_log(void *context, tillonce_log_level level, const char *message);
bool rig_logged(const char *text);
void rig_await_log(const char *text);

void rig_check(tillonce_error error, tillonce_error expected, const char *words, const char *file,
               int line);
// In the words that tests/faults/run looks for.
#define rig_promise(holds, promise)                                                                \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fail_msg("broken promise: %s", promise);                                               \
        }                                                                                          \
    } while (0)
#define assert_ok(call) rig_check(call, TILLONCE_OK, NULL, __FILE__, __LINE__)
// The call gives this error, and tillonce_last_error() has these words.
#define assert_refused(call, error, words) rig_check(call, error, words, __FILE__, __LINE__)

// With its history, so that the next open starts afresh.
void rig_store_remove(void);

#endif
