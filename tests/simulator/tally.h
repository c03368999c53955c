// What a run has done, summed over its worlds.
#ifndef SIMULATOR_TALLY_H
#define SIMULATOR_TALLY_H

#include <tillonce/types.h>

typedef enum fault {
    FAULT_REFUSED,
    FAULT_CONNECT_HANGS,
    FAULT_OUTAGE,
    FAULT_REQUEST_LOST,
    FAULT_REQUEST_DELAYED,
    FAULT_REQUEST_COPIED,
    FAULT_ANSWER_LOST,
    FAULT_ANSWER_DELAYED,
    FAULT_ANSWER_CUT,
    FAULT_ANSWER_MISPLACED,
    FAULT_RESET,
    FAULT_GATEWAY_ERROR,
    FAULT_LOGIN_PAGE,
    FAULT_SERVER_SLOW,
    FAULT_SERVER_LAGS,
    FAULT_SERVER_BUSY,
    FAULT_SERVER_CRASH,
    FAULT_STRAY_REJECTION,
    FAULT_OPEN_RESULT,
    FAULT_ODD_RESULT,
    FAULT_TOKEN_EXPIRES,
    FAULT_RESTART,
    FAULT_SHUTDOWN,
    FAULT_COMPACTION,
    FAULT_POWER_CUT,
    FAULT_CUT_IN_WRITE,
    FAULT_RESTORE,
    FAULT_SLEEP,
    FAULT_CLOCK_JUMP,
    FAULT_NO_ENTROPY,
    FAULT_DOUBLE_TAP,
    FAULT_CANCEL,
    FAULT_COUNT,
} fault;

// Worlds, by how much can be learned in them.
typedef enum setting {
    // A vouched clock, and an atomic server that looks keys up, closes them and keeps them a day.
    SETTING_BEST,
    SETTING_SHORT_MEMORY,
    SETTING_NO_CLOCK,
    SETTING_NO_CLOSE,
    SETTING_STORES_LATE,
    SETTING_NO_DEDUPLICATION,
    SETTING_COUNT,
} setting;

#define REASON_COUNT (TILLONCE_REASON_RESOLVED + 1)

// Only counters, so that two can be added word by word.
typedef struct tally {
    uint64_t worlds;
    uint64_t checkouts; // sales that the core accepted
    uint64_t keys;
    uint64_t sends;
    uint64_t queries;
    uint64_t effects;
    uint64_t faults[FAULT_COUNT];
    uint64_t verdicts[SETTING_COUNT][REASON_COUNT];
} tally;

extern const char *const fault_names[FAULT_COUNT];

void tally_add(tally *sum, const tally *part);
void tally_print(const tally *counts);
// Whether few enough intents went to review where the core has all that it needs. Says if not.
bool tally_ends_well(const tally *counts);
// Whether every kind of fault struck. Names any that did not.
bool tally_is_thorough(const tally *counts);

#endif
