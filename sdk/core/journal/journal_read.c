#include <string.h>

#include "journal.h"

// Stands for a byte that cannot be read. It is not blank, a type or the end of a commit.
#define NOISE 0x55

TLO_APART void tlo_fail(tillonce_core *core, tillonce_error error) {
    if (core->error == TILLONCE_OK) {
        core->error = (uint8_t)error;
    }
}

void tlo_fail_damaged(tillonce_core *core) {
    tlo_fail(core, TILLONCE_ERR_DAMAGED);
}

TLO_APART uint32_t tlo_block_start(const tillonce_core *core, uint32_t sequence) {
    return sequence % core->block_count * core->block_size;
}

uint32_t tlo_head_set(tillonce_core *core, uint32_t sequence) {
    core->head = sequence;
    uint32_t start = tlo_block_start(core, sequence);
    core->limit = start + core->block_size;
    return start;
}

uint32_t tlo_align_up(const tillonce_core *core, uint32_t at) {
    return (at + core->align - 1) & ~(core->align - 1);
}

uint32_t tlo_salted(const tillonce_core *core, uint32_t at, uint32_t crc) {
    if (at % core->block_size == 0) {
        return crc;
    }
    return crc ^
           tlo_salt(core->head - (core->head - at / core->block_size) % core->block_count, at);
}

uint8_t *tlo_journal_get(tillonce_core *core, uint32_t at, uint32_t size) {
    if (core->error == TILLONCE_OK) {
        tillonce_error error = core->storage->read(core->storage->context, at, core->work, size);
        if (error == TILLONCE_OK) {
            return core->work;
        }
        if (error != TILLONCE_ERR_UNREADABLE) {
            core->error = TILLONCE_ERR_STORAGE;
        }
    }
    memset(core->work, NOISE, size);
    return core->work;
}

// Whether the `size` bytes at `at` are followed by their check. They stay in the work buffer. A
// frame larger than that goes through it in pieces, to tell a record that outgrows this build from
// a damaged one.
static bool is_intact(tillonce_core *core, uint32_t at, uint32_t size) {
    uint32_t start = at;
    for (uint32_t crc = 0;;) {
        // The four bytes after a piece are the check, or else begin the next piece.
        uint32_t piece = tlo_min(size, core->config->limits.record_bytes - 4);
        // A checkpoint is in the buffer already. Were it read again, weak bits could show one gap
        // to the caller and another to the check. A record's wrong length only misplaces its check.
        if (size > 4 || at != start) {
            tlo_journal_get(core, at, piece + 4);
        }
        crc = tlo_crc32(core->storage, crc, core->work, piece);
        at += piece;
        size -= piece;
        if (size == 0) {
            return tlo_salted(core, start, crc) == tlo_get32(core->work + piece);
        }
    }
}

uint32_t tlo_frame_read(tillonce_core *core, uint32_t at, bool checkpoint) {
    uint32_t word = tlo_get32(tlo_journal_get(core, at, TLO_FRAME_BYTES));
    uint32_t offset = at % core->block_size;
    uint32_t type = word & 0xFFU;
    uint32_t length = word >> 8U;
    uint32_t result = length + TLO_FRAME_BYTES;
    if (type == TLO_CHECKPOINT) {
        if (!checkpoint || length >= offset) {
            return 0;
        }
        result = at - length;
        length = 0;
    } else if (type < TLO_HEADER || type > TLO_ENDPOINT || checkpoint ||
               offset + result > core->block_size) {
        return 0;
    }
    return is_intact(core, at, length + 4) ? result : 0;
}

tlo_record *tlo_journal_parse(tillonce_core *core, uint32_t at) {
    uint32_t size = tlo_frame_read(core, at, false);
    if (size == 0) {
        return NULL;
    }
    if (size > core->config->limits.record_bytes) {
        core->error = TILLONCE_ERR_MEMORY;
        return NULL;
    }
    tlo_record *record = tlo_record_decode(&core->record, core->work, size);
    if (record != NULL) {
        record->at = at;
    }
    return record;
}

tlo_record *tlo_record_begin(tillonce_core *core, uint32_t type, uint32_t id) {
    tlo_record *record = tlo_record_init(&core->record, type);
    record->value[TLO_ID] = id;
    for (unsigned i = 0; i < TLO_TEXTS; i++) {
        record->text[i] = (const char *)core->work;
    }
    return record;
}

tlo_record *tlo_journal_load(tillonce_core *core, uint32_t at) {
    if (at != 0) {
        tlo_journal_flush(core);
        tlo_record *record = tlo_journal_parse(core, at);
        if (record != NULL) {
            return record;
        }
        tlo_fail_damaged(core);
    }
    return tlo_record_begin(core, 0, 0);
}

// Where the committed records end in the block that begins at `start`, from there. The next header
// says so, unless the last commit is in this block. Without either, the result is past the block.
static uint32_t block_end(tillonce_core *core, uint32_t sequence, uint32_t start) {
    uint32_t end = core->committed - start;
    if (end > core->block_size) {
        const tlo_record *next = tlo_journal_parse(core, tlo_block_start(core, sequence + 1));
        if (next != NULL && next->value[TLO_SEQUENCE] == sequence + 1) {
            end = next->value[TLO_PREVIOUS_END];
        }
    }
    return end;
}

// A record counts only when the next checkpoint vouches for it. So what a power cut left behind
// stays out, even if it should read as valid one day.
void tlo_journal_walk(tillonce_core *core, uint32_t sequence, tlo_visitor *visit) {
    uint32_t at = tlo_block_start(core, sequence);
    uint32_t end = block_end(core, sequence, at);
    // No writer leaves a block so full that its copy would not fit in another.
    if (end > core->block_size - core->align - TLO_BLOCK_SLACK / 2) {
        tlo_fail_damaged(core);
        return;
    }
    end += at;
    for (uint32_t scan = at; at < end;) {
        scan += core->align;
        uint32_t vouched = scan < end ? tlo_checkpoint_read(core, scan) : end;
        if (vouched == 0) {
            continue;
        }
        while (at < vouched) {
            tlo_record *record = tlo_journal_parse(core, at);
            if (record == NULL) {
                tlo_fail_damaged(core);
                return;
            }
            at += record->size;
            visit(record);
        }
        at = tlo_after_checkpoint(core, scan);
    }
}
