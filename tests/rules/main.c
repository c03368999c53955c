// Checks the rules in every state of a small world. See "Every state of the rules" in
// docs/proof.md.
#include <stdlib.h>

#include "providers.h"
#include "search.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define STATES_MAX 3000000
#define NO_RULE SIZE_MAX

// Resending ends at the deadline, or earlier because the key may be forgotten.
static const struct timing long_keys = {.send_within = 2, .key_ttl = 3, .give_up = 2};
static const struct timing short_keys = {.send_within = 2, .key_ttl = 2, .give_up = 3};
static const struct timing *const timings[] = {&long_keys, &short_keys};

static const struct bounds everything = {
    .requests = 2, .queries = 1, .restarts = 1, .refuses_credentials = true, .open_results = true};
// With a lookup there are too many states for everything at once.
static const struct bounds parts[] = {
    {.requests = 1, .queries = 1, .refuses_credentials = true, .open_results = true},
    {.requests = 2, .queries = 1},
    {.requests = 1, .queries = 1, .restarts = 1},
};

static struct model model_of(const struct provider *provider, const struct timing *timing,
                             struct bounds bounds) {
    return (struct model){
        .provider = provider,
        .timing = *timing,
        .bounds = bounds,
        .settings = {.give_up_ms = timing->give_up,
                     .transit_ms = TRANSIT_TICKS,
                     .quiet_ms = QUIET_TICKS},
        .deleted_rule = NO_RULE,
    };
}

static struct finding run(struct model model, struct limits limits, FILE *trace) {
    model.evidence = evidence_table_new(model.provider->profile, model.provider->wording);
    struct finding finding = search(&model, limits, trace);
    free(model.evidence);
    return finding;
}

static bool report(const struct model *model, struct finding finding) {
    const struct bounds *bounds = &model->bounds;
    printf("%s, keys kept %d ticks, %d at once, %d restarts%s%s: %zu states\n",
           model->provider->name, key_ttl_of(model), bounds->requests, bounds->restarts,
           bounds->refuses_credentials ? ", 401s" : "",
           bounds->open_results ? ", open results" : "", finding.states);
    if (finding.broken != NULL) {
        printf("broken promise%s: %s\n", finding.is_promise ? "" : " of docs/states.md",
               finding.broken);
    } else if (finding.cut_short) {
        puts("cut short: the search is not exhaustive");
    }
    return finding.broken == NULL && !finding.cut_short;
}

static bool holds_everywhere(const struct provider *provider) {
    bool in_parts = provider->profile->lookup.path != NULL;
    for (size_t part = 0; part < (in_parts ? COUNT(parts) : 1); part++) {
        for (size_t i = 0; i < COUNT(timings); i++) {
            struct model model =
                model_of(provider, timings[i], in_parts ? parts[part] : everything);
            if (!report(&model, run(model, (struct limits){.states = STATES_MAX}, stdout))) {
                return false;
            }
        }
    }
    return true;
}

// The failure counts only if the whole table has none within as many steps.
static bool fails_without(size_t rule, struct model model, size_t states) {
    model.deleted_rule = rule;
    struct finding without = run(model, (struct limits){.states = states}, NULL);
    if (without.broken == NULL) {
        return false;
    }
    model.deleted_rule = NO_RULE;
    struct finding with =
        run(model, (struct limits){.states = STATES_MAX, .steps = without.steps}, stdout);
    if (with.broken != NULL || with.states > STATES_MAX) {
        report(&model, with);
        exit(EXIT_FAILURE);
    }
    printf("rule %2zu: %-16s %2zu steps, %s: %s\n", rule + 1, model.provider->name, without.steps,
           without.is_promise ? "promise" : "expectation", without.broken);
    return true;
}

// Most deletions show within a few steps, so short searches come first.
static bool is_needed(size_t rule) {
    for (size_t states = 1000; states <= STATES_MAX / 10; states *= 4) {
        for (size_t index = 0; provider_at(index) != NULL; index++) {
            for (size_t i = 0; i < COUNT(timings); i++) {
                struct model model = model_of(provider_at(index), timings[i], everything);
                if (fails_without(rule, model, states)) {
                    return true;
                }
            }
        }
    }
    printf("rule %2zu of the plan's table can be deleted, and no property fails\n", rule + 1);
    return false;
}

static bool each_rule_is_needed(void) {
    bool needed = true;
    for (size_t rule = 0; rule < tlo_plan_rule_count(); rule++) {
        needed = is_needed(rule) && needed;
    }
    return needed;
}

int main(int argc, char **argv) {
    const char *name = argc == 2 ? argv[1] : "";
    if (strcmp(name, "deletions") == 0) {
        return each_rule_is_needed() ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    const struct provider *provider = provider_named(name);
    if (provider != NULL) {
        return holds_everywhere(provider) ? EXIT_SUCCESS : EXIT_FAILURE;
    }
    fputs("usage: check_rules deletions", stderr);
    for (size_t i = 0; provider_at(i) != NULL; i++) {
        fprintf(stderr, " | %s", provider_at(i)->name);
    }
    fputc('\n', stderr);
    return 2;
}
