#include <string.h>

#include "../ledger/ledger.h"
#include "journal.h"

// For a call of the port, which is made only while the core has no error.
static void check(tillonce_core *core, tillonce_error result) {
    if (result != TILLONCE_OK) {
        core->error = TILLONCE_ERR_STORAGE;
    }
}

// Pads the write buffer to whole units and programs it.
static void program(tillonce_core *core) {
    const tillonce_storage *storage = core->storage;
    uint32_t size = tlo_align_up(core, core->out_size);
    memset(core->out + core->out_size, storage->blank, size - core->out_size);
    core->out_size = 0;
    uint32_t at = core->out_at;
    core->out_at = at + size;
    if (core->error == TILLONCE_OK) {
        check(core, storage->program(storage->context, at, core->out, size));
    }
}

// Returns the CRC, continued.
static uint32_t put(tillonce_core *core, uint32_t crc, const void *data, uint32_t size) {
    crc = tlo_crc32(core->storage, crc, data, size);
    for (const uint8_t *bytes = data; size != 0;) {
        uint32_t used = core->out_size;
        uint32_t piece = tlo_min(size, core->config->limits.write_bytes - used);
        if (piece == 0) {
            program(core);
            continue;
        }
        core->out_size += piece;
        memcpy(core->out + used, bytes, piece);
        bytes += piece;
        size -= piece;
    }
    return crc;
}

// Returns the CRC of its `size` bytes.
static uint32_t put_number(tillonce_core *core, uint32_t number, uint32_t size) {
    uint8_t bytes[4];
    tlo_put32(bytes, number);
    return put(core, 0, bytes, size);
}

// Ends the frame that began at `at`.
static void put_check(tillonce_core *core, uint32_t at, uint32_t crc) {
    put_number(core, tlo_salted(core, at, crc), 4);
}

// Written only after a sync, so that it proves the records before it were once whole. On a file
// it needs no sync of its own: it stays in the buffer and goes out again with the next commit.
void tlo_journal_checkpoint(tillonce_core *core) {
    uint32_t at = core->out_at;
    uint32_t crc = put_number(core, TLO_CHECKPOINT + (at - core->end) * 256, 4);
    put_check(core, at, crc);
    program(core);
    if (core->rewritable) {
        core->out_at = at;
        core->out_size = TLO_FRAME_BYTES;
    }
}

void tlo_journal_resume(tillonce_core *core) {
    if (!core->must_resume) {
        return;
    }
    tlo_journal_checkpoint(core);
    // The first may have landed on an unseen trace of an earlier attempt.
    if (!core->rewritable) {
        tlo_journal_checkpoint(core);
    }
    core->must_resume = false;
}

tlo_record *tlo_journal_append(tlo_record *record) {
    tillonce_core *core = record->core;
    tlo_journal_resume(core);
    uint8_t head[TLO_RECORD_HEAD_MAX];
    record->at = core->out_at + core->out_size;
    uint32_t head_size = tlo_record_encode_head(record, head);
    core->end = record->at + record->size;
    // Only the copy of a block that no writer makes can get so full that a walk would refuse it.
    if (core->end + core->align + TLO_BLOCK_SLACK / 2 > core->limit) {
        tlo_fail_damaged(core);
    }
    uint32_t crc = put(core, 0, head, head_size);
    // The secret is text 0, and goes last.
    for (unsigned i = TLO_NAME; i <= TLO_TEXTS; i++) {
        crc = put(core, crc, record->text[i % TLO_TEXTS], record->value[i % TLO_TEXTS]);
    }
    put_check(core, record->at, crc);
    core->unwritten = true;
    core->tidied = false;
    if (record->type != TLO_ACKNOWLEDGED && record->type != TLO_LINK) {
        core->urgent = true;
    }
    return record;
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
    tillonce_error error = tlo_error(core);
    if (core->unwritten) {
        core->unwritten = false;
        core->urgent = false;
        put_number(core, TLO_COMMIT_END, 1);
        program(core);
        tlo_journal_sync(core);
        error = tlo_error(core);
        tlo_journal_checkpoint(core);
        core->committed = core->end;
        tlo_journal_vouch(core);
        // A file's commit counts without its checkpoint, so the next call reports that failure.
        if (!core->rewritable) {
            error = tlo_error(core);
        }
    }
    return error;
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
    core->counters.erases++;
    check(core, core->storage->erase(core->storage->context, (core->head + 1) % core->block_count));
    tlo_journal_vouch(core);
    core->spare_erased = true;
    core->spare_stale = false;
}

static void append_header(tillonce_core *core) {
    tlo_record *record = tlo_record_begin(core, TLO_HEADER, TLO_FORMAT_VERSION);
    record->text[TLO_NAME] = tlo_magic;
    record->value[TLO_NAME] = sizeof tlo_magic - 1;
    record->text[TLO_SECRET] = (const char *)core->seal_check;
    if (core->config->seal != NULL) {
        record->value[TLO_SECRET] = TILLONCE_SEAL_OVERHEAD;
    }
    core->end %= core->block_size; // as TLO_PREVIOUS_END; the append sets it anew
    memmove(&record->value[TLO_SEQUENCE], core->header, sizeof core->header);
    tlo_journal_append(record);
}

// Opens the spare block with a copy of what still matters in the oldest, which becomes the spare.
// Until that first commit is whole, a mount ignores the new block.
void tlo_journal_rotate(tillonce_core *core) {
    (void)tillonce_core_commit(core);
    tlo_journal_erase_spare(core);
    core->out_at = tlo_head_set(core, core->head + 1);
    core->out_size = 0;
    core->must_resume = false;
    core->spare_erased = false;
    core->spare_stale = false;
    tlo_filter_clear(core);
    append_header(core);
    uint32_t oldest = core->head + 1 - core->block_count;
    if (oldest >= core->first) {
        core->spare_stale = true;
        core->counters.compactions++;
        tlo_journal_walk(core, oldest, tlo_ledger_carry);
    }
    tlo_journal_append(tlo_record_begin(core, TLO_COPIED, 0));
    (void)tillonce_core_commit(core);
}

int32_t tlo_journal_room(const tillonce_core *core) {
    // The commit's own checkpoint, and the two of a resume.
    uint32_t checkpoints = 1 + 2U * core->must_resume;
    return (int32_t)(core->limit - core->out_at - core->out_size - checkpoints * core->align -
                     TLO_BLOCK_SLACK);
}

bool tlo_journal_make_room(tillonce_core *core, uint32_t size, bool must) {
    uint32_t *remembered = &core->counters.refs_remembered;
    uint32_t turns = core->block_count;
    while (core->error == TILLONCE_OK) {
        if (tlo_journal_fits(core, size)) {
            return true;
        }
        if (--turns == 0) {
            if (!must) {
                break;
            }
            if (*remembered == 0) {
                // Live intents hold their room, so its lack is no ordinary refusal.
                if (core->counters.live != 0) {
                    core->error = TILLONCE_ERR_FULL;
                }
                break;
            }
            *remembered /= 2;
            turns = core->block_count;
        }
        tlo_journal_rotate(core);
    }
    return false;
}
