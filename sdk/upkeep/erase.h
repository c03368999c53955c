// Overwrites the paths, bodies and answers of acknowledged intents where they lie in a file. A pass
// goes a block at a time, and the core may be used in between.
#ifndef TILLONCE_UPKEEP_ERASE_H
#define TILLONCE_UPKEEP_ERASE_H

#include <tillonce/core.h>

// Zeroed at first, but for `clean`.
typedef struct tlu_eraser {
    // For each place in the ring: the sequence number of a block that holds no secret at all.
    uint32_t *clean;
    uint32_t next_block;       // of the pass under way, or 0
    uint32_t finished_at_pass; // how many intents were acknowledged when the last pass began
} tlu_eraser;

// Whether a pass is under way, or has something to look for.
bool tlu_erase_is_due(const tlu_eraser *eraser, const tillonce_core *core);

static inline size_t tlu_erase_buffer_bytes(const tillonce_storage *storage) {
    return (size_t)storage->unit + storage->block_size;
}

// Takes the pass one block further. A failure is the core's too.
tillonce_error tlu_erase_step(tlu_eraser *eraser, tillonce_core *core, uint8_t *buffer);

#endif
