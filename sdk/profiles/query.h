// Drafts a query outside the core.
#ifndef TILLONCE_SDK_PROFILES_QUERY_H
#define TILLONCE_SDK_PROFILES_QUERY_H

#include <tillonce/profile.h>

// Drafts the route's request, with every placeholder but "{id}" filled, into an empty `draft`.
bool tlo_query_draft(const tillonce_profile *profile, const tillonce_route *route,
                     tillonce_draft *draft);

#endif
