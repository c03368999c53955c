// NOR flash. A torn change leaves a stretch with one reading or, if its bits are weak, with two.
#include "chance.h"
#include "medium_kind.h"

#include <string.h>

// The condition of a unit.
enum {
    USED = 1, // programmed, or touched by a torn change, since its last whole erase
    UNREADABLE = 2,
    UNREADABLE_IN_SHADOW = 4,
};

// How far a torn change got.
typedef enum progress {
    NOWHERE_VISIBLE,
    ALL_THE_WAY,
    UP_TO_A_BYTE,
    ALL_BUT_ONE_BIT,
    ONE_BIT,
    SOME_BITS,
    // Only for an erase, since many chips program every cell first.
    ANY_BITS,
} progress;

static const char *nor_objection(const medium *self, const medium_change *change) {
    if (change->action != MEDIUM_PROGRAM) {
        return NULL;
    }
    if (change->offset % TILLONCE_FLASH_PAGE + change->size > TILLONCE_FLASH_PAGE) {
        return "a program across a page boundary";
    }
    uint32_t unit = self->shape.unit;
    for (uint32_t at = change->offset; at < change->offset + change->size; at += unit) {
        if (self->units[at / unit] & USED) {
            return "a unit programmed twice, or after an unfinished erase";
        }
    }
    return NULL;
}

static void swap_readings(medium *self, uint32_t offset, uint32_t size) {
    for (uint32_t at = offset; at < offset + size; at++) {
        uint8_t byte = self->bytes[at];
        self->bytes[at] = self->shadow[at];
        self->shadow[at] = byte;
    }
    uint32_t end = (offset + size) / self->shape.unit;
    for (uint32_t i = offset / self->shape.unit; self->shape.ecc && i < end; i++) {
        uint8_t was = self->units[i];
        self->units[i] = (uint8_t)((was & USED) | (was & UNREADABLE ? UNREADABLE_IN_SHADOW : 0) |
                                   (was & UNREADABLE_IN_SHADOW ? UNREADABLE : 0));
    }
}

static bool overlaps(const medium_weak *weak, uint32_t offset, uint32_t size) {
    return weak->offset < offset + size && offset < weak->offset + weak->size;
}

static bool nor_sense(medium *self, uint32_t offset, uint32_t size) {
    for (const medium_weak *weak = self->weak; weak < self->weak + self->weak_count; weak++) {
        if (weak->flickers && overlaps(weak, offset, size) && chance_one_in(&self->chance, 3)) {
            swap_readings(self, weak->offset, weak->size);
        }
    }
    uint32_t unit = self->shape.unit;
    for (uint32_t i = offset / unit; self->shape.ecc && i * unit < offset + size; i++) {
        if (self->units[i] & UNREADABLE) {
            return false;
        }
    }
    return true;
}

static void forget_weak(medium *self, const medium_change *change) {
    for (uint32_t i = self->weak_count; i-- > 0;) {
        if (overlaps(&self->weak[i], change->offset, change->size)) {
            self->weak[i] = self->weak[--self->weak_count];
        }
    }
}

static void nor_apply(medium *self, const medium_change *change) {
    uint32_t unit = self->shape.unit;
    memset(self->units + change->offset / unit, change->data ? USED : 0, change->size / unit);
    if (change->data) {
        memcpy(self->bytes + change->offset, change->data, change->size);
        return;
    }
    memset(self->bytes + change->offset, self->shape.blank, change->size);
    forget_weak(self, change);
}

// The bits of byte `i` that have reached their new value.
static uint8_t bits_done(medium *self, progress got, uint32_t i, uint32_t mark, uint8_t moving) {
    uint8_t one_bit = i == mark ? (uint8_t)(moving & -moving) : 0;
    switch (got) {
    case NOWHERE_VISIBLE:
        return 0;
    case ALL_THE_WAY:
        return moving;
    case UP_TO_A_BYTE:
        return i < mark ? moving : one_bit;
    case ALL_BUT_ONE_BIT:
        return moving ^ one_bit;
    case ONE_BIT:
        return one_bit;
    case SOME_BITS:
        return moving & (uint8_t)chance_next(&self->chance);
    default:
        return (uint8_t)chance_next(&self->chance);
    }
}

// Moves `bytes` part of the way through the change. Returns whether they then fall short of it.
static bool advance(medium *self, const medium_change *change) {
    progress got = (progress)chance_below(&self->chance, change->data ? ANY_BITS : ANY_BITS + 1);
    uint32_t mark = chance_below(&self->chance, change->size);
    bool checked = self->shape.ecc && !chance_one_in(&self->chance, 4);
    uint32_t unit = self->shape.unit;
    uint8_t *bytes = self->bytes + change->offset;
    bool unfinished = false;
    for (uint32_t start = 0; start < change->size; start += unit) {
        uint8_t moved = 0;
        uint8_t missing = 0;
        for (uint32_t i = start; i < start + unit; i++) {
            uint8_t moving = bytes[i] ^ (change->data ? change->data[i] : self->shape.blank);
            uint8_t done = bits_done(self, got, i, mark, moving);
            bytes[i] ^= done;
            moved |= done;
            missing |= moving ^ done;
        }
        // The check bits can be torn though the data bits are whole.
        if (checked && ((moved && missing) || (mark >= start && mark < start + unit && moved))) {
            self->units[(change->offset + start) / unit] |= UNREADABLE;
        }
        unfinished = unfinished || missing;
    }
    return unfinished;
}

static void nor_tear(medium *self, const medium_change *change) {
    if (change->size == 0) {
        return;
    }
    uint32_t unit = self->shape.unit;
    forget_weak(self, change);
    memcpy(self->shadow + change->offset, self->bytes + change->offset, change->size);
    for (uint32_t i = change->offset / unit; i < (change->offset + change->size) / unit; i++) {
        self->units[i] =
            USED | (self->units[i] & UNREADABLE ? UNREADABLE | UNREADABLE_IN_SHADOW : 0);
    }
    bool unfinished = advance(self, change);
    if (!self->hazards && !unfinished) {
        nor_apply(self, change);
        return;
    }
    if (!(self->hazards & MEDIUM_WEAK_BITS) || self->weak_count == MEDIUM_WEAK_MAX ||
        chance_one_in(&self->chance, 3)) {
        return;
    }
    swap_readings(self, change->offset, change->size);
    advance(self, change);
    bool flickers = (self->hazards & MEDIUM_FLICKER) && chance_one_in(&self->chance, 3);
    self->weak[self->weak_count++] = (medium_weak){change->offset, change->size, flickers};
}

static void nor_lose_power(medium *self) {
    for (const medium_weak *weak = self->weak; weak < self->weak + self->weak_count; weak++) {
        if (!chance_one_in(&self->chance, 3)) {
            swap_readings(self, weak->offset, weak->size);
        }
    }
}

void medium_spoil(medium *self, uint32_t offset) {
    self->units[offset / self->shape.unit] = USED | UNREADABLE | UNREADABLE_IN_SHADOW;
}

const medium_kind medium_kind_nor = {nor_objection, nor_sense, nor_apply, nor_tear, nor_lose_power};
