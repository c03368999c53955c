#include "check_claims.h"

enum {
    RACES = 3,
    OVERLAPS_NEEDED = 4,
    OVERLAPS_MISSED_MAX = 3, // one shows that duplicates are held; a busy machine may spoil others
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
// many in production. A busy machine can delay any answer, so none is judged by its own time.
enum overlap_part {
    FIRST,
    DUPLICATE, // during the first one's work
    CONTROL,   // a new key, sent before the duplicate: what the work takes under the same load
    BYSTANDER, // a repeat of a finished key, sent with the duplicate
    OVERLAP_PARTS
};

struct overlap {
    struct wire_answer answers[OVERLAP_PARTS];
    struct wire_answer again[DUPLICATE + 1]; // after a refusal; either may have arrived second
};

struct pace {
    uint64_t work_ms;
    bool replays; // a finished key gets its result, so a refusal means that it is unfinished
};

static uint64_t time_taken(const struct wire_answer *answer) {
    return answer->ended_at - answer->left_at;
}

static struct pace pace_measure(const struct trial *known) {
    uint64_t repeat_ms = known->check->quickest_run_ms;
    bool replays = true;
    for (unsigned i = 0; i < RACES; i++) {
        struct wire_answer repeat = trial_ask(known, TILLONCE_SEND);
        replays = replays && answer_has_run(&repeat);
        if (repeat.status != 0 && time_taken(&repeat) < repeat_ms) {
            repeat_ms = time_taken(&repeat);
        }
    }
    return (struct pace){.work_ms = known->check->quickest_run_ms - repeat_ms, .replays = replays};
}

// Without `compares`, only the first two parts are sent.
static void overlap_run(const struct trial *trial, const struct trial *known, struct pace pace,
                        bool compares, struct overlap *overlap) {
    *overlap = (struct overlap){0};
    struct trial control = trial_begin(trial->check, trial->name);
    struct wire_request requests[OVERLAP_PARTS] = {
        [FIRST] = trial_request(trial, TILLONCE_SEND),
        [DUPLICATE] = trial_request(trial, TILLONCE_SEND),
        [CONTROL] = trial_request(&control, TILLONCE_SEND),
        [BYSTANDER] = trial_request(known, TILLONCE_SEND),
    };
    requests[FIRST].again = &overlap->again[FIRST];
    requests[DUPLICATE].again = &overlap->again[DUPLICATE];
    requests[CONTROL].delay_ms = (uint32_t)(pace.work_ms / 3);
    requests[DUPLICATE].delay_ms = (uint32_t)(compares ? pace.work_ms * 2 / 3 : pace.work_ms / 4);
    requests[BYSTANDER].delay_ms = requests[DUPLICATE].delay_ms;
    wire_race(&trial->check->wire, requests, compares ? OVERLAP_PARTS : DUPLICATE + 1,
              overlap->answers);
    trial->check->summary.operations += answer_has_run(&overlap->answers[CONTROL]);
}

// The guard of a reference is no claim of a key, and a rate limit is neither.
static bool is_refusal(const struct wire_answer *answer) {
    return answer->status / 100 == 4 && answer->status != 429 &&
           answer->meaning != TILLONCE_MEANS_REFERENCE_TAKEN;
}

// A server that stores keys late refuses only once it has the result, and would then replay that.
// No delay can make it refuse twice in a row.
static bool was_refused_twice(const struct overlap *overlap) {
    return is_refusal(&overlap->again[FIRST]) || is_refusal(&overlap->again[DUPLICATE]);
}

// A stall ends all answers together, so a bare order shows nothing.
static bool is_well_before(uint64_t one, uint64_t other, struct pace pace) {
    return one + pace.work_ms / 8 < other;
}

// The duplicate met unfinished work, yet overtook a new key's.
static bool was_spared_the_work(const struct overlap *overlap, struct pace pace) {
    const struct wire_answer *first = &overlap->answers[FIRST];
    const struct wire_answer *duplicate = &overlap->answers[DUPLICATE];
    const struct wire_answer *control = &overlap->answers[CONTROL];
    const struct wire_answer *bystander = &overlap->answers[BYSTANDER];
    if (!answer_has_run(control) || !is_well_before(duplicate->ended_at, control->ended_at, pace) ||
        time_taken(duplicate) + pace.work_ms / 2 > time_taken(control)) {
        return false;
    }
    if (!answer_has_run(duplicate)) {
        return !pace.replays && is_refusal(duplicate) &&
               is_well_before(duplicate->ended_at, first->ended_at, pace);
    }
    // It waited for the first result, while the server was free to answer others.
    uint64_t lead = control->ended_at - duplicate->ended_at;
    return first->ended_at < duplicate->ended_at + lead / 2 &&
           duplicate->ended_at < first->ended_at + lead / 2 && bystander->status != 0 &&
           is_well_before(bystander->ended_at, duplicate->ended_at, pace) &&
           is_well_before(duplicate->left_at, duplicate->ended_at, pace);
}

// What a second charge looks like. Once is enough, so load would have to disguise every round.
static bool was_overtaken(const struct overlap *overlap, struct pace pace) {
    const struct wire_answer *control = &overlap->answers[CONTROL];
    return answer_has_run(control) &&
           is_well_before(control->ended_at, overlap->answers[DUPLICATE].ended_at, pace);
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
    bool compares = !pace.replays;
    bool has_refused = false;
    for (unsigned shown = 0, missed = 0; shown < OVERLAPS_NEEDED;) {
        trial = trial_begin(known->check, trial.name);
        struct overlap overlap;
        overlap_run(&trial, known, pace, compares, &overlap);
        if (!have_one_result(&trial, overlap.answers, DUPLICATE + 1)) {
            return false;
        }
        if ((pace.replays && was_refused_twice(&overlap)) || was_spared_the_work(&overlap, pace)) {
            shown++;
        } else if (was_overtaken(&overlap, pace) || ++missed > OVERLAPS_MISSED_MAX) {
            find_unproven(&trial,
                          "duplicates may have been charged, or queued behind all other work; or a "
                          "machine was too busy to tell");
            trial_distrust_claims(&trial);
            return false;
        }
        has_refused = has_refused || is_refusal(&overlap.answers[FIRST]) ||
                      is_refusal(&overlap.answers[DUPLICATE]);
        compares = !(pace.replays && has_refused);
    }
    trial_find(&trial, TL_FINDING_PASS,
               "%d times, a duplicate in the middle of the work was refused, or waited for the "
               "first result",
               OVERLAPS_NEEDED);
    return true;
}
