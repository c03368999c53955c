#include <tillonce/self_test.h>

#include <string.h>

// Each fill has its own pattern, so that bytes left from an earlier one cannot pass.
typedef enum fill {
    BLANK,
    FIRST_FILL,
    SECOND_FILL,
    LAST_FILL,
} fill;

enum {
    // Calls start at each of this many alignments in memory, and leave as many guard bytes.
    SLACK = 8,
    GUARD = 0xC3,
    SHORT_READ_MAX = 17,
};

typedef struct trial {
    const tillonce_storage *storage;
    uint8_t *scratch;
    uint32_t room; // the longest call
    uint32_t calls;
    tillonce_self_test_result result;
} trial;

static bool fail(trial *self, const char *fault, uint32_t offset) {
    self->result = (tillonce_self_test_result){.fault = fault, .offset = offset};
    return false;
}

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

// Depends on every bit of the offset, so that addresses that wrap around show.
static uint8_t pattern(const trial *self, fill which, uint32_t offset) {
    if (which == BLANK) {
        return self->storage->blank;
    }
    uint32_t mixed = (offset + (uint32_t)which * 0x632BE5ABU) * 0x9E3779B1U;
    return (uint8_t)(((mixed ^ (mixed >> 15)) * 0x85EBCA6BU) >> 24);
}

static bool read_matches(trial *self, uint32_t offset, uint32_t size, fill which,
                         const char *fault) {
    uint8_t *found = self->scratch + 1 + self->calls++ % SLACK;
    memset(found - 1, GUARD, size + 2);
    if (self->storage->read(self->storage->context, offset, found, size) != TILLONCE_OK) {
        return fail(self, "a read failed", offset);
    }
    if (found[-1] != GUARD || found[size] != GUARD) {
        return fail(self, "a read wrote outside its buffer", offset);
    }
    for (uint32_t i = 0; i < size; i++) {
        if (found[i] != pattern(self, which, offset + i)) {
            return fail(self, fault, offset + i);
        }
    }
    return true;
}

static bool holds(trial *self, uint32_t offset, uint32_t size, fill which, const char *fault) {
    uint32_t most = self->room / SLACK * SLACK;
    for (uint32_t done = 0; done < size; done += most) {
        if (!read_matches(self, offset + done, smaller(size - done, most), which, fault)) {
            return false;
        }
    }
    return true;
}

static bool blocks_hold(trial *self, uint32_t first, uint32_t end, fill which, const char *fault) {
    uint32_t size = self->storage->block_size;
    for (uint32_t block = first; block < end; block++) {
        if (!holds(self, block * size, size, which, fault)) {
            return false;
        }
    }
    return true;
}

static bool erase(trial *self, uint32_t block) {
    if (self->storage->erase(self->storage->context, block) != TILLONCE_OK) {
        return fail(self, "an erase failed, or did not leave the `blank` value",
                    block * self->storage->block_size);
    }
    return blocks_hold(self, block, block + 1, BLANK,
                       "an erased block does not read as the `blank` value");
}

static bool erase_all(trial *self) {
    for (uint32_t block = 0; block < self->storage->block_count; block++) {
        if (!erase(self, block)) {
            return false;
        }
    }
    return true;
}

static bool program(trial *self, uint32_t offset, uint32_t size, fill which) {
    uint8_t *data = self->scratch + self->calls++ % SLACK;
    for (uint32_t i = 0; i < size; i++) {
        data[i] = pattern(self, which, offset + i);
    }
    if (self->storage->program(self->storage->context, offset, data, size) != TILLONCE_OK) {
        return fail(self, "a program failed, or did not read back", offset);
    }
    return holds(self, offset, size, which, "programmed bytes do not read back");
}

static bool make_durable(trial *self, uint32_t offset) {
    return self->storage->sync(self->storage->context) == TILLONCE_OK ||
           fail(self, "a sync failed", offset);
}

// Single units alternate with long runs, which then start at ever different places in a page.
static bool fill_block(trial *self, uint32_t block, fill which) {
    uint32_t unit = self->storage->unit;
    uint32_t offset = block * self->storage->block_size;
    uint32_t end = offset + self->storage->block_size;
    for (uint32_t turn = 0; offset < end; turn++) {
        uint32_t units = turn % 3 < 2 ? 1 : self->room / unit;
        uint32_t size = smaller(units * unit, end - offset);
        // Reading first fills any cache that the driver forgets to invalidate.
        if (!holds(self, offset, size, BLANK, "a program changed bytes beyond its units") ||
            !program(self, offset, size, which)) {
            return false;
        }
        offset += size;
    }
    return make_durable(self, end - unit);
}

static bool fill_all(trial *self, fill which) {
    uint32_t count = self->storage->block_count;
    for (uint32_t block = 0; block < count; block++) {
        if (!blocks_hold(self, block, block + 1, BLANK, "two blocks share the same bytes") ||
            !fill_block(self, block, which)) {
            return false;
        }
    }
    return blocks_hold(self, 0, count, which, "a program changed earlier bytes");
}

static bool short_reads_work(trial *self, fill which) {
    for (uint32_t offset = 0; offset < SHORT_READ_MAX; offset++) {
        for (uint32_t size = 1; size <= SHORT_READ_MAX; size++) {
            if (!read_matches(self, offset, size, which, "an unaligned read gives other bytes")) {
                return false;
            }
        }
    }
    return true;
}

static bool rewriting_works(trial *self) {
    uint32_t unit = self->storage->unit;
    if (!self->storage->rewritable) {
        return true;
    }
    if (!program(self, 0, unit, SECOND_FILL)) {
        return fail(self, "the storage claims to be `rewritable` and is not", 0);
    }
    return program(self, 0, unit, FIRST_FILL) && make_durable(self, 0);
}

static bool erases_keep_to_their_block(trial *self) {
    static const char fault[] = "an erase changed another block";
    uint32_t count = self->storage->block_count;
    for (uint32_t block = 0; block < count; block++) {
        if (!erase(self, block) ||
            !blocks_hold(self, block + 1, smaller(block + 2, count), FIRST_FILL, fault) ||
            !blocks_hold(self, block > 0 ? block - 1 : 0, block, LAST_FILL, fault) ||
            !fill_block(self, block, LAST_FILL)) {
            return false;
        }
    }
    return blocks_hold(self, 0, count, LAST_FILL, fault);
}

static bool checksum_is_right(trial *self) {
    static const char digits[] = "123456789";
    uint32_t (*crc32)(uint32_t, const void *, size_t) = self->storage->crc32;
    for (size_t split = 0; crc32 && split < sizeof digits - 1; split++) {
        if (crc32(crc32(0, digits, split), digits + split, sizeof digits - 1 - split) !=
            0xCBF43926U) {
            return fail(self, "`crc32` does not agree with zlib's", 0);
        }
    }
    return true;
}

static bool begin(trial *self, const tillonce_storage *storage, void *scratch, size_t size) {
    *self = (trial){.storage = storage, .scratch = scratch};
    if (!storage->read || !storage->program || !storage->erase || !storage->sync) {
        return fail(self, "read, program, erase or sync is missing", 0);
    }
    uint32_t unit = storage->unit;
    uint32_t block = storage->block_size;
    if (unit == 0 || (unit & (unit - 1)) != 0 || block % unit != 0 || block < 2048 ||
        block > 8UL << 20 || storage->block_count < 2 ||
        storage->block_count > (1UL << 30) / block ||
        (storage->blank != 0xFF && storage->blank != 0x00)) {
        return fail(self, "a size or `blank` is outside the limits in ports.h", 0);
    }
    if (size < TILLONCE_SELF_TEST_SCRATCH(unit)) {
        return fail(self, "the scratch memory is less than TILLONCE_SELF_TEST_SCRATCH", 0);
    }
    size_t room = size - 2 * SLACK;
    self->room = room < block ? (uint32_t)room : block;
    return true;
}

tillonce_self_test_result tillonce_self_test_write(const tillonce_storage *storage, bool wipe,
                                                   void *scratch, size_t scratch_size) {
    trial self;
    if (begin(&self, storage, scratch, scratch_size) && checksum_is_right(&self) &&
        (wipe || blocks_hold(&self, 0, storage->block_count, BLANK,
                             "the storage is not blank, and `wipe` is false")) &&
        erase_all(&self) && fill_all(&self, FIRST_FILL) && short_reads_work(&self, FIRST_FILL) &&
        rewriting_works(&self)) {
        erases_keep_to_their_block(&self);
    }
    return self.result;
}

tillonce_self_test_result tillonce_self_test_verify(const tillonce_storage *storage, void *scratch,
                                                    size_t scratch_size) {
    trial self;
    if (begin(&self, storage, scratch, scratch_size) &&
        blocks_hold(&self, 0, storage->block_count, LAST_FILL,
                    "synced bytes were lost, or tillonce_self_test_write() has not run")) {
        erase_all(&self);
    }
    return self.result;
}

size_t tillonce_self_test_scratch(uint32_t unit) {
    return TILLONCE_SELF_TEST_SCRATCH(unit);
}
