// Stripe's v1 API: PaymentIntents, charges and refunds.
#include "provider.h"

#define SALE_KINDS (OF(PAYMENT) | OF(CAPTURE))

static const tillonce_rule rules[] = {
    OBJECT(OF(PAYMENT), AUTHORIZED, {"status", "succeeded"}, {"captured", "false"}),
    OBJECT(OF(PAYMENT), AUTHORIZED, {"status", "requires_capture"}),
    OBJECT(OF(PAYMENT) | OF(CAPTURE) | OF(REFUND), COMPLETED, {"status", "succeeded"}),
    OBJECT(OF(VOID), COMPLETED, {"object", "payment_intent"}, {"status", "canceled"}),
    // An uncaptured charge is released by refunding it.
    OBJECT(OF(VOID), COMPLETED, {"object", "refund"}, {"status", "succeeded"}),
    OBJECT(MONEY_KINDS, DECLINED, {"status", "failed|canceled"}),
    OBJECT(MONEY_KINDS, PROCESSING, {"status", "processing|pending"}),
    // Even after a failed attempt, whoever holds the client secret can still pay the intent.
    OBJECT(OF(PAYMENT) | OF(REFUND), ACTION_REQUIRED,
           {"status", "requires_action|requires_confirmation|requires_payment_method"}),
    OBJECT(OF(ACTION), UNRECOGNISED, {"status|action.status", "failed"}),
    OBJECT(OF(ACTION), COMPLETED, {"object", NULL}),

    SEND_ERROR(400, 599, NOTHING, {"@Stripe-Should-Retry", "true"}),
    // A stored 500 never changes, though Stripe may yet complete the charge.
    SEND_ERROR(500, 599, UNRECOGNISED, {"@Stripe-Should-Retry", "false"}),
    // Something else has run under this key.
    SEND_ERROR(400, 400, UNRECOGNISED, {"error.type", "idempotency_error"}),
    SEND_ERROR(400, 400, NOTHING, {"error.code", "rate_limit"}),
    // Refused because the customer has paid already, so another payment would be a second one.
    ANSWER(TO(SEND), SALE_KINDS, 400, 400, UNRECOGNISED, REQUEST,
           {"error.payment_intent.status", "succeeded|processing"}),
    ANSWER(TO(SEND), OF(PAYMENT), 400, 400, UNRECOGNISED, REQUEST,
           {"error.payment_intent.status", "requires_capture"}),
    ANSWER(TO(SEND), SALE_KINDS, 400, 400, UNRECOGNISED, REQUEST,
           {"error.code", "charge_already_captured"}),
    ALREADY_RELEASED(400, {"error.payment_intent.status", "canceled"}),
    ALREADY_RELEASED(400, {"error.code", "charge_already_refunded"}),
    // The money has gone back already, or a reader may have taken the card or may yet take it.
    SEND_ERROR(
        400, 400, UNRECOGNISED,
        {"error.code", "charge_already_refunded|intent_invalid_state|terminal_reader_timeout"}),
    ANSWER(TO(SEND), ALL_KINDS, 402, 402, DECLINED, KEY, {"error.type", "card_error"}),
    SEND_ERROR(400, 400, REJECTED, {"error.type", "invalid_request_error"}),
    SEND_ERROR(402, 402, REJECTED, {"error.type", "invalid_request_error"}),
    SEND_ERROR(404, 404, REJECTED, {"error.type", "invalid_request_error"}),
};

const tillonce_profile tillonce_profile_stripe = {
    .name = "stripe",
    .content_type = "application/x-www-form-urlencoded",
    .headers = {{"Stripe-Version", "2026-12-16.endive"}},
    BEARER,
    .needs_secret = true,
    .key_header = "Idempotency-Key",
    .key_ttl_s = HOURS(24),
    .atomic = true,
    .account_selectors = "Stripe-Account|Stripe-Context",
    .replay_header = "Idempotent-Replayed",
    .timeout_s = 80,
    .poll_paths = {[TILLONCE_PAYMENT] = "{path:2}/{id}",
                   [TILLONCE_CAPTURE] = "{path:2}/{id}",
                   [TILLONCE_VOID] = "{path:2}/{id}",
                   [TILLONCE_REFUND] = "/v1/refunds/{id}"},
    .id_field = "id",
    .approved_field = "amount_capturable|amount_received",
    .currency_exponents = "ISK=2|MGA=0|UGX=2",
    .request_amount_field = "amount|amount_to_capture",
    .request_currency_field = "currency",
    // These are for charges and refunds. A PaymentIntent has the approved field.
    .amount_fields = FOR_ALL_BUT_VOIDS("amount_captured|amount"),
    .currency_field = "currency",
    .tip_field = "amount_details.tip.amount",
    .request_payment_id_field = "payment_intent|charge",
    .payment_id_follows = "payment_intents|charges",
    .action_segments = SEGMENTS("capture", "cancel", "refunds|refund|refund_payment"),
    .known_segments = "payment_intents|charges|refunds",
    RULES(rules),
    .rewrite = tillonce_profile_rewrite,
};
