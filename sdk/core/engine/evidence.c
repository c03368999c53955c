// Matches an answer against the profile as it streams in, and says what it means.
#include <string.h>

#include "../text/text.h"
#include "clock.h"
#include "engine.h"

// Where a field stands. A condition's mark has this bit if a field there met it, and the same bit
// moved up by CONTRADICTED_SHIFT if the field had another value.
enum source {
    IN_HEADERS = 1,
    IN_BODY = 2,
    IN_WRAPPED = 4,
};
#define CONTRADICTED_SHIFT 3U

static unsigned mark_of(const tillonce_condition *condition, const char *field, const char *text,
                        unsigned source) {
    const char *wanted = condition->field;
    if (wanted == NULL) {
        return 0;
    }
    // A condition writes an '@' before a header's name.
    bool same_source = source == IN_HEADERS ? *wanted++ == '@' : *wanted != '@';
    if (!same_source || !tlo_one_of(wanted, field)) {
        return 0;
    }
    if (condition->words == NULL || tlo_one_of(condition->words, text)) {
        return source;
    }
    // A field that comes twice, and differs, is evidence of neither value.
    return strpbrk(condition->field, "[|") == NULL ? source << CONTRADICTED_SHIFT : 0;
}

// The text as a condition's words have it. Only the key itself may pass for "{key}".
static const char *word_for(const tillonce_exchange *exchange, const char *text) {
    if (tlo_one_of(exchange->key, text)) {
        return tlo_key_word;
    }
    return *text == '{' ? "" : text;
}

// `field` is a JSON path, or a header's name.
static void match(tillonce_exchange *exchange, const char *field, const char *text,
                  unsigned source) {
    const char *word = word_for(exchange, text);
    const tillonce_profile *profile = exchange->core->profile;
    const tillonce_rule *rule = profile->rules;
    for (size_t i = 0; i < profile->rule_count * 2; i++) {
        unsigned mark = mark_of(&rule->when[i % 2], field, word, source);
        exchange->marks[i] |= (uint8_t)mark;
        rule += i % 2; // after its second condition
    }
}

// An id goes into URLs and bodies as it is, so only one that needs no escaping is taken.
static bool is_plain_id(const char *text) {
    if (*text == '.') {
        return false;
    }
    do {
        unsigned byte = (uint8_t)*text;
        // '-', '.', the digits and ':' are neighbours, but for the '/' among them.
        bool in_run = byte >= '-' && byte <= ':' && byte != '/';
        if (!tlo_is_letter(byte) && !in_run && byte != '_' && byte != '~') {
            return false;
        }
    } while (*++text != '\0');
    return true;
}

static void take_id(tillonce_exchange *exchange, const char *text) {
    char *known = exchange->provider_id;
    if (exchange->purpose != TILLONCE_POLL) {
        memcpy(known, text, sizeof exchange->provider_id);
    } else if (*known != '\0' && strcmp(known, text) != 0) {
        exchange->other_id = true;
    }
}

// Takes a text that is all digits, up to INT64_MAX / 10 or so.
static void read_approved(tillonce_exchange *exchange, const char *text) {
    uint64_t amount = 0;
    do {
        if (!tlo_is_digit((uint8_t)*text) || amount >> 59U != 0) {
            return;
        }
        amount = amount * 10 + ((uint8_t)*text - (unsigned)'0');
    } while (*++text != '\0');
    exchange->has_approved = true;
    if ((int64_t)amount > exchange->approved) {
        exchange->approved = (int64_t)amount;
    }
}

// The text's leading digits, until they pass every duration in seconds; 0 if it has none.
TLO_APART static uint32_t read_count(const char *text) {
    uint32_t count = 0;
    for (; tlo_is_digit((uint8_t)*text) && count >> 24U == 0; text++) {
        count = count * 10 + ((uint8_t)*text - (unsigned)'0');
    }
    return count;
}

// `in_result` is the field's path within the result, or NULL if it lies outside.
static void read_value(tillonce_exchange *exchange, const char *field, const char *text,
                       const char *in_result) {
    const tillonce_profile *profile = exchange->core->profile;
    match(exchange, field, text, IN_BODY);
    if (tlo_one_of(profile->retention_field, field) && tlo_is_digit((uint8_t)*text)) {
        uint32_t stated = tlo_milliseconds(read_count(text));
        if (stated < exchange->retention_ms) {
            exchange->retention_ms = stated;
        }
    }
    if (tlo_one_of(profile->wrapped_status, field)) {
        exchange->http_status = read_count(text); // it stands only if the answer proves to wrap
    }
    if (in_result == NULL) {
        return;
    }
    if (in_result != field) {
        match(exchange, in_result, text, IN_WRAPPED);
    }
    if (tlo_one_of(profile->id_field, in_result) && is_plain_id(text)) {
        take_id(exchange, text);
    }
    if (tlo_one_of(profile->approved_field, in_result)) {
        read_approved(exchange, text);
    }
}

static bool asks_about_key(const tillonce_exchange *exchange) {
    return exchange->purpose == TILLONCE_LOOKUP || exchange->purpose == TILLONCE_CLOSE;
}

// The field's path within the result, or NULL. It notes where a wrapped result begins and ends.
static const char *locate(tillonce_exchange *exchange, bool ended, const char *field) {
    const char *wrapper = exchange->core->profile->wrapped_body;
    if (wrapper == NULL || !asks_about_key(exchange)) {
        return field;
    }
    while (*wrapper != '\0') {
        if (*wrapper++ != *field++) {
            return NULL;
        }
    }
    char next = *field++;
    if (next == '\0') {
        exchange->wrapped_span[ended] = exchange->json.offset;
    }
    return next == '.' ? field : NULL;
}

TLO_APART static void visit(tillonce_exchange *exchange, bool ended, const char *field,
                            const char *text) {
    const char *in_result = locate(exchange, ended, field);
    if (ended) {
        read_value(exchange, field, text, in_result);
    }
}

static void visit_json(void *exchange, const tlo_json *json, bool ended) {
    // null is as good as absent.
    if (json->type != TLO_JSON_NULL) {
        visit(exchange, ended, tlo_json_field(json), json->token);
    }
}

void tillonce_exchange_header(tillonce_exchange *exchange, const char *name, const char *value) {
    match(exchange, name, value, IN_HEADERS);
    if (tlo_one_of(exchange->core->profile->replay_header, name) && tlo_one_of("true", value)) {
        exchange->replayed = true;
    }
    uint32_t *date = &exchange->date;
    if (tlo_one_of("retry-after", name)) {
        uint32_t seconds = read_count(value);
        if (seconds > exchange->retry_seconds) {
            exchange->retry_seconds = seconds;
        }
        date = &exchange->retry_date;
    } else if (!tlo_one_of("date", name)) {
        return;
    }
    uint32_t (*parse_date)(const char *) = exchange->core->config->transport->parse_date;
    if (parse_date != NULL && !tlo_is_digit((uint8_t)*value)) {
        *date = parse_date(value);
    }
}

bool tillonce_exchange_body(tillonce_exchange *exchange, const void *data, size_t size) {
    if (exchange->too_long || size > TILLONCE_ANSWER_MAX - exchange->json.offset) {
        exchange->too_long = true;
        return false;
    }
    tlo_json_feed(&exchange->json, data, size, visit_json, exchange);
    return true;
}

static bool is_met(const tillonce_condition *condition, const uint8_t *mark, unsigned sources) {
    if (condition->field == NULL) {
        return true;
    }
    unsigned bits = *mark;
    return (bits & ~(bits >> CONTRADICTED_SHIFT) & sources) != 0;
}

static bool rule_applies(const tillonce_rule *rule, const tillonce_exchange *exchange,
                         uint32_t status, unsigned purpose_bit) {
    return status >= rule->status_min && status <= rule->status_max &&
           (rule->purposes & purpose_bit) != 0 &&
           (rule->kinds == 0 || (rule->kinds >> exchange->kind & 1) != 0);
}

static bool may_mean_failure(uint32_t status) {
    // A bit for each 4xx that asks the client to come again.
    const uint32_t transient = TILLONCE_BIT(408 - 400) | TILLONCE_BIT(409 - 400) |
                               TILLONCE_BIT(425 - 400) | TILLONCE_BIT(429 - 400);
    uint32_t detail = status - 400;
    return detail < 32 ? (transient >> detail & 1U) == 0 : detail < 100 || status / 100 == 2;
}

static bool is_failure(unsigned meaning) {
    unsigned failures = TILLONCE_BIT(TILLONCE_MEANS_DECLINED) |
                        TILLONCE_BIT(TILLONCE_MEANS_REJECTED) | TILLONCE_BIT(TILLONCE_MEANS_CLOSED);
    return (failures >> meaning & 1U) != 0;
}

// Takes the meaning of the first rule that fits, if one does. `sources` leaves out a body that is
// not well-formed: the fields of half a document are no evidence.
static void apply_rules(tillonce_exchange *exchange, uint32_t status, unsigned purpose_bit,
                        unsigned sources) {
    const tillonce_profile *profile = exchange->core->profile;
    bool is_json = sources > IN_HEADERS;
    const tillonce_rule *rule = profile->rules;
    const uint8_t *marks = exchange->marks;
    for (size_t left = profile->rule_count; left != 0; left--, rule++, marks += 2) {
        if (rule_applies(rule, exchange, status, purpose_bit) && (is_json || rule->any_body) &&
            is_met(&rule->when[0], &marks[0], sources) &&
            is_met(&rule->when[1], &marks[1], sources)) {
            exchange->by_status = !is_json;
            exchange->meaning = rule->meaning;
            exchange->proof = rule->proof;
            if (is_failure(rule->meaning) && !may_mean_failure(status)) {
                exchange->meaning = TILLONCE_MEANS_NOTHING;
            }
            return;
        }
    }
}

static unsigned default_meaning(const tillonce_exchange *exchange, uint32_t status, bool is_json) {
    if (status == 401 || status == 403) {
        return TILLONCE_MEANS_UNAUTHORIZED;
    }
    if (exchange->purpose != TILLONCE_SEND && (status == 404 || status == 405 || status == 501)) {
        return TILLONCE_MEANS_NO_ROUTE;
    }
    return !asks_about_key(exchange) && is_json && status / 100 == 2 ? TILLONCE_MEANS_UNRECOGNISED
                                                                     : TILLONCE_MEANS_NOTHING;
}

static void judge_answer(tillonce_exchange *exchange, uint32_t status) {
    bool is_json = tlo_json_finish(&exchange->json, visit_json, exchange);
    if (exchange->purpose == TILLONCE_PROBE) {
        exchange->meaning = TILLONCE_MEANS_NO_ROUTE;
    } else if (!exchange->too_long && !exchange->other_id) {
        exchange->meaning = (uint8_t)default_meaning(exchange, status, is_json);
        apply_rules(exchange, status, TILLONCE_BIT(exchange->purpose),
                    IN_HEADERS + (unsigned)is_json * IN_BODY);
    }
}

// What is stored under the key will not change, so asking again would not help.
TLO_APART static void take_as_final(tillonce_exchange *exchange) {
    if (!tlo_is_result(exchange->meaning)) {
        exchange->meaning = TILLONCE_MEANS_UNRECOGNISED;
    }
}

static void judge_wrapped(tillonce_exchange *exchange) {
    if (exchange->core->profile->wrapped_status == NULL) {
        exchange->http_status = 200;
    }
    apply_rules(exchange, exchange->http_status, TILLONCE_BIT(TILLONCE_SEND),
                exchange->wrapped_span[1] != 0 ? IN_WRAPPED : 0);
    take_as_final(exchange);
}

static void keep(tillonce_exchange *exchange, const tillonce_ending *ending, uint32_t from,
                 uint32_t to) {
    if (ending->kept_size < to) {
        to = (uint32_t)ending->kept_size;
        exchange->cut = true;
    }
    exchange->body = "";
    if (to > from) {
        exchange->body = (const char *)ending->kept + from;
        exchange->body_size = to - from;
    }
}

static void check_amount(tillonce_exchange *exchange) {
    bool paid = exchange->meaning == TILLONCE_MEANS_COMPLETED ||
                exchange->meaning == TILLONCE_MEANS_AUTHORIZED;
    if (paid && exchange->kind != TILLONCE_VOID && exchange->has_approved &&
        exchange->approved < exchange->amount) {
        exchange->meaning = TILLONCE_MEANS_PARTIAL;
    }
}

void tlo_evidence_judge(tillonce_exchange *exchange, const tillonce_ending *ending) {
    uint32_t status = ending->http_status;
    judge_answer(exchange, status);
    bool wrapped = exchange->meaning == TILLONCE_MEANS_WRAPPED;
    uint32_t from = 0;
    uint32_t to;
    if (wrapped) {
        judge_wrapped(exchange);
        from = exchange->wrapped_span[0];
        to = exchange->wrapped_span[1];
    } else {
        exchange->http_status = status;
        if (exchange->replayed && status / 100 == 5) {
            take_as_final(exchange);
        }
        to = exchange->json.offset;
    }
    // A replay, or the answer to a query, shows what is stored under the key.
    if ((wrapped || exchange->proof != TILLONCE_PROOF_NONE) &&
        (exchange->replayed || exchange->purpose != TILLONCE_SEND)) {
        exchange->proof = TILLONCE_PROOF_KEY;
    }
    keep(exchange, ending, from, to);
    check_amount(exchange);
}
