#include "tally.h"

#include <inttypes.h>
#include <stdio.h>

// Some reviews are right anywhere: a result may stay pending past the time to give up.
#define BEST_REVIEWS_MAX_PERCENT 0.5

const char *const fault_names[FAULT_COUNT] = {
    [FAULT_REFUSED] = "connection refused",
    [FAULT_CONNECT_HANGS] = "connecting hangs",
    [FAULT_OUTAGE] = "network outage",
    [FAULT_REQUEST_LOST] = "request lost",
    [FAULT_REQUEST_DELAYED] = "request delayed",
    [FAULT_REQUEST_COPIED] = "request duplicated",
    [FAULT_ANSWER_LOST] = "answer lost",
    [FAULT_ANSWER_DELAYED] = "answer delayed",
    [FAULT_ANSWER_CUT] = "answer truncated",
    [FAULT_ANSWER_MISPLACED] = "answer about another key",
    [FAULT_RESET] = "connection reset",
    [FAULT_GATEWAY_ERROR] = "gateway error",
    [FAULT_LOGIN_PAGE] = "login page",
    [FAULT_SERVER_SLOW] = "server slow",
    [FAULT_SERVER_LAGS] = "lookup lags",
    [FAULT_SERVER_BUSY] = "server busy",
    [FAULT_SERVER_CRASH] = "server crash",
    [FAULT_STRAY_REJECTION] = "one request rejected",
    [FAULT_OPEN_RESULT] = "pending result",
    [FAULT_ODD_RESULT] = "partial or strange result",
    [FAULT_TOKEN_EXPIRES] = "token expires",
    [FAULT_RESTART] = "program crash",
    [FAULT_SHUTDOWN] = "clean shutdown",
    [FAULT_COMPACTION] = "forced compaction",
    [FAULT_POWER_CUT] = "power cut",
    [FAULT_CUT_IN_WRITE] = "power cut in a write",
    [FAULT_RESTORE] = "backup, to be restored",
    [FAULT_SLEEP] = "device sleeps",
    [FAULT_CLOCK_JUMP] = "wall clock jumps",
    [FAULT_NO_ENTROPY] = "no entropy",
    [FAULT_DOUBLE_TAP] = "double tap",
    [FAULT_CANCEL] = "cancel",
};

void tally_add(tally *sum, const tally *part) {
    uint64_t *to = (uint64_t *)sum;
    const uint64_t *from = (const uint64_t *)part;
    for (size_t i = 0; i < sizeof *sum / sizeof *to; i++) {
        to[i] += from[i];
    }
}

static uint64_t verdicts_between(const tally *counts, setting where, tillonce_reason first,
                                 tillonce_reason last) {
    uint64_t sum = 0;
    for (size_t reason = first; reason <= last; reason++) {
        sum += counts->verdicts[where][reason];
    }
    return sum;
}

// The share of verdicts that are reviews for want of an answer, rather than because of one.
static double percent_in_doubt(const tally *counts, setting where) {
    uint64_t all = verdicts_between(counts, where, TILLONCE_REASON_NONE, TILLONCE_REASON_RESOLVED);
    uint64_t doubts =
        verdicts_between(counts, where, TILLONCE_REASON_KEY_FORGOTTEN, TILLONCE_REASON_SALVAGED);
    return all ? 100.0 * (double)doubts / (double)all : 0;
}

static void print_verdicts(const tally *counts) {
    printf("\n%-26s%11s%11s%11s%11s%11s%11s\n", "First verdict", "best", "forgetful", "no clock",
           "no close", "late keys", "no dedup");
    for (tillonce_reason reason = TILLONCE_REASON_COMPLETED; reason <= TILLONCE_REASON_OVERDUE;
         reason++) {
        const char *state = reason >= TILLONCE_REASON_UNRECOGNISED ? "review"
                            : reason >= TILLONCE_REASON_DECLINED   ? "failed"
                                                                   : "succeeded";
        printf("%-10s%-16s", state, tillonce_reason_name(reason));
        for (setting where = 0; where < SETTING_COUNT; where++) {
            printf("%11" PRIu64, counts->verdicts[where][reason]);
        }
        printf("\n");
    }
    printf("%-26s", "review, outcome unknown");
    for (setting where = 0; where < SETTING_COUNT; where++) {
        printf("%10.2f%%", percent_in_doubt(counts, where));
    }
    printf("\n\n");
}

void tally_print(const tally *counts) {
    for (fault which = 0; which < FAULT_COUNT; which++) {
        printf("%-26s%11" PRIu64 "%s", fault_names[which], counts->faults[which],
               which % 2 ? "\n" : "    ");
    }
    print_verdicts(counts);
    printf("%" PRIu64 " checkouts in %" PRIu64 " worlds: %" PRIu64 " keys, %" PRIu64
           " sends, %" PRIu64 " queries, %" PRIu64 " effects\n",
           counts->checkouts, counts->worlds, counts->keys, counts->sends, counts->queries,
           counts->effects);
}

bool tally_ends_well(const tally *counts) {
    if (percent_in_doubt(counts, SETTING_BEST) <= BEST_REVIEWS_MAX_PERCENT) {
        return true;
    }
    printf("too many reviews: more than %.1f%% in the best setting\n", BEST_REVIEWS_MAX_PERCENT);
    return false;
}

bool tally_is_thorough(const tally *counts) {
    bool thorough = true;
    for (fault which = 0; which < FAULT_COUNT; which++) {
        if (counts->faults[which] == 0) {
            printf("this fault never struck: %s\n", fault_names[which]);
            thorough = false;
        }
    }
    return thorough;
}
