// The verbs about a server's protocol: profile and check-server.
#include "../sdk/client/server_check/server_check.h"
#include "input.h"
#include "profiles.h"
#include "session.h"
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
              TL_CHECK_OPERATIONS_MAX);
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

struct check_report {
    bool as_json;
    json_t *settings;
};

static void finding_print(void *context, const char *trial, tl_finding finding, const char *text) {
    const struct check_report *report = context;
    static const char *const words[] = {"pass", "note", "unsure", "fail"};
    if (report->as_json) {
        json_print(json_pack("{ssssso}", "trial", trial, "finding", words[finding], "text",
                             text_json(text, strlen(text))));
    } else {
        text_line(stdout, "%-6s  %-21s  %s", words[finding], trial, text);
    }
    fflush(stdout);
}

static void setting_note(void *context, const char *member, const char *json) {
    const struct check_report *report = context;
    json_object_set_new(report->settings, member,
                        allocated(json_loads(json, JSON_DECODE_ANY, NULL)));
}

// For a built-in profile, a whole file; for a file, only what to change in it.
static json_t *settings_begin(const tillonce_profile *profile) {
    return allocated(profile == tillonce_profile_find(profile->name)
                         ? json_pack("{ss}", "extends", profile->name)
                         : json_object());
}

static void summary_print(const struct check_report *report, unsigned operations) {
    if (report->as_json) {
        json_print(json_pack("{sIso}", "operations", (json_int_t)operations, "profile",
                             json_incref(report->settings)));
        return;
    }
    if (operations == 0) {
        return;
    }
    printf(
        "\nThe sandbox's own records should show %u operations. More means duplicates.\n"
        "Not tried: how long keys really last, and whether one outlives a crash or a 500.\n"
        "\nProfile settings to match:\n",
        operations);
    json_print(json_incref(report->settings));
}

static int check_server_run(struct session *session) {
    static const int codes[] = {
        [TL_FINDING_UNSURE] = EXIT_INTENT_OPEN, [TL_FINDING_FAIL] = EXIT_INTENT_FAILED};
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
    struct check_report report = {options_have(options, OPTION(JSON)), settings_begin(profile)};
    const tl_check_config config = {
        .url = options->url,
        .profile = profile,
        .token = token,
        .headers = options->headers,
        .http = session_http_options(session),
        .wait_ms = options->wait_ms,
        .kind = options->kind,
        .method = options->method,
        .path = options->path,
        .body = session->body,
        .context = &report,
        .on_finding = finding_print,
        .on_setting = setting_note,
    };
    tl_server_check *check;
    int code = session_check(session, tl_server_check_open(&config, &check));
    if (code == EXIT_SUCCESS && !check_confirmed(options, token)) {
        code = EXIT_USAGE;
    }
    if (code == EXIT_SUCCESS) {
        tl_check_summary summary = tl_server_check_run(check);
        summary_print(&report, summary.operations);
        code = codes[summary.worst];
    }
    tl_server_check_close(check);
    json_decref(report.settings);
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
