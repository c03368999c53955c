// An ordinary backend that claims each key atomically before it acts, and has no status route.
// Whoever chooses this profile vouches for that, and that it never rejects what it has acted on.
#include "plain_rules.h"

static const tillonce_rule rules[] = {PLAIN_RULES};

const tillonce_profile tillonce_profile_atomic = {
    .name = "atomic",
    .content_type = "application/json",
    BEARER,
    .key_header = "Idempotency-Key",
    .key_ttl_s = TILLONCE_UNSTATED,
    .atomic = true,
    .rejections_are_final = true,
    .replay_header = "Idempotent-Replayed",
    .id_field = "id",
    PLAIN_MONEY,
    PLAIN_IDENTITY,
    RULES(rules),
};
