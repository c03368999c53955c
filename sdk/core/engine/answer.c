#include "answer.h"

#include "../text/text.h"
#include "caller.h"
#include "times.h"

// A count is read no further once it passes this, so that it cannot overflow.
#define COUNT_LIMIT (1U << 24U)

void tlo_answer_begin(tlo_answer *answer, const tlo_question *question, const char *provider_id) {
    memset(answer, 0, sizeof *answer);
    answer->question = *question;
    answer->retention_ms = TILLONCE_UNSTATED;
    tlo_text_copy(answer->provider_id, tlo_text_of(provider_id));
    tlo_json_init(&answer->json);
}

// The text as a condition's words have it. Only the key itself may pass for "{key}".
static const char *word_for(const tlo_answer *answer, const char *text) {
    if (tlo_one_of(answer->question.key, text)) {
        return "{key}";
    }
    return text[0] == '{' ? "" : text;
}

// A condition writes an '@' before a header's name.
static bool names_field(const tillonce_condition *condition, const char *field, bool is_header) {
    if (condition->field == NULL || (condition->field[0] == '@') != is_header) {
        return false;
    }
    return tlo_one_of(is_header ? condition->field + 1 : condition->field, field);
}

// `field` is a JSON path, or a header's name.
static void match_field(tlo_answer *answer, tlo_matches *matches, const char *field,
                        const char *text) {
    const tillonce_profile *profile = answer->question.profile;
    const char *word = word_for(answer, text);
    bool is_header = matches == &answer->in_headers;
    for (size_t rule = 0; rule < profile->rule_count; rule++) {
        for (size_t i = 0; i < TLO_RULE_CONDITIONS; i++) {
            const tillonce_condition *condition = &profile->rules[rule].when[i];
            if (!names_field(condition, field, is_header)) {
                continue;
            }
            if (condition->words == NULL || tlo_one_of(condition->words, word)) {
                matches->met[i] |= TILLONCE_BIT(rule);
            } else if (strpbrk(condition->field, "[|") == NULL) {
                // A field that comes twice, and differs, is evidence of neither value.
                matches->contradicted[i] |= TILLONCE_BIT(rule);
            }
        }
    }
}

// An id goes into URLs and bodies as it is, so only one that needs no escaping is taken.
static bool is_plain_id(const char *text) {
    if (text[0] == '\0' || text[0] == '.') {
        return false;
    }
    for (; *text != '\0'; text++) {
        uint8_t byte = (uint8_t)*text;
        if (!tlo_is_letter(byte) && !tlo_is_digit(byte) && strchr("-_.~:", byte) == NULL) {
            return false;
        }
    }
    return true;
}

static void take_provider_id(tlo_answer *answer, const char *text) {
    if (answer->question.purpose != TILLONCE_POLL) {
        tlo_text_copy(answer->provider_id, tlo_text_of(text));
    } else if (answer->provider_id[0] != '\0' && strcmp(answer->provider_id, text) != 0) {
        answer->other_id = true;
    }
}

static void take_sale_id(tlo_answer *answer, const char *text) {
    tlo_sale_id asked = answer->question.sale_id;
    tlo_sale_id given = tlo_sale_id_of(text);
    if (asked.present && given.present && asked.hash != given.hash) {
        answer->other_sale = true;
    }
}

static void take_money(tlo_answer *answer, const char *field, const char *text) {
    const tillonce_profile *profile = answer->question.profile;
    tillonce_kind kind = answer->question.kind;
    // A void's answer may show what is left approved, which is nothing.
    if (kind != TILLONCE_VOID) {
        tlo_figure_take(&answer->approved, profile->approved_field, field, text);
    }
    if (kind != TILLONCE_RESERVATION && kind != TILLONCE_ACTION) {
        tlo_figure_take(&answer->amount, profile->amount_fields[kind], field, text);
        tlo_figure_take(&answer->tip, profile->tip_field, field, text);
        tlo_currency_take(&answer->currency, profile->currency_field, field, text);
    }
}

// The text's leading digits; 0 if it has none.
static uint32_t read_count(const char *text) {
    uint32_t count = 0;
    for (; tlo_is_digit((uint8_t)*text) && count < COUNT_LIMIT; text++) {
        count = count * 10 + (uint32_t)(*text - '0');
    }
    return count;
}

static void read_document_field(tlo_answer *answer, const char *field, const char *text) {
    const tillonce_profile *profile = answer->question.profile;
    match_field(answer, &answer->in_body, field, text);
    if (tlo_one_of(profile->retention_field, field) && tlo_is_digit((uint8_t)text[0])) {
        answer->retention_ms = tlo_min(answer->retention_ms, tlo_milliseconds(read_count(text)));
    }
    if (tlo_one_of(profile->guard_field, field) && tlo_one_of("true", text)) {
        answer->guards_references = true;
    }
    if (tlo_one_of(profile->wrapped_status, field)) {
        answer->wrapped_status = read_count(text);
    }
}

static void read_result_field(tlo_answer *answer, const char *field, const char *text) {
    const tillonce_profile *profile = answer->question.profile;
    if (tlo_one_of(profile->id_field, field) && is_plain_id(text)) {
        take_provider_id(answer, text);
    }
    if (tlo_one_of(profile->earlier_id_field, field) && is_plain_id(text)) {
        tlo_text_copy(answer->earlier_id, tlo_text_of(text));
    }
    if (tlo_one_of(profile->sale_id_field, field)) {
        take_sale_id(answer, text);
    }
    take_money(answer, field, text);
}

// In the answer to a query, the result stands at the profile's `wrapped_body`.
static void visit_wrapped(tlo_answer *answer, const tlo_json *json, bool ended) {
    const char *wrapper = answer->question.profile->wrapped_body;
    const char *field = tlo_json_field(json);
    size_t size = strlen(wrapper);
    if (strncmp(field, wrapper, size) != 0) {
        return;
    }
    if (field[size] == '\0' && !ended) {
        answer->wrapped_from = json->offset;
    } else if (field[size] == '\0') {
        answer->wrapped_to = json->offset;
    } else if (field[size] == '.' && ended) {
        match_field(answer, &answer->in_wrapped, field + size + 1, json->token);
        read_result_field(answer, field + size + 1, json->token);
    }
}

static void visit_answer(void *context, const tlo_json *json, bool ended) {
    tlo_answer *answer = context;
    const tlo_question *question = &answer->question;
    if (json->type == TLO_JSON_NULL) {
        return; // it is as good as absent
    }
    if (ended) {
        read_document_field(answer, tlo_json_field(json), json->token);
    }
    if (question->profile->wrapped_body != NULL && tlo_asks_about_key(question->purpose)) {
        visit_wrapped(answer, json, ended);
    } else if (ended) {
        read_result_field(answer, tlo_json_field(json), json->token);
    }
}

void tlo_answer_header(tlo_answer *answer, const char *name, const char *value,
                       uint32_t (*parse_date)(const char *text)) {
    match_field(answer, &answer->in_headers, name, value);
    if (tlo_one_of(answer->question.profile->replay_header, name) && tlo_one_of("true", value)) {
        answer->replayed = true;
    }
    if (tlo_one_of(answer->question.profile->account_header, name) && value[0] != '\0') {
        answer->account = tlo_print_with(0, 0, value);
    }
    bool may_be_date = parse_date != NULL && !tlo_is_digit((uint8_t)value[0]);
    if (tlo_one_of("retry-after", name)) {
        answer->retry_seconds = tlo_max(answer->retry_seconds, read_count(value));
        if (may_be_date) {
            answer->retry_date = parse_date(value);
        }
    } else if (tlo_one_of("date", name) && may_be_date) {
        answer->date = parse_date(value);
    }
}

bool tlo_answer_body(tlo_answer *answer, const void *data, size_t size) {
    if (answer->too_long || size > TILLONCE_ANSWER_MAX - answer->json.offset) {
        answer->too_long = true;
        return false;
    }
    tlo_json_feed(&answer->json, data, size, visit_answer, answer);
    return true;
}

void tlo_answer_end(tlo_answer *answer) {
    answer->is_json = tlo_json_finish(&answer->json, visit_answer, answer);
}
