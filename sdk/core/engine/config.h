// What a core may be opened with.
#ifndef TILLONCE_CONFIG_H
#define TILLONCE_CONFIG_H

#include "state.h"

// What a record buffer keeps for an intent's other fields, and for drafting queries.
#define TLO_RECORD_SPARE 512U

tillonce_error tlo_config_check(const tillonce_core_config *config, size_t memory_size);

#endif
