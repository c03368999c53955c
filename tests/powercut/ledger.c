#include "ledger.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REF_PREFIX "T1/2027-01-02/"

sale *ledger_add(ledger *self, sale_fate fate, uint32_t body_size) {
    sale *oldest = NULL;
    for (sale *place = self->sales; place < self->sales + LEDGER_SALES; place++) {
        bool finished = place->number == 0 || (place->acknowledged && !place->delayed);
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
    unsigned long number = strtoul(ref + strlen(REF_PREFIX), NULL, 10);
    for (sale *place = self->sales; place < self->sales + LEDGER_SALES; place++) {
        if (place->number != 0 && place->number == number) {
            return place;
        }
    }
    return NULL;
}

sale *ledger_find_key(ledger *self, const char *text) {
    for (sale *place = self->sales; place < self->sales + LEDGER_SALES; place++) {
        if (place->key[0] && strncmp(text, place->key, TILLONCE_KEY_LENGTH) == 0) {
            return place;
        }
    }
    return NULL;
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
    if (self->served_key[0] && strncmp(self->served_key, key, TILLONCE_KEY_LENGTH) != 0) {
        return "double charge: one reference went out under two keys";
    }
    memcpy(self->served_key, key, TILLONCE_KEY_LENGTH);
    if (purpose != TILLONCE_SEND) {
        return NULL;
    }
    self->sent = true;
    if (self->cancelled) {
        return "sent after its cancel";
    }
    return tillonce_is_over(self->shown) ? "sent after its verdict" : NULL;
}

static const char *result_word(const sale *self, bool first) {
    switch (self->fate) {
    case SALE_DECLINED:
        return "declined";
    case SALE_ODD:
        return "held_by_risk";
    default:
        return self->fate == SALE_SLOW && first ? "pending" : "succeeded";
    }
}

const char *sale_serve(sale *self, tillonce_purpose purpose, ledger_answer *answer) {
    bool first = purpose == TILLONCE_SEND && !self->ran && !self->closed;
    self->ran = self->ran || first;
    self->charged = self->ran && self->fate != SALE_DECLINED;
    self->closed = self->closed || (purpose == TILLONCE_CLOSE && !self->ran);

    char result[128];
    int id_digits = self->number % 3 == 0 ? TILLONCE_PROVIDER_ID_MAX - (int)strlen("pay_") : 1;
    unsigned status = self->fate == SALE_DECLINED ? 402 : 201;
    snprintf(result, sizeof result, "{\"id\":\"pay_%0*u\",\"status\":\"%s\"}", id_digits,
             (unsigned)self->number, result_word(self, first));
    answer->replayed = purpose == TILLONCE_SEND && self->ran && !first;
    if (purpose == TILLONCE_SEND && self->ran) {
        answer->status = status;
        snprintf(answer->body, sizeof answer->body, "%s", result);
    } else if (self->ran) {
        answer->status = 200;
        snprintf(answer->body, sizeof answer->body,
                 "{\"key\":\"%s\",\"retention\":86400,\"state\":\"completed\","
                 "\"response\":{\"status\":%u,\"body\":%s}}",
                 self->served_key, status, result);
    } else {
        answer->status = !self->closed ? 404 : purpose == TILLONCE_SEND ? 410 : 200;
        snprintf(answer->body, sizeof answer->body,
                 "{\"key\":\"%s\",\"retention\":86400,\"state\":\"%s\"}", self->served_key,
                 self->closed ? "cancelled" : "absent");
    }
    size_t size = strlen(answer->body);
    memset(answer->body + size, ' ', self->answer_padding);
    answer->body[size + self->answer_padding] = '\0';
    return self->charged && self->shown == TILLONCE_FAILED
               ? "false verdict: charged after it was shown as failed"
               : NULL;
}

static const char *judge_identity(const sale *self, const tillonce_intent *intent) {
    if (self->served_key[0] && strcmp(self->served_key, intent->key) != 0) {
        return "double charge: a reference that has gone out has a new key";
    }
    if (self->accepted && (intent->id != self->id || strcmp(intent->key, self->key) != 0)) {
        return "lost intent: an accepted reference has a new id or key";
    }
    return intent->amount != self->number ? "the amount changed" : NULL;
}

static const char *judge_state(const sale *self, const tillonce_intent *intent) {
    tillonce_state state = intent->state;
    if (state == TILLONCE_SUCCEEDED && !self->charged) {
        return "false verdict: succeeded without a charge";
    }
    if (state == TILLONCE_FAILED && self->charged) {
        return "false verdict: failed though charged";
    }
    if (state == TILLONCE_QUEUED && self->sent) {
        return "false verdict: queued though sent";
    }
    bool resolved =
        self->shown == TILLONCE_REVIEW && self->resolve_tried && tillonce_is_over(state);
    if (tillonce_is_over(self->shown) && state != self->shown && !resolved) {
        return "lost verdict: one that was shown has changed";
    }
    if (!intent->acknowledged &&
        ((self->cancelled && !tillonce_is_over(state) && !intent->cancel_requested) ||
         (self->fulfilled && !intent->fulfilment_begun))) {
        return "a cancel or a fulfilment mark was forgotten";
    }
    if (intent->acknowledged ? !self->acknowledge_tried : self->acknowledged) {
        return "an acknowledgement was made up or forgotten";
    }
    return NULL;
}

const char *sale_show(sale *self, const tillonce_intent *intent) {
    const char *broken = judge_identity(self, intent);
    broken = broken ? broken : judge_state(self, intent);
    if (broken) {
        return broken;
    }
    self->accepted = true;
    self->id = intent->id;
    memcpy(self->key, intent->key, sizeof self->key);
    self->shown = tillonce_is_over(intent->state) ? intent->state : TILLONCE_QUEUED;
    return NULL;
}
