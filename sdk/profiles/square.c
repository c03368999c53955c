// Square's payments, refunds and Terminal checkouts.
//
// Its cancel by key is not used: that succeeds when nothing matched, so it proves nothing, and it
// could void a payment whose approval is on its way to the till.
#include "provider.h"

#define STATUS "payment.status|refund.status|checkout.status"
// The tip is in the total, and not in `amount_money`.
#define CHARGED "payment.total_money.amount|payment.amount_money.amount"
// A Terminal's request wraps its fields.
#define REQUEST_FIELD(field) field "|checkout." field "|refund." field

static const tillonce_rule rules[] = {
    // A checkout shows what it asked for, and not how much of that was approved.
    OBJECT(OF(PAYMENT), UNRECOGNISED, {"checkout.status", "COMPLETED"},
           {"checkout.payment_options.accept_partial_authorization", "true"}),
    OBJECT(OF(PAYMENT), AUTHORIZED, {"checkout.status", "COMPLETED"},
           {"checkout.payment_options.autocomplete", "false"}),
    OBJECT(OF(PAYMENT) | OF(CAPTURE) | OF(REFUND), COMPLETED, {STATUS, "COMPLETED"}),
    OBJECT(OF(PAYMENT), AUTHORIZED, {"payment.status", "APPROVED"}),
    // A checkout that was cancelled may have taken a payment first.
    OBJECT(MONEY_KINDS, UNRECOGNISED, {"checkout.status", "CANCELED"},
           {"checkout.payment_ids[]", NULL}),
    OBJECT(OF(VOID), COMPLETED, {STATUS, "CANCELED"}),
    OBJECT(MONEY_KINDS, DECLINED, {STATUS, "FAILED|REJECTED|CANCELED"}),
    OBJECT(MONEY_KINDS, PROCESSING, {STATUS, "PENDING|IN_PROGRESS|CANCEL_REQUESTED"}),

    // Money may have moved.
    SEND_ERROR(400, 499, UNRECOGNISED,
               {"errors[].code", "IDEMPOTENCY_KEY_REUSED|CARD_TOKEN_USED|REFUND_ALREADY_PENDING"}),
    SEND_ERROR(400, 499, NOTHING, {"errors[].code", "CONFLICT|TEMPORARY_ERROR|REQUEST_TIMEOUT"}),
    // Only successes are promised to be replayed, so a decline speaks for one request.
    SEND_ERROR(400, 400, DECLINED, {"errors[].category", "PAYMENT_METHOD_ERROR|REFUND_ERROR"}),
    SEND_ERROR(402, 402, DECLINED, {"errors[].category", "PAYMENT_METHOD_ERROR|REFUND_ERROR"}),
    SEND_ERROR(400, 400, REJECTED, {"errors[].category", "INVALID_REQUEST_ERROR"}),
    SEND_ERROR(404, 404, REJECTED, {"errors[].category", "INVALID_REQUEST_ERROR"}),
};

const tillonce_profile tillonce_profile_square = {
    .name = "square",
    .content_type = "application/json",
    .headers = {{"Square-Version", "2026-09-16"}},
    BEARER,
    .needs_secret = true,
    .key_field = "idempotency_key",
    // Completing and cancelling take no key, and neither can happen twice to one payment.
    .key_field_kinds = OF(PAYMENT) | OF(REFUND) | OF(RESERVATION) | OF(ACTION),
    .key_ttl_s = TILLONCE_UNSTATED,
    .atomic = true,
    .timeout_s = 60,
    .poll_paths = {[TILLONCE_PAYMENT] = "{path}/{id}",
                   [TILLONCE_CAPTURE] = "/v2/payments/{id}",
                   [TILLONCE_VOID] = "/v2/terminals/checkouts/{id}",
                   [TILLONCE_REFUND] = "{path}/{id}"},
    .id_field = "payment.id|refund.id|checkout.id",
    .request_amount_field = REQUEST_FIELD("amount_money.amount"),
    .request_currency_field = REQUEST_FIELD("amount_money.currency"),
    // What was approved can differ from what is captured, as when a tip is added in between.
    .amount_fields = {[TILLONCE_PAYMENT] =
                          "payment.approved_money.amount|" CHARGED "|checkout.amount_money.amount",
                      [TILLONCE_CAPTURE] = CHARGED,
                      [TILLONCE_REFUND] = "refund.amount_money.amount"},
    .currency_field =
        "payment.amount_money.currency|refund.amount_money.currency|checkout.amount_money.currency",
    .tip_field = "payment.tip_money.amount",
    .request_sale_id_field = "reference_id|checkout.reference_id",
    .sale_id_field = "payment.reference_id|checkout.reference_id",
    .request_payment_id_field = "payment_id|refund.payment_id",
    .payment_id_follows = "payments|checkouts",
    .action_segments = SEGMENTS("complete", "cancel", "refunds"),
    .known_segments = "payments|refunds|checkouts",
    RULES(rules),
    .rewrite = tillonce_profile_rewrite,
};
