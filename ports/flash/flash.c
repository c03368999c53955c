#include "../../sdk/core/basics.h"

#include <tillonce/flash.h>

enum {
    SECTOR_MIN = 512,
    SECTOR_MAX = 128 * 1024,
    PARTITION_MAX = 1024 * 1024 * 1024,
    BLOCK_MIN = 2048,
    // One block is always spare, so many blocks waste less; but a request must fit in half of
    // one, and an idle call erases a whole one.
    BLOCKS_WANTED = 16,
    BLOCK_SMALL = 4096,
    BLOCK_LARGE = 16 * 1024,
    // A commit takes two units or more, and a block should hold many commits.
    UNITS_WANTED = 32,
    READ_BACK_BYTES = 64,
};

static uint32_t smaller(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static uint32_t larger(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// Stores in the field depend on this answer: it must never change for a given partition.
static uint32_t sectors_per_block(const tillonce_flash *flash) {
    uint32_t share = flash->sector_size * flash->sector_count / BLOCKS_WANTED;
    uint32_t least = larger(BLOCK_SMALL, flash->unit * UNITS_WANTED);
    uint32_t bytes = smaller(larger(share, least), BLOCK_LARGE);
    return larger(smaller(bytes / flash->sector_size, flash->sector_count / 2), 1);
}

// Worn or write-protected flash can report success and hold something else.
static bool reads_back(const tillonce_flash *flash, uint32_t offset, const uint8_t *expected,
                       uint32_t size) {
    uint8_t found[READ_BACK_BYTES];
    for (uint32_t done = 0; done < size; done += sizeof found) {
        uint32_t piece = smaller(size - done, sizeof found);
        if (flash->read(flash->context, offset + done, found, piece) != TILLONCE_OK) {
            return false;
        }
        for (uint32_t i = 0; i < piece; i++) {
            if (found[i] != (expected ? expected[done + i] : flash->blank)) {
                return false;
            }
        }
    }
    return true;
}

static tillonce_error flash_read(void *context, uint32_t offset, void *data, uint32_t size) {
    const tillonce_flash *flash = context;
    return flash->read(flash->context, offset, data, size);
}

// Going page by page also bounds what a power cut can touch, which recovery relies on.
static tillonce_error flash_program(void *context, uint32_t offset, const void *data,
                                    uint32_t size) {
    const tillonce_flash *flash = context;
    const uint8_t *bytes = data;
    while (size > 0) {
        uint32_t piece = smaller(size, TILLONCE_FLASH_PAGE - offset % TILLONCE_FLASH_PAGE);
        if (flash->program(flash->context, offset, bytes, piece) != TILLONCE_OK ||
            !reads_back(flash, offset, bytes, piece)) {
            return TILLONCE_ERR_STORAGE;
        }
        offset += piece;
        bytes += piece;
        size -= piece;
    }
    return TILLONCE_OK;
}

// The first sector goes first: it holds the header that makes the others count.
static tillonce_error flash_erase(void *context, uint32_t block) {
    const tillonce_flash *flash = context;
    uint32_t count = sectors_per_block(flash);
    for (uint32_t sector = block * count; sector < (block + 1) * count; sector++) {
        if (flash->erase(flash->context, sector) != TILLONCE_OK ||
            !reads_back(flash, sector * flash->sector_size, NULL, flash->sector_size)) {
            return TILLONCE_ERR_STORAGE;
        }
    }
    return TILLONCE_OK;
}

// A program is durable when it returns.
static tillonce_error flash_sync(void *context) {
    (void)context;
    return TILLONCE_OK;
}

static bool geometry_is_usable(const tillonce_flash *flash) {
    uint32_t unit = flash->unit;
    uint32_t sector = flash->sector_size;
    return unit >= 1 && unit <= TILLONCE_FLASH_PAGE && (unit & (unit - 1)) == 0 &&
           sector >= SECTOR_MIN && sector <= SECTOR_MAX && sector % unit == 0 &&
           flash->sector_count >= 2 && flash->sector_count <= PARTITION_MAX / sector &&
           (flash->blank == 0xFF || flash->blank == 0x00) &&
           sectors_per_block(flash) * sector >= BLOCK_MIN;
}

tillonce_error tillonce_flash_storage(const tillonce_flash *flash, tillonce_storage *storage) {
    if (!flash->read || !flash->program || !flash->erase || !TLO_RESERVED_IS_ZERO(flash)) {
        return TILLONCE_ERR_CONFIG;
    }
    if (!geometry_is_usable(flash)) {
        return TILLONCE_ERR_GEOMETRY;
    }
    uint32_t count = sectors_per_block(flash);
    *storage = (tillonce_storage){
        .context = (void *)flash,
        .read = flash_read,
        .program = flash_program,
        .erase = flash_erase,
        .sync = flash_sync,
        .block_size = count * flash->sector_size,
        .block_count = flash->sector_count / count,
        .unit = flash->unit,
        .blank = flash->blank,
    };
    return TILLONCE_OK;
}
