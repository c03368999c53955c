// Effects cannot be seen from outside, so the trials count results: two answers to one key with
// different ids are two effects.
#include "../../report/report.h"
#include "check_wire.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/posix.h>
#include <time.h>
#include <uuid/uuid.h>

#define DIGITS "0123456789"
#define RACES 3
#define PAUSE_MS 1000
// Longer than a server that stores keys behind its answer should need.
#define LATE_STORE_MS 3000

struct tl_server_check {
    struct wire wire;
    tl_check_summary summary;
    bool claims_distrusted;
};

// One key, and the first result that it had.
struct trial {
    tl_server_check *check;
    const char *name;
    char key[TILLONCE_KEY_LENGTH + 1];
    struct wire_answer first;
};

__attribute__((format(printf, 3, 4))) static void
find(const struct trial *trial, tl_finding finding, const char *format, ...) {
    char text[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    tl_server_check *check = trial->check;
    check->summary.worst = finding > check->summary.worst ? finding : check->summary.worst;
    check->wire.config.on_finding(check->wire.config.context, trial->name, finding, text);
}

// The body stays out of the report, as it may quote the credential or a card.
static void find_unsure(const struct trial *trial, const char *what,
                        const struct wire_answer *answer) {
    if (answer->status == 0) {
        find(trial, TL_FINDING_UNSURE, "%s got no answer: %.200s", what, answer->text);
        return;
    }
    bool refused = answer->meaning == TILLONCE_MEANS_UNAUTHORIZED;
    find(trial, TL_FINDING_UNSURE, "%s got HTTP %u%s", what, answer->status,
         refused ? "; check TILLONCE_TOKEN" : "");
}

static void setting(const struct trial *trial, const char *member, const char *json) {
    const tl_check_config *config = &trial->check->wire.config;
    config->on_setting(config->context, member, json);
}

static void pause_for(long ms) {
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

static struct trial trial_begin(tl_server_check *check, const char *name) {
    struct trial trial = {.check = check, .name = name};
    uuid_t key;
    uuid_generate_random(key);
    uuid_unparse_lower(key, trial.key);
    return trial;
}

static struct wire_request request_of(const struct trial *trial, tillonce_purpose purpose) {
    return (struct wire_request){
        .purpose = purpose, .key = trial->key, .body = trial->check->wire.config.body};
}

static struct wire_answer ask(const struct trial *trial, tillonce_purpose purpose) {
    struct wire_answer answer;
    wire_ask(&trial->check->wire, request_of(trial, purpose), &answer);
    return answer;
}

static bool has_run(const struct wire_answer *answer) {
    tillonce_meaning meaning = answer->meaning;
    return answer->status / 100 == 2 && meaning != TILLONCE_MEANS_NOTHING &&
           meaning <= TILLONCE_MEANS_PARTIAL && meaning != TILLONCE_MEANS_DECLINED &&
           meaning != TILLONCE_MEANS_REJECTED;
}

static bool is_same(const struct wire_answer *one, const struct wire_answer *other) {
    return one->id[0] ? strcmp(one->id, other->id) == 0 : strcmp(one->text, other->text) == 0;
}

// A query's answer may wrap the result, so only an id can be compared.
static bool shows_first(const struct trial *trial, const struct wire_answer *answer) {
    return has_run(answer) && strcmp(answer->id, trial->first.id) == 0;
}

static bool first_send(struct trial *trial) {
    trial->first = ask(trial, TILLONCE_SEND);
    if (!has_run(&trial->first)) {
        find_unsure(trial, "the operation, which must succeed,", &trial->first);
        return false;
    }
    trial->check->summary.operations++;
    return true;
}

static const char *misfit_text(tillonce_reason misfit) {
    switch (misfit) {
    case TILLONCE_REASON_PARTIAL_APPROVAL:
        return "shows less than was asked; see the profile's amount_field and amount_unit";
    case TILLONCE_REASON_OTHER_SALE:
        return "names another sale; see the profile's sale_id_field";
    default:
        return "has another currency, or an amount that is unreadable or does not fit; see the "
               "profile's amount_field, amount_unit and currency_field";
    }
}

static bool try_operation(struct trial *known) {
    struct trial other = trial_begin(known->check, known->name);
    if (!first_send(known) || !first_send(&other)) {
        return false;
    }
    if (is_same(&known->first, &other.first)) {
        find(known, TL_FINDING_UNSURE,
             "two keys got the same result, so a duplicate would not show; set the profile's "
             "id_field, or put {trial} in the body's order number");
        return false;
    }
    if (known->first.refusal != TILLONCE_OK) {
        find(known, TL_FINDING_FAIL, "each submit would be refused: %s",
             tillonce_strerror(known->first.refusal));
    } else if (known->first.misfit != TILLONCE_REASON_NONE) {
        find(known, TL_FINDING_FAIL, "each result would go to review, since it %s",
             misfit_text(known->first.misfit));
    } else if (known->first.meaning == TILLONCE_MEANS_UNRECOGNISED) {
        find(known, TL_FINDING_FAIL,
             "the profile has no rule for the result, so each one would go to review");
    } else {
        find(known, TL_FINDING_PASS, "the profile knows the result, and two keys get two results");
    }
    return true;
}

static void distrust_claims(const struct trial *trial) {
    trial->check->claims_distrusted = true;
    setting(trial, "atomic", "false");
    setting(trial, "atomic_with_lookup", "false");
}

// False if the server does not deduplicate.
static bool try_replay(tl_server_check *check) {
    struct trial trial = trial_begin(check, "replay");
    if (!first_send(&trial)) {
        return false;
    }
    struct wire_answer again = ask(&trial, TILLONCE_SEND);
    if (!has_run(&again)) {
        bool refused =
            again.status != 0 && again.status < 500 && check->wire.config.profile->lookup.path;
        if (refused) {
            find(&trial, TL_FINDING_NOTE,
                 "a repeat is refused, so only a lookup can tell a result");
        } else {
            find_unsure(&trial, "the repeat", &again);
        }
        return true;
    }
    if (is_same(&trial.first, &again)) {
        find(&trial, TL_FINDING_PASS, "a repeat gets the first result, %s",
             again.replayed ? "marked as a replay" : "unmarked");
        if (!again.replayed && check->wire.config.profile->replay_header) {
            setting(&trial, "replay_header", "null");
        }
        return true;
    }
    pause_for(LATE_STORE_MS);
    struct wire_answer later = ask(&trial, TILLONCE_SEND);
    distrust_claims(&trial);
    if (is_same(&trial.first, &later) || is_same(&again, &later)) {
        find(&trial, TL_FINDING_FAIL,
             "the server stores keys late: a prompt repeat ran again, and a later one did not");
        return true;
    }
    find(&trial, TL_FINDING_FAIL,
         "the server does not deduplicate: each repeat ran again. Does it expect the key "
         "elsewhere?");
    setting(&trial, "key_ttl_s", "0");
    return false;
}

static unsigned results_count(const struct wire_answer *answers) {
    unsigned count = 0;
    for (size_t i = 0; i < WIRE_RACERS; i++) {
        bool is_new = has_run(&answers[i]);
        for (size_t earlier = 0; is_new && earlier < i; earlier++) {
            is_new = !has_run(&answers[earlier]) || !is_same(&answers[earlier], &answers[i]);
        }
        count += is_new;
    }
    return count;
}

static void try_races(tl_server_check *check) {
    struct wire_answer answers[WIRE_RACERS];
    struct trial trial;
    bool held = false;
    for (unsigned race = 0; race < RACES; race++) {
        trial = trial_begin(check, "concurrent duplicates");
        wire_race(&check->wire, request_of(&trial, TILLONCE_SEND), answers);
        unsigned results = results_count(answers);
        check->summary.operations += results > 0;
        if (results > 1) {
            find(&trial, TL_FINDING_FAIL,
                 "the server stores keys late: %d requests at once under one key ran %u times",
                 WIRE_RACERS, results);
            distrust_claims(&trial);
            return;
        }
        for (size_t i = 0; i < WIRE_RACERS; i++) {
            // A server that charges first may crash on storing the key a second time.
            if (results == 0 || answers[i].status == 0 || answers[i].status >= 500) {
                find_unsure(&trial, "a duplicate, which may have run,", &answers[i]);
                distrust_claims(&trial);
                return;
            }
            held |= answers[i].status == 409;
        }
    }
    find(&trial, TL_FINDING_PASS, "%d times, %d requests at once got one result%s", RACES,
         WIRE_RACERS, held ? " or a 409" : "; none got a 409, so they may not have overlapped");
    if (held && !check->claims_distrusted) {
        setting(&trial, "atomic", "true");
    }
}

// Changes the first number after "amount" by one, or else the first of all. False if it has none.
static bool body_change(char *changed) {
    char *amount = strcasestr(changed, "amount");
    char *number = strpbrk(amount ? amount : changed, DIGITS);
    if (!number) {
        return false;
    }
    char *last = number + strspn(number, DIGITS) - 1;
    *last = (char)(*last == '9' ? '8' : *last + 1);
    return true;
}

static void try_changed_body(struct trial *known) {
    known->name = "changed body";
    struct wire_request request = request_of(known, TILLONCE_SEND);
    char *changed = strdup(request.body);
    if (!changed) {
        find(known, TL_FINDING_UNSURE, "not tried: %s", tillonce_strerror(TILLONCE_ERR_MEMORY));
        return;
    }
    if (!body_change(changed)) {
        free(changed);
        find(known, TL_FINDING_NOTE, "not tried: the body has no number to change");
        return;
    }
    struct wire_answer answer;
    request.body = changed;
    wire_ask(&known->check->wire, request, &answer);
    free(changed);
    if (answer.status == 0 || answer.status >= 500) {
        find_unsure(known, "the changed request", &answer);
    } else if (!has_run(&answer)) {
        find(known, TL_FINDING_PASS, "it is refused, with HTTP %u", answer.status);
    } else if (is_same(&known->first, &answer)) {
        find(known, TL_FINDING_NOTE,
             "it gets the first result; the server does not compare bodies");
    } else {
        find(known, TL_FINDING_FAIL, "it ran again under the same key");
    }
}

// Asks as a client would, until there is a result or --wait is over.
static struct wire_answer result_await(const struct trial *trial, bool has_lookup) {
    uint64_t deadline = tillonce_now().monotonic_ms + trial->check->wire.config.wait_ms;
    struct wire_answer answer;
    do {
        pause_for(PAUSE_MS);
        answer = ask(trial, has_lookup ? TILLONCE_LOOKUP : TILLONCE_SEND);
        if (answer.meaning == TILLONCE_MEANS_ABSENT) {
            answer = ask(trial, TILLONCE_SEND);
        }
    } while (!has_run(&answer) && tillonce_now().monotonic_ms < deadline);
    return answer;
}

static void try_dropped_connection(tl_server_check *check, bool has_lookup) {
    struct trial trial = trial_begin(check, "dropped connection");
    struct wire_request request = request_of(&trial, TILLONCE_SEND);
    request.hang_up = true;
    wire_ask(&check->wire, request, &trial.first);
    check->summary.operations++;
    trial.first = result_await(&trial, has_lookup);
    if (trial.first.status == 409 || trial.first.meaning == TILLONCE_MEANS_RUNNING) {
        find(&trial, TL_FINDING_FAIL, "the key was still held when --wait ran out");
        return;
    }
    if (!has_run(&trial.first)) {
        find_unsure(&trial, "the retry", &trial.first);
        return;
    }
    struct wire_answer again = ask(&trial, TILLONCE_SEND);
    bool comparable = trial.first.id[0] || !has_lookup;
    if (has_run(&again) && comparable && !is_same(&trial.first, &again)) {
        find(&trial, TL_FINDING_FAIL, "the key was lost, and a retry ran again");
        distrust_claims(&trial);
        return;
    }
    find(&trial, TL_FINDING_PASS, "the result can be recovered, and stays the same");
}

// Asks about a key that was never used. False if there is no such query.
static bool query_exists(struct trial *fresh, tillonce_purpose purpose, const char *member) {
    const tillonce_profile *profile = fresh->check->wire.config.profile;
    if (!(purpose == TILLONCE_LOOKUP ? profile->lookup : profile->close).path) {
        find(fresh, TL_FINDING_NOTE, "the profile has none");
        return false;
    }
    fresh->first = ask(fresh, purpose);
    if (fresh->first.meaning != TILLONCE_MEANS_NO_ROUTE) {
        return true;
    }
    find(fresh, TL_FINDING_NOTE, "the server has none that proves anything (HTTP %u)",
         fresh->first.status);
    if (fresh->first.status / 100 != 2) {
        setting(fresh, member, "null");
    }
    return false;
}

static bool try_lookup(const struct trial *known) {
    struct trial fresh = trial_begin(known->check, "lookup");
    if (!query_exists(&fresh, TILLONCE_LOOKUP, "lookup")) {
        return false;
    }
    struct wire_answer found = ask(known, TILLONCE_LOOKUP);
    if (fresh.first.meaning == TILLONCE_MEANS_NOTHING || found.meaning == TILLONCE_MEANS_NOTHING) {
        find_unsure(&fresh, "a lookup, whose answer the profile does not know,",
                    found.meaning == TILLONCE_MEANS_NOTHING ? &found : &fresh.first);
        return false;
    }
    if (fresh.first.meaning != TILLONCE_MEANS_ABSENT || !shows_first(known, &found)) {
        find(&fresh, TL_FINDING_FAIL, "%s",
             shows_first(known, &found) ? "a key that was never used is not called absent"
                                        : "a key that has run does not show its result");
        setting(&fresh, "lookup", "null");
        return false;
    }
    find(&fresh, TL_FINDING_PASS, "a used key shows its result, and a new one is absent");
    if (found.retention_ms != TILLONCE_UNSTATED) {
        char seconds[16];
        snprintf(seconds, sizeof seconds, "%u", (unsigned)(found.retention_ms / 1000));
        setting(&fresh, "key_ttl_s", seconds);
    }
    return true;
}

static void try_cancel(const struct trial *known) {
    struct trial fresh = trial_begin(known->check, "cancel");
    if (!query_exists(&fresh, TILLONCE_CLOSE, "close")) {
        return;
    }
    if (fresh.first.meaning != TILLONCE_MEANS_CLOSED) {
        find_unsure(&fresh, "the cancel of a new key did not close it, and", &fresh.first);
        return;
    }
    struct wire_answer late = ask(&fresh, TILLONCE_SEND);
    struct wire_answer done = ask(known, TILLONCE_CLOSE);
    known->check->summary.operations += has_run(&late);
    if (has_run(&late) || done.meaning == TILLONCE_MEANS_CLOSED) {
        find(&fresh, TL_FINDING_FAIL, "%s, so a charge could be called failed",
             has_run(&late) ? "a cancelled key still ran"
                            : "a key that has run was called cancelled");
        setting(&fresh, "close", "null");
    } else if (late.status == 0 || late.status >= 500) {
        find_unsure(&fresh, "the operation under a cancelled key", &late);
    } else if (!shows_first(known, &done)) {
        find_unsure(&fresh, "the cancel of a used key did not show its result, and", &done);
    } else {
        find(&fresh, TL_FINDING_PASS,
             "a cancelled key cannot run, and a used one keeps its result");
    }
}

static void trials_run(tl_server_check *check) {
    struct trial known = trial_begin(check, "operation");
    if (!try_operation(&known) || !try_replay(check)) {
        return;
    }
    try_races(check);
    bool has_lookup = try_lookup(&known);
    try_cancel(&known);
    try_changed_body(&known);
    try_dropped_connection(check, has_lookup);
}

tillonce_error tl_server_check_open(const tl_check_config *config, tl_server_check **check) {
    *check = NULL;
    tl_server_check *made = calloc(1, sizeof *made);
    if (!made) {
        return TL_FAIL_MEMORY();
    }
    tillonce_error error = wire_open(&made->wire, config);
    if (error != TILLONCE_OK) {
        tl_server_check_close(made);
        return error;
    }
    *check = made;
    return TILLONCE_OK;
}

tl_check_summary tl_server_check_run(tl_server_check *check) {
    trials_run(check);
    return check->summary;
}

void tl_server_check_close(tl_server_check *check) {
    if (check) {
        wire_close(&check->wire);
        free(check);
    }
}
