#include "filter.h"

#include "../core/basics.h"
#include "../report/report.h"

#include <string.h>

tillonce_error tl_filter_check(const tillonce_filter *filter) {
    if (filter && !TLO_RESERVED_IS_ZERO(filter)) {
        return TL_FAIL_RESERVED("tillonce_filter");
    }
    return TILLONCE_OK;
}

bool tl_filter_passes(const tillonce_filter *filter, const tillonce_intent *intent) {
    const char *prefix = filter->ref_prefix;
    return (!filter->states || (filter->states & TILLONCE_BIT(intent->state))) &&
           (!filter->tag || strcmp(filter->tag, intent->tag) == 0) &&
           (!prefix || strncmp(intent->ref, prefix, strlen(prefix)) == 0);
}
