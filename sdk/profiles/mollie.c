// Mollie's v2 payments, captures and refunds.
#include "provider.h"

#define STATE(kinds, meaning, resources, words)                                                    \
    OBJECT(kinds, meaning, {"resource", resources}, {"status", words})

static const tillonce_rule rules[] = {
    STATE(OF(PAYMENT), COMPLETED, "payment", "paid"),
    STATE(OF(PAYMENT), AUTHORIZED, "payment", "authorized"),
    STATE(OF(CAPTURE), COMPLETED, "capture", "succeeded"),
    STATE(OF(VOID), COMPLETED, "payment", "canceled|expired"),
    STATE(OF(REFUND), COMPLETED, "refund", "refunded"),
    STATE(OF(PAYMENT) | OF(CAPTURE) | OF(REFUND), DECLINED, "payment|capture|refund",
          "failed|canceled|expired"),
    OBJECT(OF(PAYMENT), ACTION_REQUIRED, {"status", "open"}, {"_links.checkout.href", NULL}),
    STATE(OF(PAYMENT) | OF(CAPTURE) | OF(REFUND), PROCESSING, "payment|capture|refund",
          "open|pending|queued|processing"),
    // The release of a hold is accepted with no body, and shows later in the payment's status.
    STATE(OF(VOID), PROCESSING, "payment", "authorized"),
    ANY_BODY(TO(SEND), OF(VOID), 202, 202, PROCESSING),
    OBJECT(OF(ACTION), UNRECOGNISED, {"status", "failed"}),
    OBJECT(OF(ACTION), COMPLETED, {"resource", NULL}),
    ANY_BODY(TO(SEND), OF(ACTION), 202, 202, COMPLETED),

    // This amount has been refunded already. Any other 409 is for a request that holds the key.
    SEND_ERROR(409, 409, UNRECOGNISED,
               {"detail",
                "A duplicate refund has been detected|"
                "A duplicate refund has been detected."}),
    // A key that was used for another request gets a 400 too, but only ever on a second send,
    // which a rejection cannot settle.
    SEND_ERROR(400, 422, REJECTED, {"status", "400|404|422"}, {"title", NULL}),
};

const tillonce_profile tillonce_profile_mollie = {
    .name = "mollie",
    .content_type = "application/json",
    BEARER,
    .needs_secret = true,
    .key_header = "Idempotency-Key",
    .key_ttl_s = HOURS(1),
    .atomic = true,
    .replay_header = "Idempotent-Replayed",
    .poll_paths = {[TILLONCE_PAYMENT] = "/v2/payments/{id}",
                   [TILLONCE_CAPTURE] = "{path}/{id}",
                   [TILLONCE_VOID] = "{path:3}",
                   [TILLONCE_REFUND] = "{path}/{id}"},
    .id_field = "id",
    .major_units = true,
    .request_amount_field = "amount.value",
    .request_currency_field = "amount.currency",
    .amount_fields = FOR_ALL_BUT_VOIDS("amount.value"),
    .currency_field = "amount.currency",
    .payment_id_follows = "payments",
    .action_segments = SEGMENTS("captures", "release-authorization", "refunds"),
    .capture_keeps_hold = true,
    .known_segments = "payments",
    RULES(rules),
    .rewrite = tillonce_profile_rewrite,
};
