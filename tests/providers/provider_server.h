// Takes the place of the rig's server.c: the key server as one provider, for one operation.
#ifndef PROVIDERS_PROVIDER_SERVER_H
#define PROVIDERS_PROVIDER_SERVER_H

#include "rig.h"

// What becomes of the key when the server fails after the charge.
typedef enum after_error {
    KEEPS_RESULT,
    KEEPS_ERROR,
    FORGETS_KEY,
} after_error;

// A provider as its documents describe it, written down apart from its profile. Where they are
// silent it has the worst habit.
typedef struct provider {
    const struct dialect *dialect;
    const char *poll_path; // before the id; NULL if there is no poll
    uint32_t retention_s;
    after_error error_habit;
    bool claims_keys;
    bool stores_declines;
    bool has_lookup;
} provider;

extern const provider providers[];
extern const size_t provider_count;

typedef enum payment_course {
    COURSE_PAID,
    COURSE_DECLINED,
    COURSE_OPEN,
    COURSE_PAID_THEN_ERROR,
} payment_course;

typedef struct provider_server {
    provider habits;
    payment_course course;
    uint32_t work_ms;
    bool variant;        // the dialect's second wording
    bool alters_retries; // something on the way changes them
    uint32_t lagging_lookups;

    uint32_t charges;
    uint32_t conflicts;  // sends that found the key held
    uint32_t mismatches; // sends that were told of a changed body
} provider_server;

extern provider_server bank;

// An ordinary payment in the dialect. Valid until the next call.
tillonce_operation provider_sale(int64_t amount);
// The open payment is paid.
void provider_settle(void);
const tillonce_profile *provider_profile(const provider *which);

#endif
