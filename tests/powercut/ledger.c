#include "ledger.h"

#include "families.h"
#include "key_server/dialect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REF_PREFIX "T1/2027-01-02/"
#define REVERSAL_PREFIX "reversal/"
#define LEAST_PRICE 100

// No time passes for it, so it forgets nothing.
static const key_server server = {.type = SERVER_ATOMIC,
                                  .retention_ms = 24 * 60 * 60 * 1000,
                                  .states_retention = true,
                                  .stores_declines = true,
                                  .marks_replays = true};

static sale *sale_numbered(ledger *self, unsigned long number) {
    for (sale *place = self->sales; place < self->sales + LEDGER_SALES && number != 0; place++) {
        if (place->number == number) {
            return place;
        }
    }
    return NULL;
}

sale *ledger_relative(ledger *self, const sale *of) {
    return sale_numbered(self, of->relative);
}

sale *ledger_reversal(ledger *self, const sale *of) {
    sale *relative = ledger_relative(self, of);
    return relative && relative->kind == TILLONCE_VOID && relative->accepted ? relative : NULL;
}

static bool is_finished(const sale *self) {
    return !self || self->number == 0 || (self->acknowledged && !self->delayed);
}

sale *ledger_add(ledger *self, sale_fate fate, uint32_t body_size) {
    sale *oldest = NULL;
    for (sale *place = self->sales; place < self->sales + LEDGER_SALES; place++) {
        bool finished = is_finished(place) && is_finished(ledger_relative(self, place));
        if (finished && (!oldest || place->number < oldest->number)) {
            oldest = place;
        }
    }
    if (oldest) {
        *oldest = (sale){.number = ++self->last_number, .body_size = body_size, .fate = fate};
    }
    return oldest;
}

sale *ledger_find(ledger *self, const char *ref) {
    if (strncmp(ref, REVERSAL_PREFIX, strlen(REVERSAL_PREFIX)) == 0) {
        const sale *payment = ledger_find_key(self, ref + strlen(REVERSAL_PREFIX));
        return payment ? ledger_relative(self, payment) : NULL;
    }
    return sale_numbered(self, strtoul(ref + strlen(REF_PREFIX), NULL, 10));
}

sale *ledger_find_key(ledger *self, const char *text) {
    for (sale *place = self->sales; place < self->sales + LEDGER_SALES; place++) {
        if (place->key[0] && strncmp(text, place->key, TILLONCE_KEY_LENGTH) == 0) {
            return place;
        }
    }
    return NULL;
}

int64_t sale_amount(const sale *self) {
    switch (self->kind) {
    case TILLONCE_CAPTURE:
        return LEAST_PRICE + self->relative + SALE_TIP;
    case TILLONCE_REFUND:
        return SALE_REFUND;
    case TILLONCE_VOID:
        return 0;
    default:
        return LEAST_PRICE + self->number;
    }
}

void sale_ref(const sale *self, char ref[TILLONCE_REF_MAX + 1]) {
    snprintf(ref, TILLONCE_REF_MAX + 1, REF_PREFIX "%u", (unsigned)self->number);
}

void sale_body(const sale *self, char *body) {
    memset(body, 'a' + (int)(self->number % 26), self->body_size);
    int size = snprintf(body, SALE_BODY_MIN, "{\"basket\":\"%u", (unsigned)self->number);
    body[size] = '-';
    body[self->body_size - 2] = '"';
    body[self->body_size - 1] = '}';
}

const char *sale_depart(sale *self, tillonce_purpose purpose, const char *key) {
    if (self->served.key[0] && strncmp(self->served.key, key, TILLONCE_KEY_LENGTH) != 0) {
        return "double charge: one reference went out under two keys";
    }
    memcpy(self->served.key, key, TILLONCE_KEY_LENGTH);
    if (purpose != TILLONCE_SEND) {
        return NULL;
    }
    self->sent = true;
    if (self->cancelled) {
        return "sent after its cancel";
    }
    return tillonce_is_over(self->shown) ? "sent after its verdict" : NULL;
}

bool sale_is_charged(const sale *self) {
    return self->served.operation.effects > 0;
}

void sale_close(sale *self) {
    key_receive(&server, &self->served, &(key_request){.purpose = TILLONCE_CLOSE});
}

// Every third id is as long as the store allows.
static void word_answer(const sale *self, key_reply said, ledger_answer *heard) {
    static const char *const words[RESULT_COUNT] = {
        [RESULT_DONE] = "succeeded",
        [RESULT_DECLINED] = "declined",
        [RESULT_STRANGE] = "held_by_risk",
        [RESULT_PROCESSING] = "pending",
    };
    char money[64] = "";
    if (self->echoes_amount && self->kind != TILLONCE_VOID) {
        snprintf(money, sizeof money, ",\"amount\":%d,\"currency\":\"EUR\",\"tip\":%d",
                 (int)sale_amount(self), self->kind == TILLONCE_CAPTURE ? SALE_TIP : 0);
    }
    char result[192];
    int id_digits = self->number % 3 == 0 ? TILLONCE_PROVIDER_ID_MAX - (int)strlen("pay_") : 1;
    snprintf(result, sizeof result, "{\"id\":\"pay_%0*u\",\"status\":\"%s\"%s}", id_digits,
             (unsigned)self->number, words[said.outcome], money);
    said.wording.status = said.outcome == RESULT_DECLINED ? 402 : 201;
    said.wording.body = result;

    answer out = answer_in(heard->body, sizeof heard->body);
    dialect_generic.word(&said, &out);
    answer_print(&out, "%*s", (int)self->answer_padding, "");
    heard->status = out.status;
    heard->replayed = said.replayed;
}

const char *sale_serve(sale *self, tillonce_purpose purpose, ledger_answer *heard) {
    static const operation_result results[] = {
        [SALE_APPROVED] = RESULT_DONE,
        [SALE_DECLINED] = RESULT_DECLINED,
        [SALE_ODD] = RESULT_STRANGE,
        [SALE_SLOW] = RESULT_PROCESSING,
    };
    key_request asked = {.purpose = purpose};
    bool runs = key_receive(&server, &self->served, &asked).runs;
    if (runs) {
        key_finish(&server, &self->served, operation_ends_as(results[self->fate]));
    }
    word_answer(self, key_answer(&server, &self->served, &asked, runs), heard);
    if (runs && self->fate == SALE_SLOW) {
        operation_settle(&self->served.operation, operation_ends_as(RESULT_DONE));
    }
    return sale_is_charged(self) && self->shown == TILLONCE_FAILED && !self->shown_reversed
               ? "false verdict: charged after it was shown as failed"
               : NULL;
}

static const char *judge_identity(const sale *self, const tillonce_intent *intent) {
    if (self->served.key[0] && strcmp(self->served.key, intent->key) != 0) {
        return "double charge: a reference that has gone out has a new key";
    }
    if (self->accepted && (intent->id != self->id || strcmp(intent->key, self->key) != 0)) {
        return "lost intent: an accepted reference has a new id or key";
    }
    return intent->amount != sale_amount(self) ? "the amount changed" : NULL;
}

static const char *judge_state(const sale *self, const tillonce_intent *intent) {
    tillonce_state state = intent->state;
    if (state == TILLONCE_SUCCEEDED && !sale_is_charged(self)) {
        return "false verdict: succeeded without a charge";
    }
    if (state == TILLONCE_FAILED && sale_is_charged(self)) {
        return "false verdict: failed though charged";
    }
    bool resolved =
        self->shown == TILLONCE_REVIEW && self->resolve_tried && tillonce_is_over(state);
    if (tillonce_is_over(self->shown) && state != self->shown && !resolved) {
        return "lost verdict: one that was shown has changed";
    }
    return NULL;
}

static const char *judge_marks(const sale *self, const tillonce_intent *intent) {
    if (intent->state == TILLONCE_QUEUED && self->sent) {
        return "false verdict: queued though sent";
    }
    bool is_open = !tillonce_is_over(intent->state) && intent->reason != TILLONCE_REASON_REVERSING;
    if (!intent->acknowledged && ((self->cancelled && is_open && !intent->cancel_requested) ||
                                  (self->fulfilled && !intent->fulfilment_begun))) {
        return "a cancel or a fulfilment mark was forgotten";
    }
    if (intent->acknowledged ? !self->acknowledge_tried : self->acknowledged) {
        return "an acknowledgement was made up or forgotten";
    }
    return NULL;
}

static const char *judge_outcome(ledger *books, const sale *self, const tillonce_intent *intent) {
    const sale *reversal = ledger_reversal(books, self);
    if (reversal) {
        return judge_reversed_payment(self, reversal, intent);
    }
    if (self->kind == TILLONCE_VOID) {
        return judge_reversal(self, ledger_relative(books, self), intent);
    }
    return judge_state(self, intent);
}

const char *sale_show(ledger *books, sale *self, const tillonce_intent *intent) {
    const char *broken = judge_identity(self, intent);
    broken = broken ? broken : judge_outcome(books, self, intent);
    broken = broken ? broken : judge_marks(self, intent);
    broken = broken ? broken : judge_balance(self, ledger_relative(books, self), intent);
    if (broken) {
        return broken;
    }
    // What was shown of its payment holds no more.
    if (self->kind == TILLONCE_VOID && !self->accepted) {
        sale *payment = ledger_relative(books, self);
        payment->shown = payment->shown == TILLONCE_FAILED ? TILLONCE_FAILED : TILLONCE_QUEUED;
    }
    self->shown_reversed = intent->reason == TILLONCE_REASON_REVERSED;
    self->accepted = true;
    self->id = intent->id;
    memcpy(self->key, intent->key, sizeof self->key);
    self->shown = tillonce_is_over(intent->state) ? intent->state : TILLONCE_QUEUED;
    return NULL;
}
