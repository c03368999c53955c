#include "rewrite.h"

#include "../core/journal/checksum.h"
#include "../core/journal/record.h"

// The note in the spare's first unit. The new bytes follow that unit.
#define MAGIC "rewrite"
enum {
    NOTE_AT = sizeof MAGIC,
    NOTE_SIZE = NOTE_AT + 4,
    NOTE_CHECK = NOTE_SIZE + 4,
    NOTE_BYTES = NOTE_CHECK + 4,
};

static uint32_t check_of(const tillonce_storage *storage, const uint8_t *note, uint32_t size) {
    return tlo_crc32(storage, tlo_crc32(storage, 0, note, NOTE_CHECK), note + storage->unit, size);
}

// The first sync makes the spare's copy durable, and the second its work.
tillonce_error tlu_rewrite_finish(const tillonce_storage *storage, const tlu_rewrite *rewrite) {
    void *context = storage->context;
    bool done =
        storage->sync(context) == TILLONCE_OK &&
        storage->program(context, rewrite->at, rewrite->bytes, rewrite->size) == TILLONCE_OK &&
        storage->sync(context) == TILLONCE_OK;
    return done ? storage->erase(context, rewrite->spare) : TILLONCE_ERR_STORAGE;
}

tillonce_error tlu_rewrite_run(const tillonce_storage *storage, const tlu_rewrite *rewrite) {
    uint8_t *note = rewrite->bytes - storage->unit;
    memset(note, storage->blank, storage->unit);
    memcpy(note, MAGIC, sizeof MAGIC);
    tlo_put32(note + NOTE_AT, rewrite->at);
    tlo_put32(note + NOTE_SIZE, rewrite->size);
    tlo_put32(note + NOTE_CHECK, check_of(storage, note, rewrite->size));
    tillonce_error error = storage->program(storage->context, rewrite->spare * storage->block_size,
                                            note, storage->unit + rewrite->size);
    return error == TILLONCE_OK ? tlu_rewrite_finish(storage, rewrite) : error;
}

static bool is_possible(const tillonce_storage *storage, const tlu_rewrite *rewrite) {
    uint32_t block = rewrite->at / storage->block_size;
    return block < storage->block_count && block != rewrite->spare &&
           rewrite->at % storage->unit == 0 && rewrite->size % storage->unit == 0 &&
           rewrite->size < storage->block_size - rewrite->at % storage->block_size;
}

tillonce_error tlu_rewrite_find(const tillonce_storage *storage, uint8_t *buffer,
                                tlu_rewrite *rewrite) {
    *rewrite = (tlu_rewrite){0};
    for (uint32_t block = 0; block < storage->block_count; block++) {
        uint32_t start = block * storage->block_size;
        if (storage->read(storage->context, start, buffer, NOTE_BYTES) != TILLONCE_OK) {
            return TILLONCE_ERR_STORAGE;
        }
        tlu_rewrite found = {block, tlo_get32(buffer + NOTE_AT), tlo_get32(buffer + NOTE_SIZE),
                             buffer + storage->unit};
        if (memcmp(buffer, MAGIC, sizeof MAGIC) != 0 || !is_possible(storage, &found)) {
            continue;
        }
        if (storage->read(storage->context, start + storage->unit, found.bytes, found.size) !=
            TILLONCE_OK) {
            return TILLONCE_ERR_STORAGE;
        }
        // If the copy is not whole, the units are as they were, or as they should be.
        if (tlo_get32(buffer + NOTE_CHECK) == check_of(storage, buffer, found.size)) {
            *rewrite = found;
            break;
        }
    }
    return TILLONCE_OK;
}
