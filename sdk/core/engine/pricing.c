#include "pricing.h"

#include "../text/text.h"
#include "currency.h"
#include "family.h"
#include "figures.h"

// The payment that an intent is, or belongs to; 0 if there is none.
static uint32_t payment_behind(const tlo_member *member) {
    return member->money_kind == TILLONCE_PAYMENT ? member->id : member->payment;
}

// Several intents may have one provider id, such as the attempts at one order. The latest counts.
static uint32_t payment_with_provider_id(tillonce_core *core, tlo_text provider_id) {
    uint32_t id = UINT32_MAX;
    while (provider_id.size != 0 &&
           (id = tlo_ledger_find_provider_id(&core->ledger, provider_id, id)) != 0) {
        tlo_member member;
        if (tlo_member_load(core, NULL, id, &member) && member.endpoint == core->ledger.endpoint &&
            member.own.state != TILLONCE_FAILED && payment_behind(&member) != 0) {
            return payment_behind(&member);
        }
    }
    return 0;
}

static uint32_t payment_in_path(tillonce_core *core, tlo_text path) {
    tlo_text rest = tlo_text_take_until(&path, '?');
    uint32_t payment = 0;
    bool id_is_next = false;
    while (rest.size != 0 && payment == 0) {
        tlo_text segment = tlo_text_take_until(&rest, '/');
        if (id_is_next) {
            payment = payment_with_provider_id(core, segment);
        }
        id_is_next = tlo_place_in(core->profile->payment_id_follows, segment) != 0;
    }
    return payment;
}

static uint32_t find_payment(tillonce_core *core, const tlo_submission *given, uint32_t parent,
                             const char *id_in_body) {
    tlo_member member;
    uint32_t payment = tlo_member_load(core, NULL, parent, &member) ? payment_behind(&member) : 0;
    if (payment == 0) {
        payment = payment_with_provider_id(core, tlo_text_of(id_in_body));
    }
    return payment != 0 ? payment : payment_in_path(core, given->path);
}

// Takes a currency from one more place. False if two places disagree.
static bool agree_on_currency(char currency[4], const char other[4]) {
    if (currency[0] == '\0') {
        memcpy(currency, other, 4);
    }
    return other[0] == '\0' || strcmp(currency, other) == 0;
}

static tillonce_error read_currency(tillonce_core *core, const tlo_currency_field *in_body,
                                    tlo_terms *terms) {
    if (in_body->unreadable) {
        return TILLONCE_ERR_BODY_CURRENCY;
    }
    if (!agree_on_currency(terms->currency, in_body->code)) {
        return TILLONCE_ERR_AMOUNT_DIFFERS;
    }
    tlo_member payment;
    if (tlo_member_load(core, NULL, terms->payment, &payment) &&
        !agree_on_currency(terms->currency, payment.currency)) {
        return TILLONCE_ERR_OTHER_CURRENCY;
    }
    return TILLONCE_OK;
}

static tillonce_error read_amount(const tillonce_profile *profile, const tlo_figure *in_body,
                                  tlo_terms *terms) {
    if (!in_body->present) {
        return TILLONCE_OK;
    }
    if (profile->major_units && terms->currency[0] == '\0') {
        return TILLONCE_ERR_BODY_CURRENCY;
    }
    int64_t amount;
    if (in_body->unreadable ||
        !tlo_to_minor_units(profile, in_body->value, terms->currency, &amount)) {
        return TILLONCE_ERR_BODY_AMOUNT;
    }
    // Servers differ on whether 0 means nothing or everything.
    if (amount == 0 &&
        (terms->money_kind == TILLONCE_CAPTURE || terms->money_kind == TILLONCE_REFUND)) {
        return TILLONCE_ERR_BODY_AMOUNT;
    }
    if (terms->amount != 0 && terms->amount != amount) {
        return TILLONCE_ERR_AMOUNT_DIFFERS;
    }
    terms->amount = amount;
    return TILLONCE_OK;
}

static tillonce_error read_price(tillonce_core *core, const tlo_submission *given,
                                 tlo_terms *terms) {
    tlo_body_figures figures;
    tlo_body_figures_read(&figures, core->profile, given->body);
    if (tlo_is_follow_up(terms->money_kind)) {
        terms->payment = find_payment(core, given, terms->parent, figures.payment_id);
    }
    tillonce_error error = read_currency(core, &figures.currency, terms);
    return error == TILLONCE_OK ? read_amount(core->profile, &figures.amount, terms) : error;
}

// A refund whose body the profile cannot read may be of any amount.
static bool is_for_all(const tillonce_profile *profile, const tlo_terms *terms) {
    return tlo_is_follow_up(terms->money_kind) && terms->amount == 0 &&
           (terms->money_kind != TILLONCE_REFUND || profile->request_amount_field != NULL ||
            tlo_is_reversal(terms));
}

static bool stays_within_balance(tillonce_core *core, const tlo_terms *terms) {
    // A reversal of all that is left waits to see what that is.
    if (!tlo_is_undo(terms->money_kind) || (terms->for_all && tlo_is_reversal(terms))) {
        return true;
    }
    tlo_family family;
    return !tlo_family_load(core, NULL, terms->payment, &family) ||
           tlo_family_allows(&family, terms->money_kind, terms->amount);
}

tillonce_error tlo_price(tillonce_core *core, const tlo_submission *given, tlo_terms *terms) {
    terms->amount = given->amount;
    memcpy(terms->currency, given->currency, sizeof terms->currency);
    if (terms->money_kind != TILLONCE_PAYMENT && !tlo_is_follow_up(terms->money_kind)) {
        return TILLONCE_OK;
    }
    tillonce_error error = read_price(core, given, terms);
    if (error != TILLONCE_OK) {
        return error;
    }
    terms->keeps_hold = terms->kind == TILLONCE_PAYMENT && core->profile->capture_keeps_hold;
    terms->for_all = is_for_all(core->profile, terms);
    return stays_within_balance(core, terms) ? TILLONCE_OK : TILLONCE_ERR_EXCEEDS_BALANCE;
}
