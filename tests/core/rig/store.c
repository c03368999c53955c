#include "store.h"

#include <string.h>

test_store store;

static medium *backup;
static bool tearing;
static bool torn;

static tillonce_error program(void *context, uint32_t offset, const void *data, uint32_t size) {
    if (torn) {
        return TILLONCE_ERR_STORAGE;
    }
    if (!tearing) {
        return store.medium->storage.program(context, offset, data, size);
    }
    // The checkpoint that the unit starts with, and the first bytes of a record.
    uint8_t start[512] = {0};
    memcpy(start, data, 14);
    (void)store.medium->storage.program(context, offset, start, sizeof start);
    (void)store.medium->storage.sync(context);
    torn = true;
    return TILLONCE_ERR_STORAGE;
}

void store_use(const medium_shape *shape) {
    if (store.medium) {
        medium_free(store.medium);
    }
    store.medium = medium_new(shape, 1);
    store.port = store.medium->storage;
    store.port.program = program;
    tearing = false;
    torn = false;
}

void store_reset(void) {
    store_use(&medium_file_256k);
}

uint32_t store_writes(void) {
    return (uint32_t)(store.medium->counters.programs + store.medium->counters.erases);
}

void store_tear_next_write(void) {
    tearing = true;
}

void store_lose_power(void) {
    store.medium->unsynced_size = 0; // the worst luck: none of them has reached the disk
    medium_reboot(store.medium);
    tearing = false;
    torn = false;
}

bool store_has_failed(void) {
    return torn || store.medium->off || store.medium->reads_fail;
}

void store_back_up(void) {
    if (backup) {
        medium_free(backup);
    }
    backup = medium_new(&store.medium->shape, 2);
    medium_copy(backup, store.medium, 2);
}

void store_restore(void) {
    medium_copy(store.medium, backup, 3);
}

bool store_holds(const char *text) {
    size_t size = strlen(text);
    for (size_t at = 0; at + size <= store.medium->size; at++) {
        if (memcmp(store.medium->bytes + at, text, size) == 0) {
            return true;
        }
    }
    return false;
}
