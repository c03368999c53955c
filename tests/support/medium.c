#include "medium_kind.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const medium_shape medium_nor_256k = {"nor-256k", 4096, 64, 8, 0xFF, false, false};
const medium_shape medium_file_256k = {"file-256k", 32768, 8, 512, 0x00, false, true};

static _Noreturn void die(const char *why, uint32_t offset) {
    fprintf(stderr, "medium: %s (offset %u)\n", why, (unsigned)offset);
    abort();
}

void *medium_resize(void *memory, size_t size) {
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        die("out of memory", 0);
    }
    return resized;
}

static void *filled(size_t size, uint8_t value) {
    return memset(medium_resize(NULL, size), value, size);
}

static const medium_kind *kind_of(const medium *self) {
    return self->shape.file ? &medium_kind_file : &medium_kind_nor;
}

static tillonce_error refuse(const medium *self, const char *rule, uint32_t offset) {
    if (!self->misuse) {
        die(rule, offset);
    }
    self->misuse(self->context, rule, offset);
    return TILLONCE_ERR_STORAGE;
}

static bool is_inside(const medium *self, uint32_t offset, uint32_t size) {
    return offset <= self->size && size <= self->size - offset;
}

static const char *objection(const medium *self, const medium_change *change) {
    if (!is_inside(self, change->offset, change->size)) {
        return "a change past the end";
    }
    if (change->offset % self->shape.unit != 0 || change->size % self->shape.unit != 0) {
        return "a program of part of a unit";
    }
    return kind_of(self)->objection(self, change);
}

static void count(medium *self, const medium_change *change) {
    if (change->action == MEDIUM_PROGRAM) {
        self->counters.programs++;
        self->counters.programmed_bytes += change->size;
    } else if (change->action == MEDIUM_ERASE) {
        self->counters.erases++;
        self->sector_erases[change->offset / self->shape.sector_size]++;
    } else {
        self->counters.syncs++;
    }
}

static medium_fault fault_due(medium *self) {
    medium_fault fault = self->planned;
    if (fault == MEDIUM_SOUND || self->countdown-- > 0) {
        return MEDIUM_SOUND;
    }
    self->planned = MEDIUM_SOUND;
    return fault;
}

static tillonce_error make(medium *self, const medium_change *change) {
    if (self->off) {
        return TILLONCE_ERR_STORAGE;
    }
    const char *rule = objection(self, change);
    if (rule) {
        return refuse(self, rule, change->offset);
    }
    if (self->watch) {
        self->watch(self->context, change);
    }
    count(self, change);
    medium_fault fault = fault_due(self);
    if (fault == MEDIUM_SOUND) {
        kind_of(self)->apply(self, change);
        return TILLONCE_OK;
    }
    if (fault == MEDIUM_CUT) {
        medium_cut(self, change);
        return TILLONCE_ERR_STORAGE;
    }
    bool silent = fault == MEDIUM_SILENT && !self->shape.file;
    // Nothing could catch a change that reports success, reads back well and fades later.
    bool weak_bits = self->weak_bits;
    self->weak_bits = weak_bits && !silent;
    kind_of(self)->tear(self, change);
    self->weak_bits = weak_bits;
    return silent ? TILLONCE_OK : TILLONCE_ERR_STORAGE;
}

static tillonce_error medium_read(void *context, uint32_t offset, void *data, uint32_t size) {
    medium *self = context;
    if (self->off || self->reads_fail) {
        return TILLONCE_ERR_STORAGE;
    }
    if (!is_inside(self, offset, size)) {
        return refuse(self, "a read past the end", offset);
    }
    self->counters.reads++;
    self->counters.read_bytes += size;
    // Long runs spend much of their time here, and most reads have nothing to sense.
    bool may_falter = self->weak_count > 0 || self->shape.ecc;
    if (may_falter && !kind_of(self)->sense(self, offset, size)) {
        return TILLONCE_ERR_UNREADABLE;
    }
    memcpy(data, self->bytes + offset, size);
    return TILLONCE_OK;
}

static tillonce_error medium_program(void *context, uint32_t offset, const void *data,
                                     uint32_t size) {
    return make(context, &(medium_change){MEDIUM_PROGRAM, offset, size, data});
}

static tillonce_error medium_erase(void *context, uint32_t sector) {
    uint32_t size = ((medium *)context)->shape.sector_size;
    return make(context, &(medium_change){MEDIUM_ERASE, sector * size, size, NULL});
}

static tillonce_error medium_sync(void *context) {
    return make(context, &(medium_change){MEDIUM_SYNC, 0, 0, NULL});
}

static void attach(medium *self) {
    const medium_shape *shape = &self->shape;
    if (shape->file) {
        self->storage = (tillonce_storage){
            .context = self,
            .read = medium_read,
            .program = medium_program,
            .erase = medium_erase,
            .sync = medium_sync,
            .block_size = shape->sector_size,
            .block_count = shape->sector_count,
            .unit = shape->unit,
            .blank = shape->blank,
            .rewritable = true,
        };
        return;
    }
    self->driver = (tillonce_flash){
        .context = self,
        .read = medium_read,
        .program = medium_program,
        .erase = medium_erase,
        .sector_size = shape->sector_size,
        .sector_count = shape->sector_count,
        .unit = shape->unit,
        .blank = shape->blank,
    };
    if (tillonce_flash_storage(&self->driver, &self->storage) != TILLONCE_OK) {
        die("a shape that the flash port refuses", 0);
    }
}

medium *medium_new(const medium_shape *shape, uint64_t seed) {
    medium *self = filled(sizeof *self, 0);
    self->shape = *shape;
    self->size = shape->sector_size * shape->sector_count;
    self->bytes = filled(self->size, shape->blank);
    self->shadow = filled(self->size, shape->blank);
    self->units = filled(self->size / shape->unit, 0);
    self->sector_erases = filled(shape->sector_count * sizeof(uint32_t), 0);
    self->unsynced = filled(0, 0);
    self->weak_bits = true;
    self->chance = seed;
    attach(self);
    return self;
}

void medium_free(medium *self) {
    free(self->bytes);
    free(self->shadow);
    free(self->units);
    free(self->sector_erases);
    free(self->unsynced);
    free(self);
}

void medium_plan(medium *self, medium_fault fault, uint32_t changes) {
    self->planned = fault;
    self->countdown = changes;
}

void medium_cut(medium *self, const medium_change *change) {
    if (change) {
        kind_of(self)->tear(self, change);
    }
    kind_of(self)->lose_power(self);
    self->off = true;
}

void medium_reboot(medium *self) {
    if (!self->off) {
        medium_cut(self, NULL);
    }
    self->planned = MEDIUM_SOUND;
    self->off = false;
}

void medium_copy(medium *self, const medium *from, uint64_t seed) {
    memcpy(self->bytes, from->bytes, from->size);
    memcpy(self->shadow, from->shadow, from->size);
    memcpy(self->units, from->units, from->size / from->shape.unit);
    memcpy(self->weak, from->weak, sizeof self->weak);
    self->weak_count = from->weak_count;
    self->unsynced = medium_resize(self->unsynced, from->unsynced_size);
    memcpy(self->unsynced, from->unsynced, from->unsynced_size);
    self->unsynced_size = from->unsynced_size;
    self->weak_bits = from->weak_bits;
    self->off = from->off;
    self->planned = MEDIUM_SOUND;
    self->chance = seed;
}
