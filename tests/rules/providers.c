#include "providers.h"

#include <tillonce/providers.h>

// The generic profile without its close.
static tillonce_profile lookup_only;

static const struct provider providers[] = {
    {.name = "no-deduplication",
     .profile = &tillonce_profile_ietf,
     .wording = &protocol_wording,
     .keys = IGNORES_KEYS,
     .has_open_results = true},
    {.name = "late-keys",
     .profile = &tillonce_profile_ietf,
     .wording = &protocol_wording,
     .keys = STORES_KEYS_LATE,
     .has_open_results = true},
    {.name = "atomic",
     .profile = &tillonce_profile_stripe,
     .wording = &stripe_wording,
     .keys = CLAIMS_KEYS_FIRST,
     .has_open_results = true},
    {.name = "lookup-only",
     .profile = &lookup_only,
     .wording = &protocol_wording,
     .keys = CLAIMS_KEYS_FIRST,
     .has_lookup = true,
     .has_open_results = true},
    {.name = "lookup-and-close",
     .profile = &tillonce_profile_generic,
     .wording = &protocol_wording,
     .keys = CLAIMS_KEYS_FIRST,
     .closing = CLOSES_KEYS,
     .has_lookup = true,
     .has_open_results = true},
    {.name = "abort-only",
     .profile = &tillonce_profile_adyen_terminal,
     .wording = &terminal_wording,
     .keys = CLAIMS_KEYS_FIRST,
     .closing = ONLY_ABORTS,
     .has_lookup = true},
    // The profile offers routes that this server turns out to lack.
    {.name = "unproven",
     .profile = &tillonce_profile_generic,
     .wording = &protocol_wording,
     .keys = STORES_KEYS_LATE,
     .has_open_results = true},
};

const struct provider *provider_at(size_t index) {
    lookup_only = tillonce_profile_generic;
    lookup_only.close.path = NULL;
    return index < sizeof providers / sizeof providers[0] ? &providers[index] : NULL;
}

const struct provider *provider_named(const char *name) {
    for (size_t i = 0; provider_at(i) != NULL; i++) {
        if (strcmp(provider_at(i)->name, name) == 0) {
            return provider_at(i);
        }
    }
    return NULL;
}
