// The protocol of docs/protocol.md.
#include <tillonce/profile.h>

#define SEND TILLONCE_BIT(TILLONCE_SEND)
#define QUERY (TILLONCE_BIT(TILLONCE_LOOKUP) | TILLONCE_BIT(TILLONCE_CLOSE))

#define KIND(name) TILLONCE_BIT(TILLONCE_##name)
#define ALL_KINDS 0

#define DOCUMENT(purposes_, status, state, meaning_)                                               \
    {                                                                                              \
        .when = {{"key", "{key}"}, {"state", state}}, .status_min = (status),                      \
        .status_max = (status), .purposes = (purposes_), .meaning = TILLONCE_MEANS_##meaning_      \
    }
#define RESULT(kinds_, words, meaning_)                                                            \
    {                                                                                              \
        .when = {{"status", words}}, .status_min = 200, .status_max = 299, .purposes = SEND,       \
        .kinds = (kinds_), .meaning = TILLONCE_MEANS_##meaning_                                    \
    }
#define REFUSAL(from, to, meaning_, proof_)                                                        \
    {                                                                                              \
        .status_min = (from), .status_max = (to), .purposes = SEND,                                \
        .meaning = TILLONCE_MEANS_##meaning_, .proof = TILLONCE_PROOF_##proof_                     \
    }

static const tillonce_rule rules[] = {
    DOCUMENT(QUERY, 200, "completed", WRAPPED),
    DOCUMENT(QUERY, 200, "processing", RUNNING),
    DOCUMENT(QUERY, 200, "cancelled", CLOSED),
    DOCUMENT(QUERY, 404, "absent", ABSENT),
    DOCUMENT(SEND, 410, "cancelled", CLOSED),
    // A status document about another key does not show that the route is missing.
    {.when = {{"key", NULL}, {"state", NULL}},
     .status_min = 404,
     .status_max = 404,
     .purposes = QUERY,
     .meaning = TILLONCE_MEANS_NOTHING},

    RESULT(ALL_KINDS, "succeeded|completed", COMPLETED),
    RESULT(KIND(PAYMENT) | KIND(CAPTURE), "paid|captured|approved", COMPLETED),
    RESULT(KIND(PAYMENT), "authorized", AUTHORIZED),
    RESULT(KIND(VOID), "voided|reversed|cancelled|canceled", COMPLETED),
    RESULT(KIND(REFUND), "refunded|approved", COMPLETED),
    RESULT(KIND(RESERVATION), "reserved|held|confirmed", COMPLETED),
    RESULT(KIND(RESERVATION), "unavailable", DECLINED),
    RESULT(KIND(ACTION), "ok|done|sent|delivered", COMPLETED),
    RESULT(ALL_KINDS, "failed|declined|refused|cancelled|canceled", DECLINED),
    RESULT(ALL_KINDS, "pending|processing", PROCESSING),
    RESULT(ALL_KINDS, "requires_action", ACTION_REQUIRED),
    RESULT(ALL_KINDS, "partially_approved|partially_authorized", PARTIAL),
    {.status_min = 204,
     .status_max = 204,
     .purposes = SEND,
     .kinds = KIND(ACTION),
     .meaning = TILLONCE_MEANS_COMPLETED,
     .any_body = true},

    REFUSAL(402, 402, DECLINED, REQUEST),
    REFUSAL(400, 400, REJECTED, REQUEST),
    REFUSAL(404, 404, REJECTED, REQUEST),
    REFUSAL(422, 422, REJECTED, REQUEST),
    // The protocol gives these no meaning, but the same bytes would get the same answer.
    REFUSAL(405, 406, REJECTED, NONE),
    REFUSAL(410, 415, REJECTED, NONE),
};

const tillonce_profile tillonce_profile_generic = {
    .name = "generic",
    .content_type = "application/json",
    .auth_header = "Authorization",
    .auth_prefix = "Bearer ",
    .key_header = "Idempotency-Key",
    .key_ttl_s = TILLONCE_UNSTATED,
    .atomic_with_lookup = true,
    .replay_header = "Idempotent-Replayed",
    .lookup = {"/intents/{key}", NULL, TILLONCE_GET},
    .close = {"/intents/{key}/cancel", NULL, TILLONCE_POST},
    .id_field = "id",
    .approved_field = "approved_amount",
    .retention_field = "retention",
    .wrapped_status = "response.status",
    .wrapped_body = "response.body",
    .rules = rules,
    .rule_count = sizeof rules / sizeof rules[0],
};
