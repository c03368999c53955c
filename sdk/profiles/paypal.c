// PayPal's Orders v2 and Payments v2.
//
// An order is COMPLETED even when its capture was declined, so the captures tell about money.
#include "provider.h"

#define CAPTURES "purchase_units[].payments.captures[].status"
#define HOLDS "purchase_units[].payments.authorizations[].status"
// Of a capture or a refund by itself, or else of an order's captures, or else of its holds.
#define AMOUNT(field)                                                                              \
    "amount." field "|purchase_units[].payments.captures[].amount." field                          \
    "|purchase_units[].payments.authorizations[].amount." field
#define ORDER_KINDS (OF(PAYMENT) | OF(CAPTURE))
// A capture or a refund by itself. An order has no amount at the top.
#define TRANSACTION(kinds, meaning, words)                                                         \
    OBJECT(kinds, meaning, {"status", words}, {"amount.value", NULL})

static const tillonce_rule rules[] = {
    OBJECT(ORDER_KINDS, PROCESSING, {CAPTURES "|" HOLDS, "PENDING"}),
    OBJECT(ORDER_KINDS, UNRECOGNISED, {CAPTURES, "REFUNDED|PARTIALLY_REFUNDED"}),
    // Of several purchase units, only some were paid.
    OBJECT(ORDER_KINDS, PARTIAL, {CAPTURES "|" HOLDS, "COMPLETED|CREATED"},
           {CAPTURES "|" HOLDS, "DECLINED|FAILED|DENIED"}),
    OBJECT(ORDER_KINDS, COMPLETED, {CAPTURES, "COMPLETED"}),
    OBJECT(OF(PAYMENT), AUTHORIZED, {HOLDS, "CREATED"}),
    OBJECT(ORDER_KINDS, DECLINED, {CAPTURES "|" HOLDS, "DECLINED|FAILED|DENIED"}),

    TRANSACTION(OF(CAPTURE) | OF(REFUND), COMPLETED, "COMPLETED"),
    TRANSACTION(OF(CAPTURE) | OF(REFUND), PROCESSING, "PENDING"),
    TRANSACTION(OF(CAPTURE) | OF(REFUND), DECLINED, "DECLINED|FAILED|CANCELLED"),
    TRANSACTION(OF(ACTION), COMPLETED, "COMPLETED|PENDING"),
    OBJECT(OF(VOID), COMPLETED, {"status", "VOIDED"}),
    ANY_BODY(TO(SEND), OF(VOID) | OF(ACTION), 204, 204, COMPLETED),

    // An order that holds no money yet.
    OBJECT(OF(ACTION), COMPLETED, {"status", "CREATED|SAVED|APPROVED|PAYER_ACTION_REQUIRED"}),
    OBJECT(OF(PAYMENT), ACTION_REQUIRED,
           {"status", "CREATED|SAVED|APPROVED|PAYER_ACTION_REQUIRED"}),
    OBJECT(OF(PAYMENT), DECLINED, {"status", "VOIDED"}),

    // The capture of an order has the order's id, which is not found among captures. A replay
    // tells the latest status too.
    ANY_BODY(TO(POLL), OF(CAPTURE), 404, 404, NO_ROUTE),

    SEND_ERROR(422, 422, NOTHING, {"details[].issue", "ORDER_COMPLETION_IN_PROGRESS"}),
    SEND_ERROR(422, 422, DECLINED, {"details[].issue", "INSTRUMENT_DECLINED|TRANSACTION_REFUSED"}),
    ALREADY_RELEASED(
        422, {"details[].issue", "PREVIOUSLY_VOIDED|AUTHORIZATION_VOIDED|AUTHORIZATION_EXPIRED"}),
    SEND_ERROR(400, 422, REFERENCE_TAKEN, {"details[].issue", "DUPLICATE_INVOICE_ID"}),
    // Money may have moved.
    SEND_ERROR(
        400, 422, UNRECOGNISED,
        {"details[].issue",
         "ORDER_ALREADY_CAPTURED|ORDER_ALREADY_AUTHORIZED|ORDER_ALREADY_COMPLETED|"
         "ORDER_COMPLETED_OR_VOIDED|AUTHORIZATION_ALREADY_CAPTURED|CAPTURE_FULLY_REFUNDED|"
         "MAX_AUTHORIZATION_COUNT_EXCEEDED|MAX_CAPTURE_COUNT_EXCEEDED|DUPLICATE_REQUEST_ID"}),
    SEND_ERROR(400, 422, REJECTED,
               {"name", "INVALID_REQUEST|RESOURCE_NOT_FOUND|UNPROCESSABLE_ENTITY"}),
};

const tillonce_profile tillonce_profile_paypal = {
    .name = "paypal",
    .content_type = "application/json",
    .headers = {{"Prefer", "return=representation"}},
    BEARER,
    .needs_secret = true,
    .key_header = "PayPal-Request-Id",
    .key_ttl_s = HOURS(6),
    .atomic = true,
    .account_selectors = "PayPal-Auth-Assertion",
    .poll_paths = {[TILLONCE_PAYMENT] = "/v2/checkout/orders/{id}",
                   [TILLONCE_CAPTURE] = "/v2/payments/captures/{id}",
                   [TILLONCE_REFUND] = "/v2/payments/refunds/{id}"},
    .id_field = "id",
    .major_units = true,
    .request_amount_field = "amount.value|purchase_units[].amount.value",
    .request_currency_field = "amount.currency_code|purchase_units[].amount.currency_code",
    .amount_fields = FOR_ALL_BUT_VOIDS(AMOUNT("value")),
    .currency_field = AMOUNT("currency_code"),
    .request_sale_id_field = "purchase_units[].invoice_id",
    .sale_id_field = "purchase_units[].invoice_id",
    .payment_id_follows = "orders|authorizations|captures",
    .action_segments = SEGMENTS("capture", "void", "refund"),
    .capture_keeps_hold = true,
    .known_segments = "orders|authorizations|captures",
    RULES(rules),
};
