#include "filter.h"

#include <string.h>

bool tl_filter_passes(const tillonce_filter *filter, const tillonce_intent *intent) {
    const char *prefix = filter->ref_prefix;
    return (!filter->states || (filter->states & TILLONCE_BIT(intent->state))) &&
           (!filter->tag || strcmp(filter->tag, intent->tag) == 0) &&
           (!prefix || strncmp(intent->ref, prefix, strlen(prefix)) == 0);
}
