#include <string.h>

#include "journal.h"
#include "ledger.h"

static void check(tillonce_core *core, tillonce_error result) {
    if (result != TILLONCE_OK) {
        tlo_fail(core, TILLONCE_ERR_STORAGE);
    }
}

// Pads the write buffer to whole units and programs it.
static void program(tillonce_core *core) {
    const tillonce_storage *storage = core->storage;
    uint32_t size = tlo_align_up(core, core->out_size);
    memset(core->out + core->out_size, storage->blank, size - core->out_size);
    // Only records that no writer makes can outgrow the room that was measured for them.
    if (core->out_at + size - tlo_block_start(core, core->head) > core->block_size) {
        tlo_fail(core, TILLONCE_ERR_DAMAGED);
    }
    if (core->error == TILLONCE_OK) {
        check(core, storage->program(storage->context, core->out_at, core->out, size));
    }
    core->out_at += size;
    core->out_size = 0;
}

static uint32_t put(tillonce_core *core, uint32_t crc, const void *data, uint32_t size) {
    uint32_t capacity = core->config->limits.write_bytes;
    for (uint32_t done = 0, piece = 0; done < size; done += piece) {
        if (core->out_size == capacity) {
            program(core);
        }
        piece = tlo_min(size - done, capacity - core->out_size);
        memcpy(core->out + core->out_size, (const uint8_t *)data + done, piece);
        core->out_size += piece;
    }
    return tlo_crc32(core->storage, crc, data, size);
}

static void put_check(tillonce_core *core, uint32_t crc, uint32_t at) {
    uint8_t word[4];
    tlo_put32(word, crc ^ tlo_salt_at(core, at));
    put(core, 0, word, 4);
}

// Written only after a sync, so that it proves the records before it were once whole. On a file
// it needs no sync of its own: it stays in the buffer and goes out again with the next commit.
void tlo_journal_checkpoint(tillonce_core *core) {
    uint32_t at = core->out_at;
    uint8_t word[4];
    tlo_put32(word, TLO_CHECKPOINT | (at - core->end) << 8U);
    put_check(core, put(core, 0, word, 4), at);
    program(core);
    if (core->storage->rewritable) {
        core->out_at = at;
        core->out_size = TLO_FRAME_BYTES;
    }
}

void tlo_journal_resume(tillonce_core *core) {
    if (!core->must_resume) {
        return;
    }
    core->must_resume = false;
    tlo_journal_checkpoint(core);
    // The first may have landed on an unseen trace of an earlier attempt.
    if (!core->storage->rewritable) {
        tlo_journal_checkpoint(core);
    }
}

void tlo_journal_append(tlo_record *record) {
    tillonce_core *core = record->core;
    tlo_journal_resume(core);
    uint8_t head[TLO_RECORD_HEAD_MAX];
    record->at = core->out_at + core->out_size;
    uint32_t crc = put(core, 0, head, tlo_record_encode_head(record, head));
    for (unsigned i = TLO_NAME; i <= TLO_TEXTS; i++) {
        crc = put(core, crc, record->text[i % TLO_TEXTS], record->value[i % TLO_TEXTS]);
    }
    put_check(core, crc, record->at);
    core->end = record->at + record->size;
    core->unwritten = true;
    core->urgent |= record->type != TLO_ACKNOWLEDGED && record->type != TLO_LINK;
    core->tidied = false;
}

void tlo_journal_sync(tillonce_core *core) {
    if (core->error == TILLONCE_OK) {
        core->counters.syncs++;
        check(core, core->storage->sync(core->storage->context));
    }
}

void tlo_journal_vouch(tillonce_core *core) {
    if (core->opened && core->parked != 0 && core->storage->vouch != NULL &&
        core->error == TILLONCE_OK) {
        core->storage->vouch(core->storage->context);
    }
}

tillonce_error tillonce_core_commit(tillonce_core *core) {
    if (core->unwritten) {
        core->unwritten = false;
        core->urgent = false;
        const uint8_t end = TLO_COMMIT_END;
        put(core, 0, &end, 1);
        program(core);
        tlo_journal_sync(core);
        tillonce_error synced = tlo_error(core);
        tlo_journal_checkpoint(core);
        core->committed = core->end;
        tlo_journal_vouch(core);
        // A file's commit counts without its checkpoint, so the next call reports that failure.
        if (core->storage->rewritable) {
            return synced;
        }
    }
    return tlo_error(core);
}

void tlo_journal_flush(tillonce_core *core) {
    if (core->urgent) {
        (void)tillonce_core_commit(core);
    }
}

void tlo_journal_erase_spare(tillonce_core *core) {
    if (core->spare_erased || core->error != TILLONCE_OK) {
        return;
    }
    core->spare_erased = true;
    core->spare_stale = false;
    core->counters.erases++;
    check(core, core->storage->erase(core->storage->context, (core->head + 1) % core->block_count));
    tlo_journal_vouch(core);
}

static void append_header(tillonce_core *core, uint32_t previous_end) {
    tlo_record *record = tlo_record_begin(core, TLO_HEADER, TLO_FORMAT_VERSION);
    tlo_record_set_text(record, TLO_NAME, TLO_MAGIC);
    record->text[TLO_SECRET] = (const char *)core->seal_check;
    record->value[TLO_SECRET] = core->config->seal != NULL ? TILLONCE_SEAL_OVERHEAD : 0;
    record->value[TLO_SEQUENCE] = core->head;
    record->value[TLO_FIRST_SEQUENCE] = core->first;
    record->value[TLO_PREVIOUS_END] = previous_end;
    record->value[TLO_BLOCK_SIZE] = core->block_size;
    record->value[TLO_BLOCK_COUNT] = core->block_count;
    record->value[TLO_LAYOUT] = core->storage->unit * 2 + core->storage->rewritable;
    record->value[TLO_HOME] = core->home;
    record->value[TLO_NEXT_ID] = core->next_id;
    tlo_journal_append(record);
}

// Opens the spare block with a copy of what still matters in the oldest, which becomes the spare.
// Until that first commit is whole, a mount ignores the new block.
void tlo_journal_rotate(tillonce_core *core) {
    (void)tillonce_core_commit(core);
    tlo_journal_erase_spare(core);
    uint32_t oldest = core->head + 2 - core->block_count;
    uint32_t oldest_end = oldest >= core->first ? tlo_block_end(core, oldest) : 0;
    core->head++;
    core->out_at = tlo_block_start(core, core->head);
    core->out_size = 0;
    core->must_resume = false;
    core->spare_erased = false;
    core->spare_stale = oldest_end != 0;
    core->counters.compactions += core->spare_stale;
    tlo_filter_clear(core);
    append_header(core, core->end % core->block_size);
    tlo_journal_walk(core, oldest, oldest_end, tlo_ledger_carry);
    tlo_journal_append(tlo_record_begin(core, TLO_COPIED, 0));
    (void)tillonce_core_commit(core);
}

bool tlo_journal_fits(const tillonce_core *core, uint32_t size) {
    uint32_t checkpoints = core->must_resume ? 3 : 1;
    uint32_t end = core->out_at + core->out_size + size + TLO_BLOCK_SLACK;
    return tlo_align_up(core, end) + checkpoints * core->align <=
           tlo_block_start(core, core->head) + core->block_size;
}

bool tlo_journal_make_room(tillonce_core *core, uint32_t size, bool must) {
    uint32_t *remembered = &core->counters.refs_remembered;
    for (uint32_t turn = 1; core->error == TILLONCE_OK; turn++) {
        if (tlo_journal_fits(core, size)) {
            return true;
        }
        if (turn % core->block_count == 0) {
            if (!must || *remembered == 0) {
                break;
            }
            *remembered /= 2;
        }
        tlo_journal_rotate(core);
    }
    return false;
}
