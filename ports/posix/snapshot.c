#include "snapshot.h"

#include "../../sdk/core/basics.h"

#include <stdlib.h>

// Zeros are dropped this many at a time.
#define STEP 64U

typedef struct unit {
    uint8_t *bytes;
    uint32_t size;
} unit;

struct tl_snapshot {
    unit *units;
    uint32_t count;
};

tl_snapshot *tl_snapshot_new(void) {
    return calloc(1, sizeof(tl_snapshot));
}

void tl_snapshot_free(tl_snapshot *snapshot) {
    if (!snapshot) {
        return;
    }
    for (uint32_t i = 0; i < snapshot->count; i++) {
        free(snapshot->units[i].bytes);
    }
    free(snapshot->units);
    free(snapshot);
}

// NULL if there is no memory.
static unit *unit_reach(tl_snapshot *snapshot, uint32_t index) {
    if (index >= snapshot->count) {
        uint32_t count = 2 * index + 1;
        unit *units = realloc(snapshot->units, count * sizeof *units);
        if (!units) {
            return NULL;
        }
        memset(units + snapshot->count, 0, (count - snapshot->count) * sizeof *units);
        *snapshot = (tl_snapshot){units, count};
    }
    return &snapshot->units[index];
}

static bool unit_put(unit *kept, const uint8_t *data, uint32_t size) {
    static const uint8_t zeros[STEP];
    while (size >= STEP && memcmp(data + size - STEP, zeros, STEP) == 0) {
        size -= STEP;
    }
    free(kept->bytes);
    *kept = (unit){size != 0 ? malloc(size) : NULL, 0};
    if (kept->bytes) {
        memcpy(kept->bytes, data, size);
        kept->size = size;
    }
    return kept->size == size;
}

bool tl_snapshot_put(tl_snapshot *snapshot, uint32_t offset, const uint8_t *data, uint32_t size) {
    for (uint32_t done = 0; done < size; done += TL_FILE_UNIT) {
        unit *kept = unit_reach(snapshot, (offset + done) / TL_FILE_UNIT);
        if (!kept || !unit_put(kept, data + done, tlo_min(size - done, TL_FILE_UNIT))) {
            return false;
        }
    }
    return true;
}

void tl_snapshot_get(const tl_snapshot *snapshot, uint32_t offset, uint8_t *data, uint32_t size) {
    for (uint32_t done = 0; done < size;) {
        uint32_t index = (offset + done) / TL_FILE_UNIT;
        uint32_t skipped = (offset + done) % TL_FILE_UNIT;
        uint32_t piece = tlo_min(size - done, TL_FILE_UNIT - skipped);
        unit kept = index < snapshot->count ? snapshot->units[index] : (unit){0};
        uint32_t held = tlo_min(piece, tlo_less(kept.size, skipped));
        if (held != 0) {
            memcpy(data + done, kept.bytes + skipped, held);
        }
        memset(data + done + held, 0, piece - held);
        done += piece;
    }
}
