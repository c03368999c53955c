// Matches an answer against the profile as it streams in, and says what it means.
#include <string.h>

#include "clock.h"
#include "engine.h"
#include "text.h"

// `field` is a JSON path, or a header's name.
static void match(const tillonce_exchange *exchange, tlo_matches *matches, bool is_header,
                  const char *field, const char *text) {
    const tillonce_profile *profile = exchange->core->profile;
    const char *word = tlo_one_of(exchange->key, text) ? "{key}" : *text == '{' ? "" : text;
    for (unsigned i = 0; i < profile->rule_count * 2; i++) {
        const tillonce_condition *condition = &profile->rules[i / 2].when[i % 2];
        const char *wanted = condition->field;
        if (wanted == NULL || (*wanted == '@') != is_header ||
            !tlo_one_of(wanted + is_header, field)) {
            continue;
        }
        if (condition->words == NULL || tlo_one_of(condition->words, word)) {
            matches->held[i % 2] |= 1U << i / 2;
        } else if (strchr(wanted, '[') == NULL && strchr(wanted, '|') == NULL) {
            // A field that comes twice, and differs, is evidence of neither value.
            matches->contradicted[i % 2] |= 1U << i / 2;
        }
    }
}

// An id goes into URLs and bodies as it is, so only one that needs no escaping is taken.
static bool is_plain_id(const char *text) {
    for (const char *at = text; *at != '\0'; at++) {
        unsigned byte = (uint8_t)*at;
        if (!tlo_is_letter(byte) && !tlo_is_digit(byte) && strchr("-_.~:", *at) == NULL) {
            return false;
        }
    }
    return *text != '\0' && *text != '.';
}

static uint32_t read_count(const char *text, uint32_t otherwise) {
    int64_t count = 0;
    if (tlo_read_digits(text, &count) == text) {
        return otherwise;
    }
    return count < INT32_MAX ? (uint32_t)count : INT32_MAX;
}

static void read_result_field(tillonce_exchange *exchange, const char *field, const char *text) {
    const tillonce_profile *profile = exchange->core->profile;
    if (tlo_one_of(profile->id_field, field) && is_plain_id(text)) {
        if (exchange->purpose == TILLONCE_POLL) {
            exchange->other_id |=
                exchange->provider_id[0] != '\0' && strcmp(exchange->provider_id, text) != 0;
        } else {
            memcpy(exchange->provider_id, text, sizeof exchange->provider_id);
        }
    }
    int64_t amount = 0;
    if (tlo_one_of(profile->approved_field, field) && *text != '\0' &&
        *tlo_read_digits(text, &amount) == '\0') {
        exchange->approved = amount > exchange->approved ? amount : exchange->approved;
        exchange->has_approved = true;
    }
}

void tlo_evidence_visit(tlo_json *json, bool ended) {
    tillonce_exchange *exchange =
        (tillonce_exchange *)(void *)((char *)json - offsetof(tillonce_exchange, json));
    const tillonce_profile *profile = exchange->core->profile;
    const char *field = tlo_json_field(json);
    const char *text = json->token;
    if (json->kind == 'n') {
        return; // null is as good as absent
    }
    bool wraps = profile->wrapped_body != NULL &&
                 (exchange->purpose == TILLONCE_LOOKUP || exchange->purpose == TILLONCE_CLOSE);
    size_t prefix = wraps ? strlen(profile->wrapped_body) : 0;
    bool inside = wraps && strncmp(field, profile->wrapped_body, prefix) == 0;
    if (inside && field[prefix] == '\0') {
        *(ended ? &exchange->wrapped_to : &exchange->wrapped_from) = json->offset;
    }
    if (!ended) {
        return;
    }
    match(exchange, &exchange->matches[0], false, field, text);
    if (tlo_one_of(profile->retention_field, field) && tlo_is_digit((uint8_t)*text)) {
        exchange->retention_ms =
            tlo_min(exchange->retention_ms, tlo_milliseconds(read_count(text, 0)));
    }
    if (tlo_one_of(profile->wrapped_status, field)) {
        exchange->wrapped_status = read_count(text, 0);
    }
    if (inside && field[prefix] == '.') {
        match(exchange, &exchange->matches[1], false, field + prefix + 1, text);
        read_result_field(exchange, field + prefix + 1, text);
    } else if (!wraps) {
        read_result_field(exchange, field, text);
    }
}

void tillonce_exchange_header(tillonce_exchange *exchange, const char *name, const char *value) {
    const tillonce_core *core = exchange->core;
    uint32_t (*parse_date)(const char *) = core->config->transport->parse_date;
    bool is_date = tlo_one_of("date", name);
    if (is_date || tlo_one_of("retry-after", name)) {
        uint32_t seconds = is_date ? 0 : read_count(value, 0);
        exchange->retry_seconds = tlo_max(exchange->retry_seconds, seconds);
        if (parse_date != NULL && !tlo_is_digit((uint8_t)*value)) {
            *(is_date ? &exchange->date : &exchange->retry_date) = parse_date(value);
        }
    }
    exchange->replayed |=
        tlo_one_of(core->profile->replay_header, name) && tlo_one_of("true", value);
    match(exchange, &exchange->matches[0], true, name, value);
}

bool tillonce_exchange_body(tillonce_exchange *exchange, const void *data, size_t size) {
    exchange->too_long |= size > TILLONCE_ANSWER_MAX - exchange->json.offset;
    if (!exchange->too_long) {
        tlo_json_feed(&exchange->json, data, size);
    }
    return !exchange->too_long;
}

typedef struct answer {
    const tlo_matches *matches;
    uint32_t status;
    unsigned purpose;
    unsigned kind;
    bool is_json;
} answer;

static bool rule_fits(const tillonce_rule *rule, unsigned index, const answer *given) {
    for (unsigned i = 0; i < 2; i++) {
        const char *field = rule->when[i].field;
        uint32_t met = given->matches->held[i] & ~given->matches->contradicted[i];
        // The fields of half a document are no evidence.
        if (field != NULL && ((met >> index & 1U) == 0 || (*field != '@' && !given->is_json))) {
            return false;
        }
    }
    return given->status >= rule->status_min && given->status <= rule->status_max &&
           (rule->purposes & TILLONCE_BIT(given->purpose)) != 0 &&
           (rule->kinds == 0 || (rule->kinds & TILLONCE_BIT(given->kind)) != 0) &&
           (given->is_json || rule->any_body);
}

static tillonce_meaning default_meaning(const answer *given) {
    uint32_t status = given->status;
    if (status == 401 || status == 403) {
        return TILLONCE_MEANS_UNAUTHORIZED;
    }
    if (given->purpose != TILLONCE_SEND && (status == 404 || status == 405 || status == 501)) {
        return TILLONCE_MEANS_NO_ROUTE;
    }
    bool is_result = given->purpose == TILLONCE_SEND || given->purpose == TILLONCE_POLL;
    return is_result && given->is_json && status / 100 == 2 ? TILLONCE_MEANS_UNRECOGNISED
                                                            : TILLONCE_MEANS_NOTHING;
}

static bool may_mean_failure(uint32_t status) {
    return status / 100 == 2 ||
           (status / 100 == 4 && status != 408 && status != 409 && status != 425 && status != 429);
}

static void judge(tillonce_exchange *exchange, const answer *given) {
    const tillonce_profile *profile = exchange->core->profile;
    exchange->meaning = (uint8_t)default_meaning(given);
    for (unsigned i = 0; i < profile->rule_count; i++) {
        if (rule_fits(&profile->rules[i], i, given)) {
            exchange->meaning = profile->rules[i].meaning;
            exchange->proof = profile->rules[i].proof;
            exchange->by_status = !given->is_json;
            break;
        }
    }
    unsigned failures = TILLONCE_BIT(TILLONCE_MEANS_DECLINED) |
                        TILLONCE_BIT(TILLONCE_MEANS_REJECTED) | TILLONCE_BIT(TILLONCE_MEANS_CLOSED);
    if ((failures >> exchange->meaning & 1U) != 0 && !may_mean_failure(given->status)) {
        exchange->meaning = TILLONCE_MEANS_NOTHING;
    }
}

static void keep(tillonce_exchange *exchange, const tillonce_ending *ending, bool wrapped) {
    uint32_t from = wrapped ? exchange->wrapped_from : 0;
    uint32_t to = wrapped ? exchange->wrapped_to : exchange->json.offset;
    uint32_t kept_to = ending->kept_size < to ? (uint32_t)ending->kept_size : to;
    exchange->http_status = wrapped ? exchange->wrapped_status : ending->http_status;
    exchange->body = kept_to > from ? (const char *)ending->kept + from : "";
    exchange->body_size = kept_to > from ? kept_to - from : 0;
    exchange->cut = kept_to < to;
}

void tlo_evidence_judge(tillonce_exchange *exchange, const tillonce_ending *ending) {
    uint32_t status = ending->http_status;
    const tillonce_profile *profile = exchange->core->profile;
    bool wrapped = false;
    answer given = {exchange->matches, status, exchange->purpose, exchange->kind,
                    tlo_json_finish(&exchange->json)};
    if (exchange->purpose == TILLONCE_PROBE) {
        exchange->meaning = TILLONCE_MEANS_NO_ROUTE;
    } else if (!exchange->other_id && !exchange->too_long) {
        judge(exchange, &given);
    }
    if (exchange->meaning == TILLONCE_MEANS_WRAPPED) {
        wrapped = true;
        exchange->wrapped_status = profile->wrapped_status != NULL ? exchange->wrapped_status : 200;
        given.matches++;
        given.status = exchange->wrapped_status;
        given.purpose = TILLONCE_SEND;
        given.is_json = exchange->wrapped_to != 0;
        judge(exchange, &given);
    }
    // What is stored under the key will not change, so asking again would not help.
    bool is_result = tlo_is_result(exchange->meaning);
    if (!is_result && (wrapped || (exchange->replayed && status / 100 == 5))) {
        exchange->meaning = TILLONCE_MEANS_UNRECOGNISED;
    }
    if ((exchange->replayed || exchange->purpose != TILLONCE_SEND) &&
        (exchange->proof != TILLONCE_PROOF_NONE || wrapped)) {
        exchange->proof = TILLONCE_PROOF_KEY;
    }
    bool paid = exchange->meaning == TILLONCE_MEANS_COMPLETED ||
                exchange->meaning == TILLONCE_MEANS_AUTHORIZED;
    if (paid && exchange->kind != TILLONCE_VOID && exchange->has_approved &&
        exchange->approved < exchange->amount) {
        exchange->meaning = TILLONCE_MEANS_PARTIAL;
    }
    keep(exchange, ending, wrapped);
}
