// A backend that reads the key from the JSON body, stores it after charging, keeps it an hour and
// answers "success".
#include "plain_rules.h"

static const tillonce_rule rules[] = {RESULT(ALL_KINDS, "success", COMPLETED), PLAIN_RULES};

const tillonce_profile tillonce_profile_key_in_body = {
    .name = "key-in-body",
    .content_type = "application/json",
    BEARER,
    .key_field = "idempotencyKey",
    .key_ttl_s = HOURS(1),
    .id_field = "id|paymentId|transactionId",
    PLAIN_MONEY,
    RULES(rules),
    .rewrite = tillonce_profile_rewrite,
};
