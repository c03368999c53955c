// Reads a profile from its JSON file.
#include "../../core/text/header.h"
#include "../profile_fault.h"
#include "money.h"
#include "values.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define SECONDS_MAX (10UL * 365 * 24 * 60 * 60)
#define KEY_DIGITS_MIN 8
#define MEMBERS_MAX 64

typedef struct loaded_profile {
    tillonce_profile profile;
    tillonce_rule rules[TILLONCE_RULES_MAX];
    tl_exponents exponents;
    json_t *document; // owns the texts
} loaded_profile;

static bool status_read(const tl_value *value, tillonce_rule *rule) {
    bool is_range = json_is_array(value->json);
    if (is_range ? json_array_size(value->json) != 2 : !json_is_number(value->json)) {
        return tl_value_fault(value, "must be an HTTP status, or a range such as [200, 299]");
    }
    tl_value first = is_range ? tl_value_element(value, 0) : *value;
    tl_value last = is_range ? tl_value_element(value, 1) : *value;
    uint32_t min = 0;
    uint32_t max = 0;
    bool sound = tl_value_number(&first, 200, 599, &min) && tl_value_number(&last, min, 599, &max);
    rule->status_min = (uint16_t)min;
    rule->status_max = (uint16_t)max;
    return sound;
}

static bool conditions_read(const tl_value *value, tillonce_rule *rule) {
    if (json_is_object(value->json)) {
        return tl_value_condition(value, rule->when);
    }
    if (!json_is_array(value->json) || json_array_size(value->json) > 2) {
        return tl_value_fault(value, "must be a list of at most two conditions");
    }
    for (size_t i = 0; i < json_array_size(value->json); i++) {
        tl_value condition = tl_value_element(value, i);
        if (!tl_value_condition(&condition, &rule->when[i])) {
            return false;
        }
    }
    return true;
}

static bool rule_read(const tl_value *value, tillonce_rule *rule) {
    static const char *const names[] = {"answers",  "kinds", "status", "when",
                                        "any_body", "means", "proof",  NULL};
    *rule = (tillonce_rule){.status_min = 200,
                            .status_max = 299,
                            .purposes = TILLONCE_BIT(TILLONCE_SEND) | TILLONCE_BIT(TILLONCE_POLL)};
    tl_value answers = tl_value_member(value, "answers");
    tl_value kinds = tl_value_member(value, "kinds");
    tl_value status = tl_value_member(value, "status");
    tl_value when = tl_value_member(value, "when");
    tl_value any_body = tl_value_member(value, "any_body");
    tl_value means = tl_value_member(value, "means");
    tl_value proof = tl_value_member(value, "proof");
    return tl_value_object(value, names) &&
           (!answers.json || tl_value_words(&answers, tl_purpose_words, &rule->purposes)) &&
           (rule->purposes || tl_value_fault(&answers, "must name at least one request")) &&
           (!kinds.json || tl_value_words(&kinds, tl_kind_words, &rule->kinds)) &&
           (!kinds.json || rule->kinds || tl_value_fault(&kinds, "must name at least one kind")) &&
           (!status.json || status_read(&status, rule)) &&
           (!when.json || conditions_read(&when, rule)) &&
           (!any_body.json || tl_value_switch(&any_body, &rule->any_body)) &&
           tl_value_word(&means, tl_meaning_words, &rule->meaning) &&
           (!proof.json || tl_value_word(&proof, tl_proof_words, &rule->proof));
}

// The file's rules go before those that it inherits, so they win.
static bool rules_read(const tl_value *value, loaded_profile *loaded) {
    tillonce_profile *profile = &loaded->profile;
    size_t count = json_array_size(value->json);
    size_t room = TILLONCE_RULES_MAX - profile->rule_count;
    if (!json_is_array(value->json) || count > room) {
        return tl_value_fault(value, "must be a list of at most %zu rules%s", room,
                              profile->rule_count ? ", beside those that it inherits" : "");
    }
    for (size_t i = 0; i < count; i++) {
        tl_value rule = tl_value_element(value, i);
        if (!rule_read(&rule, &loaded->rules[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < profile->rule_count; i++) {
        loaded->rules[count + i] = profile->rules[i];
    }
    profile->rules = loaded->rules;
    profile->rule_count += count;
    return true;
}

static bool route_read(const tl_value *value, tillonce_route *route) {
    static const char *const names[] = {"method", "path", "body", NULL};
    *route = (tillonce_route){0};
    if (json_is_null(value->json)) {
        return true;
    }
    tl_value method = tl_value_member(value, "method");
    tl_value path = tl_value_member(value, "path");
    tl_value body = tl_value_member(value, "body");
    uint8_t index = 0;
    if (!tl_value_object(value, names) || !tl_value_word(&method, tl_method_words, &index)) {
        return false;
    }
    route->method = (tillonce_method)index;
    return tl_value_template(&path, &route->path) &&
           (!body.json || tl_value_template(&body, &route->body));
}

static bool polls_read(const tl_value *value, const char **paths) {
    if (!tl_value_object(value, tl_kind_words)) {
        return false;
    }
    for (size_t i = 0; tl_kind_words[i]; i++) {
        tl_value path = tl_value_member(value, tl_kind_words[i]);
        if (json_is_null(path.json)) {
            paths[i] = NULL;
        } else if (path.json && !tl_value_template(&path, &paths[i])) {
            return false;
        }
    }
    return true;
}

// The inherited header of that name, or else a free place, or else NULL.
static tillonce_header *header_place(tillonce_header *headers, const char *name) {
    tillonce_header *place = NULL;
    for (size_t i = 0; i < TL_PROFILE_HEADERS; i++) {
        if (tlo_is_same_header(headers[i].name, name)) {
            return &headers[i];
        }
        place = place || headers[i].name ? place : &headers[i];
    }
    return place;
}

static bool headers_read(const tl_value *value, tillonce_header *headers) {
    if (!json_is_object(value->json)) {
        return tl_value_fault(value, "must be an object of names and values");
    }
    for (void *at = json_object_iter(value->json); at;
         at = json_object_iter_next(value->json, at)) {
        const char *name = json_object_iter_key(at);
        tl_value header = tl_value_member(value, name);
        tillonce_header *place = header_place(headers, name);
        if (!place) {
            return tl_value_fault(&header, "is one too many: a profile has at most %zu headers",
                                  TL_PROFILE_HEADERS);
        }
        if (!tl_value_text(&header, TL_MEMBER_TEXT, &place->value)) {
            return false;
        }
        place->name = place->value ? name : NULL;
    }
    return true;
}

static bool key_length_read(const tl_value *value, uint8_t *length) {
    uint32_t digits = 0;
    bool sound = tl_value_number(value, 0, TILLONCE_SHORT_KEY_MAX, &digits) &&
                 (digits == 0 || digits >= KEY_DIGITS_MIN);
    *length = (uint8_t)digits;
    return sound ||
           tl_value_fault(value, "must be 0 for the whole UUID, or %d to %d for its last digits",
                          KEY_DIGITS_MIN, TILLONCE_SHORT_KEY_MAX);
}

static bool unit_read(const tl_value *value, bool *major_units) {
    uint8_t index = 0;
    bool sound = tl_value_word(value, tl_unit_words, &index);
    *major_units = index != 0;
    return sound;
}

// One text for all kinds would not say which of them an action is.
static bool segments_read(const tl_value *value, const char **segments) {
    static const char *const names[] = {"capture", "void", "refund", NULL};
    return (json_is_null(value->json) || tl_value_object(value, names)) &&
           tl_by_kind_read(value, TL_MEMBER_SEGMENTS, segments);
}

static bool member_read(const tl_value *value, const tl_member *member, loaded_profile *loaded) {
    void *into = (char *)&loaded->profile + member->offset;
    switch (member->type) {
    case TL_MEMBER_SWITCH:
        return tl_value_switch(value, into);
    case TL_MEMBER_KINDS:
        return tl_value_words(value, tl_kind_words, into);
    case TL_MEMBER_KEY_LENGTH:
        return key_length_read(value, into);
    case TL_MEMBER_MILLISECONDS:
        return tl_value_number(value, 0, TILLONCE_DURATION_MAX_MS, into);
    case TL_MEMBER_SECONDS:
        return tl_value_number(value, 0, TILLONCE_DURATION_MAX_MS / 1000, into);
    case TL_MEMBER_RETENTION:
        *(uint32_t *)into = TILLONCE_UNSTATED;
        return json_is_null(value->json) || tl_value_number(value, 0, SECONDS_MAX, into);
    case TL_MEMBER_HEADERS:
        return headers_read(value, into);
    case TL_MEMBER_ROUTE:
        return route_read(value, into);
    case TL_MEMBER_POLLS:
        return polls_read(value, into);
    case TL_MEMBER_UNIT:
        return unit_read(value, into);
    case TL_MEMBER_EXPONENTS:
        return tl_exponents_read(value, &loaded->exponents, into);
    case TL_MEMBER_FIELDS_BY_KIND:
        return tl_by_kind_read(value, TL_MEMBER_FIELDS, into);
    case TL_MEMBER_SEGMENTS_BY_KIND:
        return segments_read(value, into);
    case TL_MEMBER_RULES:
        return rules_read(value, loaded);
    default:
        return tl_value_text(value, member->type, into);
    }
}

static bool base_read(const tl_value *value, tillonce_profile *profile) {
    const char *names[MEMBERS_MAX] = {0};
    for (size_t i = 0; tillonce_profile_at(i); i++) {
        names[i] = tillonce_profile_at(i)->name;
    }
    uint8_t index;
    if (!tl_value_word(value, names, &index)) {
        return false;
    }
    *profile = *tillonce_profile_at(index);
    return true;
}

static bool is_same(const char *one, const char *other) {
    return one && other ? strcmp(one, other) == 0 : one == other;
}

static bool places_key_alike(const tillonce_profile *one, const tillonce_profile *other) {
    return is_same(one->key_header, other->key_header) &&
           is_same(one->key_field, other->key_field) &&
           one->key_field_kinds == other->key_field_kinds && one->key_quoted == other->key_quoted &&
           one->key_length == other->key_length;
}

// A file is for settings that may be shared, and the token would compete with a fixed header.
static bool fixes_credential(const tillonce_profile *profile) {
    for (size_t i = 0; i < TL_PROFILE_HEADERS; i++) {
        if (tlo_is_same_header(profile->headers[i].name, profile->auth_header)) {
            return true;
        }
    }
    return false;
}

static bool whole_check(const tl_value *top, const tillonce_profile *profile) {
    if (!profile->name) {
        return tl_value_fault(top, "needs a name, or a built-in profile in extends");
    }
    if (tl_profile_check(profile, top->file) != TILLONCE_OK) {
        return false;
    }
    const tillonce_profile *namesake = tillonce_profile_find(profile->name);
    if (namesake && !places_key_alike(profile, namesake)) {
        return tl_value_fault(top,
                              "that changes how the key is sent needs a name other than %s, or it "
                              "would resend that profile's open intents as new requests",
                              profile->name);
    }
    return !fixes_credential(profile) ||
           tl_value_fault(top, "may use the header %s only once among auth_header and headers",
                          profile->auth_header);
}

static bool profile_read(const char *file, loaded_profile *loaded) {
    const char *names[MEMBERS_MAX] = {"extends", "comment"};
    for (size_t i = 0; tl_profile_members[i].name; i++) {
        names[i + 2] = tl_profile_members[i].name;
    }
    loaded->profile = (tillonce_profile){.content_type = "application/json",
                                         .auth_header = "Authorization",
                                         .auth_prefix = "Bearer ",
                                         .key_ttl_s = TILLONCE_UNSTATED};
    tl_value top = {.json = loaded->document, .file = file};
    tl_value base = tl_value_member(&top, "extends");
    if (!tl_value_object(&top, names) || (base.json && !base_read(&base, &loaded->profile))) {
        return false;
    }
    for (const tl_member *member = tl_profile_members; member->name; member++) {
        tl_value value = tl_value_member(&top, member->name);
        if (value.json && !member_read(&value, member, loaded)) {
            return false;
        }
    }
    // Whoever writes `atomic` has declared the server, as by choosing the profile of that name.
    if (tl_value_member(&top, "atomic").json &&
        !tl_value_member(&top, "rejections_are_final").json) {
        loaded->profile.rejections_are_final = loaded->profile.atomic;
    }
    loaded->profile.rewrite = tillonce_profile_rewrite;
    return whole_check(&top, &loaded->profile);
}

static json_t *document_parse(const char *file, const char *text, size_t size) {
    if (size > TILLONCE_PROFILE_FILE_MAX) {
        tl_error_set("%s: a profile is at most 64 KiB", file);
        return NULL;
    }
    size_t mark = strncmp(text, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *document =
        json_loadb(text + mark, size - mark, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &fault);
    if (!document) {
        tl_error_set("%s:%d:%d: %s; a profile is strict JSON in UTF-8", file, fault.line,
                     fault.column, fault.text);
    }
    return document;
}

static json_t *document_read(const char *file) {
    char *text = calloc(1, TILLONCE_PROFILE_FILE_MAX + 1);
    FILE *stream = text ? fopen(file, "rbe") : NULL;
    size_t size = stream ? fread(text, 1, TILLONCE_PROFILE_FILE_MAX + 1, stream) : 0;
    json_t *document = NULL;
    if (!stream || ferror(stream)) {
        tl_error_set("cannot read the profile %s: %s", file, strerror(errno));
    } else {
        document = document_parse(file, text, size);
    }
    if (stream) {
        fclose(stream);
    }
    free(text);
    return document;
}

tillonce_error tillonce_profile_load(const char *file, tillonce_profile **profile) {
    *profile = NULL;
    loaded_profile *loaded = calloc(1, sizeof *loaded);
    if (!loaded) {
        return TL_FAIL_MEMORY();
    }
    loaded->document = document_read(file);
    if (!loaded->document || !profile_read(file, loaded)) {
        tillonce_profile_free(&loaded->profile);
        return TILLONCE_ERR_BAD_PROFILE;
    }
    *profile = &loaded->profile;
    return TILLONCE_OK;
}

void tillonce_profile_free(tillonce_profile *profile) {
    loaded_profile *loaded = (loaded_profile *)profile;
    if (loaded) {
        json_decref(loaded->document);
        free(loaded);
    }
}
