// What a core may be opened with.
#ifndef TILLONCE_ENGINE_CONFIG_H
#define TILLONCE_ENGINE_CONFIG_H

#include <tillonce/core.h>

tillonce_error tlo_config_check(const tillonce_core_config *config, size_t memory_size);

#endif
