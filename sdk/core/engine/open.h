#ifndef TILLONCE_ENGINE_OPEN_H
#define TILLONCE_ENGINE_OPEN_H

#include "state.h"

// tillonce_core_open(), with an archive or NULL. The open itself asks nothing of it.
tillonce_error tlo_core_open(const tillonce_core_config *config, tlo_archive *archive, void *memory,
                             size_t memory_size, const tillonce_time *now, tillonce_core **core);

#endif
