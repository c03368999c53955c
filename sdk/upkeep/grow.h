// Moves an open core to larger storage and a larger table. Requests under way carry on.
#ifndef TILLONCE_UPKEEP_GROW_H
#define TILLONCE_UPKEEP_GROW_H

#include <tillonce/core.h>

// The memory that the core then uses beside its own, aligned like that.
size_t tlu_grow_memory(const tillonce_limits *limits);

// Writes all that matters to blank storage, and syncs it. If this fails the core is as it was,
// unless its own storage is at fault. `limits` are no less than the core's, and as many exchanges.
tillonce_error tlu_grow_copy(tillonce_core *core, const tillonce_storage *larger,
                             const tillonce_limits *limits, void *memory);

// Follows the copy with no other call in between, once the next open would find the larger storage.
// By then the core's config holds that storage and the new limits.
void tlu_grow_switch(tillonce_core *core, void *memory);

#endif
