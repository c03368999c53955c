// A store's file in memory. Each commit is padded to a whole unit, so it keeps a unit only up to
// its last byte that is not zero.
#ifndef TILLONCE_POSIX_SNAPSHOT_H
#define TILLONCE_POSIX_SNAPSHOT_H

#include <stdbool.h>
#include <stdint.h>

#define TL_FILE_UNIT 4096U

typedef struct tl_snapshot tl_snapshot;

// All zeros, and without end. NULL if there is no memory.
tl_snapshot *tl_snapshot_new(void);
// NULL is allowed.
void tl_snapshot_free(tl_snapshot *snapshot);

// Replaces whole units, of which the last may be given in part. False if there is no memory.
bool tl_snapshot_put(tl_snapshot *snapshot, uint32_t offset, const uint8_t *data, uint32_t size);
void tl_snapshot_get(const tl_snapshot *snapshot, uint32_t offset, uint8_t *data, uint32_t size);

#endif
