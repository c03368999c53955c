#include "journal.h"

static void note_port_result(tlo_journal *journal, tillonce_error result) {
    if (result != TILLONCE_OK) {
        tlo_journal_fail(journal, TILLONCE_ERR_STORAGE);
    }
}

// Pads the write buffer to whole units and programs it.
static void program(tlo_journal *journal) {
    const tillonce_storage *storage = journal->storage;
    uint32_t size = tlo_align_up(journal, journal->out_size);
    memset(journal->out.bytes + journal->out_size, storage->blank, size - journal->out_size);
    if (tlo_journal_is_sound(journal)) {
        TLO_INVARIANT(journal->out_at + size <= tlo_block_limit(journal, journal->head));
        note_port_result(
            journal, storage->program(storage->context, journal->out_at, journal->out.bytes, size));
    }
    journal->out_at += size;
    journal->out_size = 0;
}

static void put_bytes(tlo_journal *journal, const void *data, uint32_t size) {
    for (uint32_t done = 0; done < size;) {
        if (journal->out_size == journal->out.capacity) {
            program(journal);
        }
        uint32_t piece = tlo_min(size - done, journal->out.capacity - journal->out_size);
        memcpy(journal->out.bytes + journal->out_size, (const uint8_t *)data + done, piece);
        journal->out_size += piece;
        done += piece;
    }
}

// Puts the parts, and the check over them.
static void put_frame(tlo_journal *journal, const tlo_text *parts, size_t count) {
    uint32_t at = journal->out_at + journal->out_size;
    uint32_t crc = 0;
    for (size_t i = 0; i < count; i++) {
        crc = tlo_crc32(journal->storage, crc, parts[i].bytes, parts[i].size);
        put_bytes(journal, parts[i].bytes, parts[i].size);
    }
    uint8_t check[TLO_CHECK_BYTES];
    tlo_put32(check, crc ^ tlo_salt(journal->storage, journal->head, at));
    put_bytes(journal, check, sizeof check);
}

// Written only after a sync, so that it proves the records before it were once whole. On a file
// it needs no sync of its own: it stays in the buffer and goes out again with the next commit.
void tlo_journal_write_checkpoint(tlo_journal *journal) {
    TLO_INVARIANT(journal->out_size == 0);
    uint32_t at = journal->out_at;
    uint8_t start[TLO_FRAME_START_BYTES];
    tlo_frame_start(start, TLO_CHECKPOINT, at - journal->end);
    put_frame(journal, &(tlo_text){(const char *)start, sizeof start}, 1);
    program(journal);
    if (journal->storage->rewritable) {
        journal->out_at = at;
        journal->out_size = TLO_FRAME_BYTES;
    }
}

void tlo_journal_resume(tlo_journal *journal) {
    if (!journal->must_resume) {
        return;
    }
    journal->must_resume = false;
    tlo_journal_write_checkpoint(journal);
    // The first may have landed on an unseen trace of an earlier attempt.
    if (!journal->storage->rewritable) {
        tlo_journal_write_checkpoint(journal);
    }
}

bool tlo_journal_fits(const tlo_journal *journal, uint32_t size) {
    // The commit's own, and the two of a resume.
    uint32_t checkpoints = journal->must_resume ? 3 : 1;
    uint32_t end = journal->out_at + journal->out_size + size;
    return end + checkpoints * journal->align + TLO_BLOCK_SLACK <=
           tlo_block_limit(journal, journal->head);
}

void tlo_journal_append(tlo_journal *journal, tlo_record *record, tillonce_durability durability) {
    tlo_journal_resume(journal);
    uint8_t head[TLO_RECORD_HEAD_MAX];
    uint32_t head_size = tlo_record_encode_head(record, head);
    record->at = journal->out_at + journal->out_size;
    // Only the copy of a block that no writer makes can get so full.
    if (tlo_journal_is_overfull(journal, journal->head, record->at + record->size)) {
        tlo_journal_fail(journal, TILLONCE_ERR_DAMAGED);
    }
    if (!tlo_journal_is_sound(journal)) {
        return;
    }
    const tlo_text parts[] = {
        {(const char *)head, head_size}, record->name, record->label, record->extra, record->secret,
    };
    put_frame(journal, parts, sizeof parts / sizeof parts[0]);
    journal->end = record->at + record->size;
    journal->appends++;
    journal->uncommitted = true;
    if (durability == TILLONCE_SYNC) {
        journal->urgent = true;
    }
}

void tlo_journal_sync(tlo_journal *journal) {
    if (tlo_journal_is_sound(journal)) {
        journal->syncs++;
        note_port_result(journal, journal->storage->sync(journal->storage->context));
    }
}

void tlo_journal_vouch(tlo_journal *journal) {
    if (journal->vouching && journal->storage->vouch != NULL && tlo_journal_is_sound(journal)) {
        journal->storage->vouch(journal->storage->context);
    }
}

tillonce_error tlo_journal_commit(tlo_journal *journal) {
    if (!journal->uncommitted) {
        return journal->error;
    }
    journal->uncommitted = false;
    journal->urgent = false;
    const uint8_t commit_end = TLO_COMMIT_END;
    put_bytes(journal, &commit_end, 1);
    program(journal);
    tlo_journal_sync(journal);
    tillonce_error synced = journal->error;
    tlo_journal_write_checkpoint(journal);
    journal->committed_block = journal->head;
    journal->committed_end = journal->end;
    if (journal->storage->tell_witness != NULL && synced == TILLONCE_OK) {
        journal->storage->tell_witness(journal->storage->context, tlo_journal_position(journal));
    }
    tlo_journal_vouch(journal);
    // A file's commit counts without its checkpoint, so the next call reports that failure.
    return journal->storage->rewritable ? synced : journal->error;
}

void tlo_journal_flush(tlo_journal *journal) {
    if (journal->urgent) {
        (void)tlo_journal_commit(journal);
    }
}

void tlo_journal_erase(tlo_journal *journal, uint32_t block) {
    const tillonce_storage *storage = journal->storage;
    if (tlo_journal_is_sound(journal)) {
        journal->erases++;
        note_port_result(journal, storage->erase(storage->context, block % storage->block_count));
        tlo_journal_vouch(journal);
    }
}

void tlo_journal_erase_spare(tlo_journal *journal) {
    if (!journal->spare_erased) {
        tlo_journal_erase(journal, journal->head + 1);
        journal->spare_erased = true;
        journal->spare_stale = false;
    }
}

static void append_header(tlo_journal *journal, tlo_block_notes notes) {
    const tillonce_storage *storage = journal->storage;
    tlo_record header = {.type = TLO_HEADER, .name = tlo_text_of(TLO_MAGIC)};
    if (journal->seal != NULL) {
        header.secret = (tlo_text){(const char *)journal->seal_check, sizeof journal->seal_check};
    }
    header.value[TLO_VERSION] = journal->version;
    header.value[TLO_SEQUENCE] = journal->head;
    header.value[TLO_FIRST_SEQUENCE] = journal->first;
    header.value[TLO_PREVIOUS_END] = journal->end % storage->block_size;
    header.value[TLO_BLOCK_SIZE] = storage->block_size;
    header.value[TLO_BLOCK_COUNT] = storage->block_count;
    header.value[TLO_LAYOUT] = tlo_layout_of(storage);
    header.value[TLO_HAS_HISTORY] = journal->has_history ? 1 : 0;
    header.value[TLO_HOME] = notes.home;
    header.value[TLO_NEXT_ID] = notes.next_id;
    tlo_journal_append(journal, &header, TILLONCE_SYNC);
}

uint32_t tlo_journal_begin_block(tlo_journal *journal, tlo_block_notes notes) {
    (void)tlo_journal_commit(journal);
    tlo_journal_erase_spare(journal);
    journal->head++;
    journal->out_at = tlo_block_start(journal, journal->head);
    journal->out_size = 0;
    journal->must_resume = false;
    uint32_t retired = journal->head + 1 - journal->storage->block_count;
    journal->spare_erased = false;
    journal->spare_stale = retired >= journal->first;
    append_header(journal, notes);
    return journal->spare_stale ? retired : 0;
}

void tlo_journal_end_copy(tlo_journal *journal) {
    tlo_record copied = {.type = TLO_COPIED};
    tlo_journal_append(journal, &copied, TILLONCE_SYNC);
    (void)tlo_journal_commit(journal);
}
