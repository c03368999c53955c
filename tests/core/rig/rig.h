// A till in virtual time: the real core on an emulated medium, a scripted network (network.h) and
// a server that counts charges (server.h).
//
// The store opens at its first use, so a story may first change `rig.config` or `rig.profile`.
// Another provider's stories point `rig.config.endpoint.profile` at its profile and script its
// answers with REPLACED() and INTERCEPTED().
#ifndef RIG_RIG_H
#define RIG_RIG_H

#include "network.h"
#include "server.h"
#include "store.h"
#include "story.h"

#define SALE_BODY "{\"amount\":1250,\"currency\":\"SAR\"}"

typedef struct test_rig {
    tillonce_core_config config;
    tillonce_profile profile; // a copy of the generic one
    bool names_boot;          // the clock has a boot id; true
    bool vouches_wall;        // the port vouches for the wall time; false
    int32_t wall_error_s;     // by how much it is wrong all the same
    bool has_entropy;         // true
    uint64_t seed;            // of rig_random(), and so of keys

    tillonce_intent intent; // what the last call here filled in
    uint32_t shown;         // a TILLONCE_BIT for each state that was reported as a change
    uint32_t changes;
    tillonce_error error; // of the main loop; it fails the story unless the medium is broken
} test_rig;

extern test_rig rig;

// Starts afresh, as each story does.
void rig_reset(void);
// Starts afresh for one row of a table. A failed expectation prints the label.
__attribute__((format(printf, 1, 2))) void rig_case(const char *format, ...);

uint32_t rig_random(void);
// The device's clock now. Valid until the next call.
const tillonce_time *rig_time(void);

tillonce_error rig_open(void);
tillonce_core *rig_core(void);
// The process dies and is away for a while. The device and its clock run on.
void rig_restart(uint32_t away_ms);
// The power fails: unsynced writes are lost, and the clock starts again.
void rig_reboot(uint32_t away_ms);
// Time passes without the main loop, as when a device sleeps.
void rig_sleep(uint32_t ms);

// The same for a machine that is frozen: its monotonic clock misses the time.
void rig_freeze(uint32_t ms);

// An ordinary payment of 12.50 SAR.
tillonce_operation rig_sale(const char *ref);
tillonce_error rig_submit(tillonce_operation operation);
// These submit, expect success and return the id.
uint32_t rig_accept(tillonce_operation operation);
uint32_t rig_pay(const char *ref);

// The same for a sale that may wait a week.
uint32_t rig_store_sale(const char *ref);
// A server with only the protocol's first row, which the integrator says stores a key within 10 s.
static inline void rig_declare_late_server(void) {
    server_has_replay_only();
    rig.profile.quiet_ms = 10 * SECOND;
}

// Runs the main loop.
void rig_wait(uint32_t ms);
// Runs it until the intent is over, and returns how long that took.
uint32_t rig_settle(uint32_t id);
// Runs it until this many requests with the purpose have left, and stops as the last one does.
void rig_wait_for(tillonce_purpose purpose, uint32_t count);

// Valid until the next call.
const tillonce_intent *rig_get(uint32_t id);
const char *rig_read(uint32_t id, tillonce_part part);
const tillonce_counters *rig_counters(void);
void rig_cancel(uint32_t id);
void rig_acknowledge(uint32_t id);

#define expect_ok(call) assert_int_equal((call), TILLONCE_OK)
#define expect_error(call, name) assert_int_equal((call), TILLONCE_ERR_##name)

// The intent's state now.
#define expect_state(id, state) rig_expect(id, TILLONCE_##state, -1, __LINE__)
#define expect_reason(id, state, reason)                                                           \
    rig_expect(id, TILLONCE_##state, TILLONCE_REASON_##reason, __LINE__)
// These run the intent to its end and let stragglers arrive, then ask the server what it did.
#define expect_paid_once(id) rig_expect_end(id, TILLONCE_SUCCEEDED, -1, __LINE__)
#define expect_failed(id, reason)                                                                  \
    rig_expect_end(id, TILLONCE_FAILED, TILLONCE_REASON_##reason, __LINE__)
#define expect_review(id, reason)                                                                  \
    rig_expect_end(id, TILLONCE_REVIEW, TILLONCE_REASON_##reason, __LINE__)
#define expect_any_review(id) rig_expect_end(id, TILLONCE_REVIEW, -1, __LINE__)

// A negative reason stands for any.
void rig_expect(uint32_t id, tillonce_state state, int reason, int line);
void rig_expect_end(uint32_t id, tillonce_state state, int reason, int line);

#endif
