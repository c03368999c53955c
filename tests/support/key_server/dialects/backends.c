// Merchants' own backends that word their results as the generic protocol does.
#include "provider.h"

#include <string.h>

static void compose(const order *wanted, order_text *text) {
    dialect_generic.compose(wanted, text);
}

static bool find_bare_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    return dialect_generic.find_key(request, key);
}

static void word_as_stored(const key_reply *said, answer *out) {
    key_reply stored = *said;
    stored.outcome = result_as_stored(said);
    dialect_generic.word(&stored, out);
}

const dialect dialect_atomic = {
    .profile = &tillonce_profile_atomic,
    .rejects_plainly = true,
    .kinds = TILLONCE_BIT(TILLONCE_ACTION + 1) - 1,
    .results = TILLONCE_BIT(RESULT_COUNT) - 1,
    .stores_declines = HABIT_SOMETIMES,
    .marks_replays = HABIT_SOMETIMES,
    .voids_charges = true,
    .takes_tips = true,
    .compose = compose,
    .find_key = find_bare_key,
    .word = word_as_stored,
};

static bool find_quoted_key(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    const char *value = request_header(request, "Idempotency-Key");
    return key_after(value, "\"", key) && value[0] == '"' &&
           strcmp(value + 1 + strlen(key), "\"") == 0;
}

static void word_ietf(const key_reply *said, answer *out) {
    if (said->type == REPLY_RUNNING) {
        answer_json(out, 409, "{'type':'about:blank','title':'The key is in use','status':409}");
        return;
    }
    if (said->type == REPLY_KEY_REUSED) {
        answer_json(out, 422, "{'type':'about:blank','title':'The key is already used'}");
        return;
    }
    word_as_stored(said, out);
}

const dialect dialect_ietf = {
    .profile = &tillonce_profile_ietf,
    .rejects_plainly = true,
    .kinds = TILLONCE_BIT(TILLONCE_ACTION + 1) - 1,
    .results = TILLONCE_BIT(RESULT_COUNT) - 1,
    .stores_declines = HABIT_SOMETIMES,
    .voids_charges = true,
    .takes_tips = true,
    .compose = compose,
    .find_key = find_quoted_key,
    .word = word_ietf,
};

static bool find_key_in_body(const tillonce_request *request, char key[TILLONCE_KEY_LENGTH + 1]) {
    return key_after(request->body, "\"idempotencyKey\":\"", key);
}

static void word_success(const key_reply *said, answer *out) {
    if (said->type == REPLY_RESULT && said->outcome == RESULT_DONE) {
        answer_json(out, 200, "{'status':'success','paymentId':'%s'", said->id);
        dialect_word_takings(said, out);
        answer_print(out, "}");
        return;
    }
    if (said->type == REPLY_KEY_REUSED) {
        answer_json(out, 400, "{'status':'error','message':'The key is already used'}");
        return;
    }
    dialect_generic.word(said, out);
}

const dialect dialect_key_in_body = {
    .profile = &tillonce_profile_key_in_body,
    .rejects_plainly = true,
    .kinds = TILLONCE_BIT(TILLONCE_ACTION + 1) - 1,
    .results = TILLONCE_BIT(RESULT_COUNT) - 1,
    .stores_declines = HABIT_SOMETIMES,
    .voids_charges = true,
    .takes_tips = true,
    .compose = compose,
    .find_key = find_key_in_body,
    .word = word_success,
};
