// The verbs about a server's protocol: profile and check-server.
#include "check_trials.h"
#include "input.h"
#include "profiles.h"
#include "text.h"

#include <stdlib.h>
#include <string.h>
#include <tillonce/providers.h>
#include <unistd.h>

static int profile_run(struct session *session) {
    const tillonce_profile *profile;
    if (!options_have(&session->options, OPTION(PROFILE))) {
        for (size_t i = 0; (profile = tillonce_profile_at(i)); i++) {
            printf("%s%s\n", profile->name, profile->needs_secret ? "  (needs a secret key)" : "");
        }
        return EXIT_SUCCESS;
    }
    profile = profile_choose(session->options.profile);
    if (!profile) {
        return EXIT_USAGE;
    }
    char *json;
    int code = session_check(session, tillonce_profile_print(profile, &json));
    if (code == EXIT_SUCCESS) {
        fputs(json, stdout);
    }
    free(json);
    return code;
}

const struct verb verb_profile = {
    .name = "profile",
    .summary = "list the built-in profiles, or print one as JSON",
    .details =
        "Prints a built-in profile as a starting point for your own, or checks a file and\n"
        "prints all that it amounts to. With no profile, lists the built-in ones.",
    .optional = OPTION(PROFILE),
    .bare = OPTION(PROFILE),
    .access = STORE_NONE,
    .run = profile_run,
};

static bool check_confirmed(const struct options *options, const char *token) {
    // Stripe, Mollie and Moyasar mark their live keys so.
    if (token && (strncmp(token, "live_", 5) == 0 || strstr(token, "k_live_"))) {
        complain("TILLONCE_TOKEN is a live key, and check-server is only for a sandbox");
        return false;
    }
    if (options_have(options, OPTION(CONFIRM_SANDBOX))) {
        return true;
    }
    text_line(stderr,
              "This really runs the operation, up to %d times, and undoes nothing. Use it only on "
              "a sandbox of your own.",
              CHECK_OPERATIONS_MAX);
    char reply[8] = "";
    if (isatty(STDIN_FILENO)) {
        fputs("Type yes to go on: ", stderr);
        if (fgets(reply, sizeof reply, stdin) && strcmp(reply, "yes\n") == 0) {
            return true;
        }
    }
    complain("nothing was sent; confirm with --confirm-sandbox");
    return false;
}

static void finding_print(struct check *check, const char *trial, enum finding finding,
                          const char *text) {
    static const char *const words[] = {"pass", "note", "unsure", "fail"};
    if (options_have(check->wire->options, OPTION(JSON))) {
        json_print(json_pack("{ssssso}", "trial", trial, "finding", words[finding], "text",
                             text_json(text, strlen(text))));
    } else {
        text_line(stdout, "%-6s  %-21s  %s", words[finding], trial, text);
    }
    fflush(stdout);
}

// For a built-in profile, a whole file; for a file, what to change in it.
static json_t *settings_json(const struct check *check) {
    const tillonce_profile *profile = check->wire->profile;
    json_t *settings = allocated(profile == tillonce_profile_find(profile->name)
                                     ? json_pack("{ss}", "extends", profile->name)
                                     : json_object());
    json_object_update(settings, check->settings);
    return settings;
}

static void summary_print(const struct check *check) {
    if (options_have(check->wire->options, OPTION(JSON))) {
        json_print(json_pack("{sIso}", "operations", (json_int_t)check->operations, "profile",
                             settings_json(check)));
        return;
    }
    if (check->operations == 0) {
        return;
    }
    printf(
        "\nThe sandbox's own records should show %u operations. More means duplicates.\n"
        "Not tried: how long keys really last, and whether one outlives a crash or a 500.\n"
        "\nProfile settings to match:\n",
        check->operations);
    json_print(settings_json(check));
}

static int check_server_run(struct session *session) {
    static const int codes[] = {
        [FINDING_UNSURE] = EXIT_INTENT_OPEN, [FINDING_FAIL] = EXIT_INTENT_FAILED};
    const struct options *options = &session->options;
    const tillonce_profile *profile = profile_choose(options->profile);
    if (!profile) {
        return EXIT_USAGE;
    }
    if (options->path[0] != '/' || options->wait_ms == 0) {
        complain("--path must start with /, and --wait must be more than 0");
        return EXIT_USAGE;
    }
    char *token = input_token();
    struct wire wire;
    int code = wire_open(&wire, session, profile, token);
    if (code == EXIT_SUCCESS && !check_confirmed(options, token)) {
        code = EXIT_USAGE;
    }
    if (code == EXIT_SUCCESS) {
        struct check check = {.wire = &wire,
                              .body = session->body,
                              .report = finding_print,
                              .settings = allocated(json_object())};
        check_run(&check);
        summary_print(&check);
        json_decref(check.settings);
        code = codes[check.worst];
    }
    wire_close(&wire);
    free(token);
    return code;
}

const struct verb verb_check_server = {
    .name = "check-server",
    .summary = "find out what your sandbox server guarantees",
    .details =
        "Tries a replay, concurrent duplicates, lookup, cancel, a changed body and a dropped\n"
        "connection, and prints the profile settings to match. It really runs the operation,\n"
        "many times; {trial} in the body or path stands for a name that is new each time.\n"
        "Exits 0 if no trial failed, 10 if one did, and 11 if one could not tell.",
    .required = OPTION(URL) | OPTION(DATA),
    .optional = OPTION(PATH) | OPTION(METHOD) | OPTION(KIND) | OPTION(CONFIRM_SANDBOX) |
                OPTION(JSON) | (OPTIONS_ENDPOINT & ~(OPTION(KEY_TTL) | OPTION(ACCOUNT))),
    .access = STORE_NONE,
    .run = check_server_run,
};
