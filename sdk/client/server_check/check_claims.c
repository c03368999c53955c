#include "check_claims.h"

enum {
    RACES = 3,
    OVERLAPS_NEEDED = 4,
    OVERLAPS_MISSED_MAX = 2, // a busy machine may spoil the timing
    WORK_MIN_MS = 20,
};

static unsigned results_count(const struct wire_answer *answers, size_t size) {
    unsigned count = 0;
    for (size_t i = 0; i < size; i++) {
        bool is_new = answer_has_run(&answers[i]);
        for (size_t earlier = 0; is_new && earlier < i; earlier++) {
            is_new = !answer_has_run(&answers[earlier]) ||
                     !answer_is_same(&answers[earlier], &answers[i]);
        }
        count += is_new;
    }
    return count;
}

// Of requests under one key. False after a finding.
static bool have_one_result(const struct trial *trial, const struct wire_answer *answers,
                            size_t size) {
    unsigned results = results_count(answers, size);
    trial->check->summary.operations += results > 0;
    if (results > 1) {
        trial_find(trial, TL_FINDING_FAIL,
                   "the server stores keys late: %zu requests at once under one key ran %u times",
                   size, results);
        trial_distrust_claims(trial);
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        // A server that charges first may crash on storing the key a second time.
        if (results == 0 || answers[i].status == 0 || answers[i].status >= 500) {
            trial_find_unsure(trial, "a duplicate, which may have run,", &answers[i]);
            trial_distrust_claims(trial);
            return false;
        }
    }
    return true;
}

void try_races(tl_server_check *check) {
    struct wire_request requests[WIRE_RACERS];
    struct wire_answer answers[WIRE_RACERS];
    struct trial trial;
    for (unsigned race = 0; race < RACES; race++) {
        trial = trial_begin(check, "concurrent duplicates");
        for (size_t i = 0; i < WIRE_RACERS; i++) {
            requests[i] = trial_request(&trial, TILLONCE_SEND);
        }
        wire_race(&check->wire, requests, WIRE_RACERS, answers);
        if (!have_one_result(&trial, answers, WIRE_RACERS)) {
            return;
        }
    }
    trial_find(&trial, TL_FINDING_PASS, "%d times, %d requests at once got one result", RACES,
               WIRE_RACERS);
}

// One result proves little. A server may charge, find the key taken only when it stores it, and
// then answer 409 or the first result; or it may take one request at a time in a sandbox, and
// many in production. Only the time that a duplicate takes tells those from a claim.
enum overlap_part {
    FIRST,
    DUPLICATE, // halfway through the first one's work
    BYSTANDER, // a repeat of a finished key, sent with the duplicate
    OVERLAP_PARTS
};

struct pace {
    uint64_t repeat_ms; // what an answer takes with no work
    uint64_t work_ms;
};

static struct pace pace_measure(const struct trial *known) {
    struct pace pace = {.repeat_ms = known->check->quickest_run_ms};
    for (unsigned i = 0; i < RACES; i++) {
        struct wire_answer repeat = trial_ask(known, TILLONCE_SEND);
        if (repeat.status != 0 && repeat.ended_at - repeat.left_at < pace.repeat_ms) {
            pace.repeat_ms = repeat.ended_at - repeat.left_at;
        }
    }
    pace.work_ms = known->check->quickest_run_ms - pace.repeat_ms;
    return pace;
}

static bool is_prompt(const struct wire_answer *answer, const struct wire_answer *first,
                      struct pace pace) {
    return answer->status != 0 && answer->ended_at < first->ended_at &&
           answer->ended_at - answer->left_at < pace.repeat_ms + pace.work_ms / 4;
}

static bool shows_claim(const struct wire_answer *answers, struct pace pace) {
    const struct wire_answer *first = &answers[FIRST];
    const struct wire_answer *duplicate = &answers[DUPLICATE];
    if (!answer_has_run(duplicate)) {
        // The guard of a reference is no claim of a key, and a rate limit is neither.
        return duplicate->status / 100 == 4 && duplicate->status != 429 &&
               duplicate->meaning != TILLONCE_MEANS_REFERENCE_TAKEN &&
               is_prompt(duplicate, first, pace);
    }
    bool was_held = duplicate->ended_at + pace.work_ms / 8 > first->ended_at &&
                    duplicate->ended_at < first->ended_at + pace.work_ms / 8;
    return was_held && is_prompt(&answers[BYSTANDER], first, pace);
}

static void find_unproven(const struct trial *trial, const char *why) {
    trial_find(trial, TL_FINDING_UNSURE,
               "%s. If you know that the server claims each key under a unique constraint "
               "before it acts, set atomic to true in the profile",
               why);
}

// A profile or a status document that vouches for the claim stands where it cannot be tried.
static void find_too_quick(const struct trial *trial, bool has_lookup) {
    static const char why[] =
        "the operation is too quick to send a duplicate during it; have the sandbox take 100 ms or "
        "more";
    const tillonce_profile *profile = trial->check->wire.config.profile;
    if (profile->atomic || (profile->atomic_with_lookup && has_lookup)) {
        trial_find(trial, TL_FINDING_NOTE, "%s. The %s word stands", why,
                   profile->atomic ? "profile's" : "status document's");
    } else {
        find_unproven(trial, why);
    }
}

bool try_overlaps(const struct trial *known, bool has_lookup) {
    struct trial trial = trial_begin(known->check, "claim");
    struct pace pace = pace_measure(known);
    if (pace.work_ms < WORK_MIN_MS) {
        find_too_quick(&trial, has_lookup);
        return false;
    }
    for (unsigned shown = 0, missed = 0; shown < OVERLAPS_NEEDED;) {
        trial = trial_begin(known->check, trial.name);
        struct wire_request requests[OVERLAP_PARTS] = {
            [FIRST] = trial_request(&trial, TILLONCE_SEND),
            [DUPLICATE] = trial_request(&trial, TILLONCE_SEND),
            [BYSTANDER] = trial_request(known, TILLONCE_SEND),
        };
        requests[DUPLICATE].delay_ms = requests[BYSTANDER].delay_ms = (uint32_t)(pace.work_ms / 2);
        struct wire_answer answers[OVERLAP_PARTS];
        wire_race(&known->check->wire, requests, OVERLAP_PARTS, answers);
        if (!have_one_result(&trial, answers, DUPLICATE + 1)) {
            return false;
        }
        if (shows_claim(answers, pace)) {
            shown++;
        } else if (++missed > OVERLAPS_MISSED_MAX) {
            find_unproven(&trial,
                          "duplicates were slow to be answered, so they may have been charged, or "
                          "queued behind all other work");
            trial_distrust_claims(&trial);
            return false;
        }
    }
    trial_find(&trial, TL_FINDING_PASS,
               "%d times, a duplicate in the middle of the work was refused at once, or waited for "
               "the first result",
               OVERLAPS_NEEDED);
    return true;
}
