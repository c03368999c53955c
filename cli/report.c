#include "report.h"

#include "reversal.h"
#include "text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// The store's longer texts, in the order that a record shows them. Every form but the export reads
// the response; only a record reads the rest.
static const struct {
    const char *name;
    tillonce_part part;
} parts[] = {
    {"url", TILLONCE_PART_URL},         {"path", TILLONCE_PART_PATH},
    {"account", TILLONCE_PART_ACCOUNT}, {"profile", TILLONCE_PART_PROFILE},
    {"note", TILLONCE_PART_NOTE},       {"response", TILLONCE_PART_RESPONSE},
};

static void string_set(json_t *object, const char *name, const char *text) {
    json_object_set_new(object, name, text_json(text, strlen(text)));
}

static json_t *facts_gather(const tillonce_intent *intent, const tillonce_intent *reversal) {
    const struct {
        const char *name;
        int64_t value;
    } numbers[] = {
        {"amount", intent->amount},
        {"approved_amount", intent->approved_amount},
        {"attempts", intent->attempts},
        {"http_status", intent->http_status},
        {"id", intent->id},
        {"parent_id", intent->parent},
        {"created_at", intent->created_at},
    };
    const struct {
        const char *name;
        bool value;
    } flags[] = {
        {"duplicate", intent->duplicate},
        {"acknowledged", intent->acknowledged},
        {"cancel_requested", intent->cancel_requested},
        {"fulfilment_begun", intent->fulfilment_begun},
        {"forwarded", intent->forwarded},
        {"moved", intent->moved},
        {"response_cut", intent->response_cut},
    };
    json_t *facts = json_object();
    string_set(facts, "ref", intent->ref);
    string_set(facts, "key", intent->key);
    string_set(facts, "state", tillonce_state_name(intent->state));
    string_set(facts, "reason", tillonce_reason_name(intent->reason));
    string_set(facts, "reversal", reversal->id ? tillonce_state_name(reversal->state) : "");
    string_set(facts, "kind", tillonce_kind_name(intent->kind));
    string_set(facts, "provider_id", intent->provider_id);
    string_set(facts, "tag", intent->tag);
    string_set(facts, "currency", intent->currency);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        json_object_set_new(facts, numbers[i].name, json_integer(numbers[i].value));
    }
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        json_object_set_new(facts, flags[i].name, json_boolean(flags[i].value));
    }
    return facts;
}

static tillonce_error parts_gather(tillonce_client *client, const tillonce_intent *intent,
                                   enum report_form form, json_t *facts) {
    for (size_t i = 0; i < sizeof parts / sizeof *parts && form != REPORT_EXPORT; i++) {
        if (form != REPORT_RECORD && parts[i].part != TILLONCE_PART_RESPONSE) {
            continue;
        }
        char *text;
        size_t size;
        tillonce_error error = tillonce_read(client, intent, parts[i].part, &text, &size);
        if (error != TILLONCE_OK) {
            return error;
        }
        json_object_set_new(facts, parts[i].name, text_json(text, size));
        free(text);
    }
    return TILLONCE_OK;
}

static void headline_print(const tillonce_intent *intent) {
    const char *reason = tillonce_reason_name(intent->reason);
    text_write(stdout, intent->ref, strlen(intent->ref));
    printf(": %s %s", tillonce_kind_name(intent->kind), tillonce_state_name(intent->state));
    if (*reason) {
        printf(" (%s)", reason);
    }
    if (*intent->currency) {
        printf(", %" PRId64 " minor units of %s", intent->amount, intent->currency);
    }
}

static void line_print(const tillonce_intent *intent) {
    headline_print(intent);
    text_line(stdout, "%s%s, key %s%s", *intent->tag ? ", tag " : "", intent->tag, intent->key,
              intent->acknowledged ? ", acknowledged" : "");
}

// Prints nothing for an empty string, zero or false.
static void fact_print(const char *name, const json_t *value) {
    if (!json_string_length(value) && !json_integer_value(value) && !json_is_true(value)) {
        return;
    }
    printf("  %-17s", name);
    if (strcmp(name, "created_at") == 0) {
        time_t seconds = (time_t)json_integer_value(value);
        struct tm moment;
        char text[32];
        strftime(text, sizeof text, "%F %T UTC", gmtime_r(&seconds, &moment));
        fputs(text, stdout);
    } else if (json_is_integer(value)) {
        printf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    } else if (json_is_string(value)) {
        text_write(stdout, json_string_value(value), json_string_length(value));
    } else {
        fputs("yes", stdout);
    }
    putchar('\n');
}

static void advice_print(const tillonce_intent *intent, const tillonce_intent *reversal) {
    headline_print(intent);
    putchar('\n');
    if (intent->acknowledged) {
        puts("  Acknowledged: it has been dealt with.");
    } else {
        printf("  %s\n", reversal->id ? reversal_advice(reversal) : tillonce_advice(intent));
    }
}

static void outcome_print(const tillonce_intent *intent, const json_t *facts) {
    if (intent->duplicate) {
        puts("  This reference was submitted before. This is that intent, not a second one.");
    }
    if (intent->reason == TILLONCE_REASON_PARTIAL_APPROVAL) {
        printf("  Approved: %" PRId64 " minor units only.\n", intent->approved_amount);
    }
    fact_print("key", json_object_get(facts, "key"));
    fact_print("provider_id", json_object_get(facts, "provider_id"));
    if (intent->reason == TILLONCE_REASON_ACTION_REQUIRED) {
        fact_print("action", json_object_get(facts, "response"));
    } else if (intent->state == TILLONCE_FAILED || intent->state == TILLONCE_REVIEW) {
        fact_print("response", json_object_get(facts, "response"));
    }
}

static void record_print(json_t *facts) {
    const char *name;
    json_t *value;
    json_object_foreach(facts, name, value) {
        fact_print(name, value);
    }
}

static tillonce_error intent_print(struct session *session, const tillonce_intent *intent,
                                   enum report_form form) {
    tillonce_intent reversal;
    tillonce_error error = reversal_find(session->client, intent, &reversal);
    if (error != TILLONCE_OK) {
        return error;
    }
    json_t *facts = facts_gather(intent, &reversal);
    error = parts_gather(session->client, intent, form, facts);
    if (error != TILLONCE_OK) {
        json_decref(facts);
        return error;
    }
    if (form == REPORT_EXPORT || options_have(&session->options, OPTION(JSON))) {
        json_print(json_incref(facts));
    } else if (form == REPORT_LINE) {
        line_print(intent);
    } else if (form == REPORT_OUTCOME) {
        advice_print(intent, &reversal);
        outcome_print(intent, facts);
    } else {
        advice_print(intent, &reversal);
        record_print(facts);
    }
    json_decref(facts);
    return TILLONCE_OK;
}

int report_intents(struct session *session, const tillonce_intent *intents, size_t count,
                   enum report_form form) {
    tillonce_error error = TILLONCE_OK;
    for (size_t i = 0; i < count && error == TILLONCE_OK; i++) {
        error = intent_print(session, &intents[i], form);
    }
    return session_check(session, error);
}

bool report_flush(void) {
    if (fflush(stdout) == 0 && !ferror(stdout)) {
        return true;
    }
    complain(
        "cannot write to standard output: %s. That says nothing about any payment; "
        "tillonce list shows the outcomes.",
        strerror(errno));
    return false;
}
