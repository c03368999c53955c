// A file. Reads see the cache; `shadow` is the disk, which only a sync is sure to reach.
#include "chance.h"
#include "medium_kind.h"

#include <string.h>

static size_t entry_size(const medium *self) {
    return sizeof(uint32_t) + self->shape.unit;
}

static uint32_t entry_offset(const medium *self, size_t entry) {
    uint32_t offset = 0;
    memcpy(&offset, self->unsynced + entry, sizeof offset);
    return offset;
}

static const char *file_objection(const medium *self, const medium_change *change) {
    uint32_t block = self->shape.sector_size;
    return change->offset % block + change->size > block ? "a write across blocks" : NULL;
}

static bool file_sense(medium *self, uint32_t offset, uint32_t size) {
    (void)self;
    (void)offset;
    (void)size;
    return true;
}

// Puts the first `size` bytes of the change in the cache.
static void cache(medium *self, const medium_change *change, uint32_t size) {
    uint32_t unit = self->shape.unit;
    if (change->data) {
        memcpy(self->bytes + change->offset, change->data, size);
    } else {
        memset(self->bytes + change->offset, self->shape.blank, size);
    }
    self->unsynced =
        medium_resize(self->unsynced, self->unsynced_size + size / unit * entry_size(self));
    for (uint32_t at = change->offset; at < change->offset + size; at += unit) {
        memcpy(self->unsynced + self->unsynced_size, &at, sizeof at);
        memcpy(self->unsynced + self->unsynced_size + sizeof at, self->bytes + at, unit);
        self->unsynced_size += entry_size(self);
    }
}

// Writes the unsynced units within a range to the disk.
static void flush(medium *self, uint32_t start, uint32_t size) {
    size_t kept = 0;
    for (size_t entry = 0; entry < self->unsynced_size; entry += entry_size(self)) {
        uint32_t offset = entry_offset(self, entry);
        if (offset >= start && offset - start < size) {
            memcpy(self->shadow + offset, self->unsynced + entry + sizeof offset, self->shape.unit);
        } else {
            memmove(self->unsynced + kept, self->unsynced + entry, entry_size(self));
            kept += entry_size(self);
        }
    }
    self->unsynced_size = kept;
}

static void garble(medium *self, uint8_t *disk, const uint8_t *written) {
    uint32_t unit = self->shape.unit;
    uint32_t mark = chance_below(&self->chance, unit);
    switch (chance_below(&self->chance, 3)) {
    case 0:
        memcpy(disk, written, mark);
        break;
    case 1:
        memcpy(disk + mark, written + mark, unit - mark);
        break;
    default:
        for (uint32_t i = 0; i < unit; i++) {
            disk[i] = (uint8_t)chance_next(&self->chance);
        }
    }
}

// Each unsynced unit meets its own fate, so a later write may land where an earlier one did not.
static void scatter(medium *self) {
    // Out of 8, so that "all land" and "none lands" are both common.
    uint32_t landing = chance_below(&self->chance, 9);
    bool garbling = chance_one_in(&self->chance, 2);
    for (size_t entry = 0; entry < self->unsynced_size; entry += entry_size(self)) {
        uint8_t *disk = self->shadow + entry_offset(self, entry);
        const uint8_t *written = self->unsynced + entry + sizeof(uint32_t);
        if (chance_below(&self->chance, 8) < landing) {
            memcpy(disk, written, self->shape.unit);
        } else if (garbling && chance_one_in(&self->chance, 2)) {
            garble(self, disk, written);
        }
    }
    self->unsynced_size = 0;
}

static void file_apply(medium *self, const medium_change *change) {
    if (change->action == MEDIUM_SYNC) {
        flush(self, 0, self->size);
        return;
    }
    cache(self, change, change->size);
    if (change->action == MEDIUM_ERASE) {
        flush(self, change->offset, change->size);
    }
}

static void file_lose_power(medium *self) {
    scatter(self);
    memcpy(self->bytes, self->shadow, self->size);
}

static void file_tear(medium *self, const medium_change *change) {
    uint32_t unit = self->shape.unit;
    if (change->action != MEDIUM_SYNC) {
        bool whole = chance_one_in(&self->chance, 2);
        cache(self, change,
              whole ? change->size : chance_below(&self->chance, change->size / unit) * unit);
    } else {
        // No later sync makes up for it. The port drops the cache, so reads show what was lost.
        file_lose_power(self);
    }
}

const medium_kind medium_kind_file = {file_objection, file_sense, file_apply, file_tear,
                                      file_lose_power};
