// Seeded workloads for a till.
#ifndef TILLONCE_TESTS_SHIFT_H
#define TILLONCE_TESTS_SHIFT_H

#include "till.h"

// What a workload has been through, so that a sweep can show that it reached each of them.
typedef enum shift_event {
    SHIFT_COMPACTION,
    SHIFT_PARKING,
    SHIFT_CANCEL,
    SHIFT_REVIEW,
    SHIFT_FULL_STORE,
    SHIFT_FAILED_CALL,
    SHIFT_CAPTURE,
    SHIFT_REFUND,
    SHIFT_REVERSAL,
    // Only in a file.
    SHIFT_ERASURE,
    SHIFT_GROWTH,
    SHIFT_EVENTS,
} shift_event;

typedef struct shift {
    till *counter;
    bool failing_calls; // the medium may be told to fail
    bool has_money;     // there are follow-ups, and answers give amounts
    uint64_t events[SHIFT_EVENTS];
} shift;

// Opens the till again for as long as it is down, with a power cycle or without.
void shift_recover(shift *self);
// One random thing that a till does: a sale, a cancel, an idle call, a reboot.
void shift_act(shift *self);
// Takes sales offline until the store refuses one.
void shift_fill(shift *self);
// Moves a file to a larger one, which may take some tries, and then trades on or loses power.
void shift_grow(shift *self);
// Cancels every open sale while offline, when only the journal can say what was sent.
void shift_cancel_offline(shift *self);
// Stops the faults, lets every sale end and acknowledges it. A file is then erased.
void shift_close(shift *self);

#endif
