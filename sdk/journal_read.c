#include "journal.h"

void tlo_fail(tillonce_core *core, tillonce_error error) {
    if (core->error == TILLONCE_OK) {
        core->error = (uint8_t)error;
    }
}

uint32_t tlo_block_start(const tillonce_core *core, uint32_t sequence) {
    return sequence % core->block_count * core->block_size;
}

uint32_t tlo_oldest_block(const tillonce_core *core) {
    return tlo_max(core->first, core->head + 2 - core->block_count);
}

uint32_t tlo_align_up(const tillonce_core *core, uint32_t at) {
    return (at + core->align - 1) & ~(core->align - 1);
}

uint32_t tlo_salt_at(const tillonce_core *core, uint32_t at) {
    if (at % core->block_size == 0) {
        return 0;
    }
    return tlo_salt(core->head - (core->head - at / core->block_size) % core->block_count, at);
}

bool tlo_journal_get(tillonce_core *core, uint32_t at, void *data, uint32_t size) {
    if (core->error != TILLONCE_OK) {
        return false;
    }
    tillonce_error error = core->storage->read(core->storage->context, at, data, size);
    if (error != TILLONCE_OK && error != TILLONCE_ERR_UNREADABLE) {
        tlo_fail(core, TILLONCE_ERR_STORAGE);
    }
    return error == TILLONCE_OK;
}

tlo_record *tlo_journal_parse(tillonce_core *core, uint32_t at) {
    uint32_t room = core->block_size - at % core->block_size;
    uint8_t word[4];
    if (room < TLO_FRAME_BYTES || !tlo_journal_get(core, at, word, 4)) {
        return NULL;
    }
    uint32_t size = (tlo_get32(word) >> 8U) + TLO_FRAME_BYTES;
    if (word[0] < TLO_HEADER || word[0] > TLO_ENDPOINT || word[0] == TLO_CHECKPOINT ||
        size > room) {
        return NULL;
    }
    // In pieces, to tell a record that outgrows this build's buffer from a damaged one.
    uint32_t buffer = core->config->limits.record_bytes;
    uint32_t crc = 0;
    for (uint32_t done = 0; done < size - 4; done += buffer) {
        uint32_t piece = tlo_min(size - 4 - done, buffer);
        if (!tlo_journal_get(core, at + done, core->work, piece)) {
            return NULL;
        }
        crc = tlo_crc32(core->storage, crc, core->work, piece);
    }
    if (!tlo_journal_get(core, at + size - 4, word, 4) ||
        tlo_get32(word) != (crc ^ tlo_salt_at(core, at))) {
        return NULL;
    }
    if (size > buffer) {
        tlo_fail(core, TILLONCE_ERR_MEMORY);
        return NULL;
    }
    if (!tlo_record_decode(&core->record, core->work, size)) {
        return NULL;
    }
    core->record.at = at;
    return &core->record;
}

tlo_record *tlo_record_begin(tillonce_core *core, uint32_t type, uint32_t id) {
    tlo_record *record = &core->record;
    tlo_record_init(record, type);
    record->value[TLO_ID] = id;
    for (unsigned i = 0; i < TLO_TEXTS; i++) {
        record->text[i] = (const char *)core->work;
    }
    return record;
}

static tlo_record *require(tillonce_core *core, uint32_t at) {
    tlo_record *record = tlo_journal_parse(core, at);
    if (record != NULL) {
        return record;
    }
    tlo_fail(core, TILLONCE_ERR_DAMAGED);
    return tlo_record_begin(core, 0, 0);
}

tlo_record *tlo_journal_load(tillonce_core *core, uint32_t at) {
    if (at == 0) {
        return tlo_record_begin(core, 0, 0);
    }
    tlo_journal_flush(core);
    return require(core, at);
}

uint32_t tlo_checkpoint_read(tillonce_core *core, uint32_t at) {
    uint8_t frame[TLO_FRAME_BYTES];
    if (!tlo_journal_get(core, at, frame, sizeof frame) || frame[0] != TLO_CHECKPOINT ||
        tlo_get32(frame + 4) != (tlo_crc32(core->storage, 0, frame, 4) ^ tlo_salt_at(core, at))) {
        return 0;
    }
    uint32_t gap = tlo_get32(frame) >> 8U;
    return gap < at % core->block_size ? at - gap : 0;
}

uint32_t tlo_after_checkpoint(const tillonce_core *core, uint32_t at) {
    return at + (core->storage->rewritable ? TLO_FRAME_BYTES : core->align);
}

uint32_t tlo_block_end(tillonce_core *core, uint32_t sequence) {
    if (sequence == core->head) {
        return core->committed;
    }
    const tlo_record *next = require(core, tlo_block_start(core, sequence + 1));
    if (next->value[TLO_SEQUENCE] == sequence + 1 &&
        next->value[TLO_PREVIOUS_END] < core->block_size) {
        return tlo_block_start(core, sequence) + next->value[TLO_PREVIOUS_END];
    }
    tlo_fail(core, TILLONCE_ERR_DAMAGED);
    return 0;
}

// A record counts only when the next checkpoint vouches for it. So what a power cut left behind
// stays out, even if it should read as valid one day.
void tlo_journal_walk(tillonce_core *core, uint32_t sequence, uint32_t end, tlo_visitor *visit) {
    uint32_t at = tlo_block_start(core, sequence);
    for (uint32_t scan = at + core->align; at < end; scan += core->align) {
        uint32_t vouched = scan < end ? tlo_checkpoint_read(core, scan) : end;
        if (vouched == 0) {
            continue;
        }
        while (at < vouched) {
            tlo_record *record = require(core, at);
            if (core->error != TILLONCE_OK) {
                return;
            }
            at += record->size;
            visit(record);
        }
        at = tlo_after_checkpoint(core, scan);
    }
}
