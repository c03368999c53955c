#include "filter.h"

#include "../core/basics.h"
#include "../report/report.h"

tillonce_error tl_filter_take(const tillonce_filter *given, tillonce_filter *filter) {
    *filter = given ? *given : (tillonce_filter){0};
    if (!TLO_RESERVED_IS_ZERO(filter)) {
        return TL_FAIL_RESERVED("tillonce_filter");
    }
    if (filter->until != 0 && filter->until <= filter->since) {
        return TL_FAIL(TILLONCE_ERR_CONFIG, "`until` must be later than `since`");
    }
    return TILLONCE_OK;
}
