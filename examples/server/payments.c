#include "payments.h"

#include "balance.h"
#include "books.h"

#include <string.h>
#include <strings.h>

bool payment_is_hold(const json_t *request) {
    return json_is_false(json_object_get(request, "capture"));
}

static const char *money_check(const json_t *request, bool needs_amount) {
    if ((needs_amount || json_object_get(request, "amount")) &&
        !field_is_between(request, "amount", 1, COUNT_MAX)) {
        return "amount must be a whole number of minor units, from 1 to 10^15.";
    }
    if (json_object_get(request, "currency") &&
        !(field_is_name(request, "currency", CURRENCY_LENGTH) &&
          strlen(field_text(request, "currency")) == CURRENCY_LENGTH)) {
        return "currency must be a three-letter code.";
    }
    return NULL;
}

const char *payment_check(const struct job *job) {
    const json_t *capture = json_object_get(job->request, "capture");
    if (capture && !json_is_boolean(capture)) {
        return "capture must be true or false.";
    }
    return money_check(job->request, true);
}

const char *follow_up_check(const struct job *job) {
    const char *in_body = field_text(job->request, "payment");
    if (!job->payment[0] && !field_is_name(job->request, "payment", PAYMENT_ID_MAX)) {
        return "payment must be the id of the payment to refund.";
    }
    if (job->payment[0] && in_body && strcmp(in_body, job->payment) != 0) {
        return "The path and the body name different payments.";
    }
    return money_check(job->request, false);
}

bool payment_apply(const struct effect *effect) {
    if (effect->decision.verdict != DECISION_APPROVED) {
        return true;
    }
    const struct job *job = effect->job;
    bool is_hold = payment_is_hold(job->request);
    int64_t asked = field_number(job->request, "amount");
    int64_t amount = effect->decision.amount ? effect->decision.amount : asked;
    effect_set_number(effect, "amount", amount);
    if (effect->decision.tip > 0) {
        effect_set_number(effect, "tip", effect->decision.tip);
    }
    if (amount < asked) {
        effect_set_text(effect, "status", "partially_approved");
        effect_set_number(effect, "approved_amount", amount);
    } else if (is_hold) {
        effect_set_text(effect, "status", "authorized");
    }
    if (!is_hold) {
        return effect_record(effect, amount);
    }
    const char *id = field_text(effect->result->body, "id");
    return effect_record(effect, 0) &&
           hold_save(effect->connection, job->claim.account, id, amount);
}

// A payment that named no currency has none to contradict.
static const char *payment_mismatch(const struct balance *balance, const char *currency) {
    if (!balance->payment[0]) {
        return "no such payment";
    }
    if (currency && balance->currency[0] && strcasecmp(currency, balance->currency) != 0) {
        return "the payment is in another currency";
    }
    return NULL;
}

static bool movement_record(const struct effect *effect, const struct balance *balance,
                            struct movement movement) {
    effect_set_number(effect, "amount", movement.amount);
    if (movement.amount == 0) {
        return true;
    }
    if (movement.tip > 0) {
        effect_set_number(effect, "tip", movement.tip);
    }
    if (movement.released > 0) {
        effect_set_number(effect, "released", movement.released);
    }
    return balance_save(effect->connection, effect->job->claim.account, balance) &&
           effect_record(effect, 0);
}

static bool follow_up_apply(const struct effect *effect,
                            struct movement (*move)(struct balance *balance, int64_t asked)) {
    const struct job *job = effect->job;
    const char *named = job->payment[0] ? job->payment : field_text(job->request, "payment");
    const char *currency = field_text(job->request, "currency");
    struct balance balance;
    if (!balance_lock(effect->connection, job->claim.account, named, &balance)) {
        return false;
    }
    effect_set_text(effect, "payment", balance.payment[0] ? balance.payment : named);
    if (!currency && balance.currency[0]) {
        effect_set_text(effect, "currency", balance.currency);
    }
    if (effect->decision.verdict != DECISION_APPROVED) {
        return true;
    }
    struct movement movement = {.refusal = payment_mismatch(&balance, currency)};
    if (!movement.refusal) {
        movement = move(&balance, field_number(job->request, "amount"));
    }
    if (movement.refusal) {
        effect_refuse(effect, 402, "failed", movement.refusal);
        return true;
    }
    return movement_record(effect, &balance, movement);
}

bool capture_apply(const struct effect *effect) {
    return follow_up_apply(effect, balance_capture);
}

bool void_apply(const struct effect *effect) {
    return follow_up_apply(effect, balance_void);
}

bool refund_apply(const struct effect *effect) {
    return follow_up_apply(effect, balance_refund);
}
