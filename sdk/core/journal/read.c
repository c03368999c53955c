#include "journal.h"

bool tlo_journal_read(tlo_journal *journal, uint32_t at, void *data, uint32_t size) {
    if (!tlo_journal_is_sound(journal)) {
        return false;
    }
    tillonce_error error = journal->storage->read(journal->storage->context, at, data, size);
    if (error != TILLONCE_OK && error != TILLONCE_ERR_UNREADABLE) {
        tlo_journal_fail(journal, TILLONCE_ERR_STORAGE);
    }
    return error == TILLONCE_OK;
}

static bool check_matches(const tlo_journal *journal, uint32_t block, uint32_t at, uint32_t crc,
                          const uint8_t check[TLO_CHECK_BYTES]) {
    return tlo_get32(check) == (crc ^ tlo_salt(journal->storage, block, at));
}

// Reads a frame into the work buffer, and says whether it is intact. A larger one goes through in
// pieces, to tell a record that outgrows this build from a damaged one.
static bool read_frame(tlo_journal *journal, uint32_t block, uint32_t at, uint32_t size) {
    uint8_t *bytes = journal->work.bytes;
    uint32_t covered = size - TLO_CHECK_BYTES;
    uint32_t crc = 0;
    uint32_t piece = 0;
    for (uint32_t done = 0; done < covered; done += piece) {
        piece = tlo_min(covered - done, journal->work.capacity - TLO_CHECK_BYTES);
        // What follows the last piece is the check.
        if (!tlo_journal_read(journal, at + done, bytes, piece + TLO_CHECK_BYTES)) {
            return false;
        }
        crc = tlo_crc32(journal->storage, crc, bytes, piece);
    }
    return check_matches(journal, block, at, crc, bytes + piece);
}

bool tlo_journal_parse(tlo_journal *journal, uint32_t block, uint32_t at, tlo_record *record) {
    uint32_t room = tlo_less(tlo_block_limit(journal, block), at);
    uint8_t *frame = journal->work.bytes;
    if (room < TLO_FRAME_BYTES || !tlo_journal_read(journal, at, frame, TLO_FRAME_BYTES)) {
        return false;
    }
    uint32_t size = tlo_frame_length(frame) + TLO_FRAME_BYTES;
    if (!tlo_is_record_type(frame[0]) || size > room || !read_frame(journal, block, at, size)) {
        return false;
    }
    if (size > journal->work.capacity) {
        tlo_journal_fail(journal, TILLONCE_ERR_MEMORY);
        return false;
    }
    if (!tlo_record_decode(record, frame, size)) {
        return false;
    }
    record->at = at;
    return true;
}

static bool require_record(tlo_journal *journal, uint32_t block, uint32_t at, tlo_record *record) {
    if (tlo_journal_parse(journal, block, at, record)) {
        return true;
    }
    tlo_journal_fail(journal, TILLONCE_ERR_DAMAGED);
    return false;
}

// The sequence number of the block that holds this offset now.
static uint32_t block_holding(const tlo_journal *journal, uint32_t at) {
    uint32_t place_in_ring = at / journal->storage->block_size;
    uint32_t turns_back = (journal->head - place_in_ring) % journal->storage->block_count;
    return journal->head - turns_back;
}

bool tlo_journal_load(tlo_journal *journal, uint32_t at, tlo_record *record) {
    TLO_INVARIANT(!journal->urgent);
    return require_record(journal, block_holding(journal, at), at, record);
}

uint32_t tlo_journal_read_checkpoint(tlo_journal *journal, uint32_t block, uint32_t at) {
    // It is read only once, so weak bits cannot show one gap to the check and another here.
    uint8_t frame[TLO_FRAME_BYTES];
    if (!tlo_journal_read(journal, at, frame, sizeof frame) || frame[0] != TLO_CHECKPOINT) {
        return 0;
    }
    uint32_t crc = tlo_crc32(journal->storage, 0, frame, TLO_FRAME_START_BYTES);
    if (!check_matches(journal, block, at, crc, frame + TLO_FRAME_START_BYTES)) {
        return 0;
    }
    uint32_t gap = tlo_frame_length(frame);
    return gap < at % journal->storage->block_size ? at - gap : 0;
}

bool tlo_journal_is_overfull(const tlo_journal *journal, uint32_t block, uint32_t end) {
    return end + journal->align + TLO_BLOCK_SLACK / 2 > tlo_block_limit(journal, block);
}

// Where a block's committed records end. The next block's header says so, unless the last commit
// is in this one.
static bool find_block_end(tlo_journal *journal, uint32_t block, uint32_t *end) {
    if (block == journal->committed_block) {
        *end = journal->committed_end;
        return true;
    }
    tlo_record next;
    if (!tlo_journal_parse(journal, block + 1, tlo_block_start(journal, block + 1), &next) ||
        next.value[TLO_SEQUENCE] != block + 1 ||
        next.value[TLO_PREVIOUS_END] > journal->storage->block_size) {
        return false;
    }
    *end = tlo_block_start(journal, block) + next.value[TLO_PREVIOUS_END];
    return true;
}

// A record counts only when the next checkpoint vouches for it. So what a power cut left behind
// stays out, even if it should read as valid one day.
void tlo_journal_walk(tlo_journal *journal, uint32_t block, tlo_record_visitor *visit,
                      void *context) {
    uint32_t end;
    if (!find_block_end(journal, block, &end) || tlo_journal_is_overfull(journal, block, end)) {
        tlo_journal_fail(journal, TILLONCE_ERR_DAMAGED);
        return;
    }
    uint32_t at = tlo_block_start(journal, block);
    for (uint32_t scan = at + journal->align; at < end; scan += journal->align) {
        uint32_t vouched = scan < end ? tlo_journal_read_checkpoint(journal, block, scan) : end;
        if (vouched == 0) {
            continue;
        }
        while (at < vouched) {
            tlo_record record;
            if (!require_record(journal, block, at, &record)) {
                return;
            }
            at += record.size;
            visit(context, &record);
        }
        at = tlo_after_checkpoint(journal->storage, scan);
    }
}

uint32_t tlo_journal_oldest_block(const tlo_journal *journal) {
    // All blocks but the spare are in use, once the ring has filled.
    return tlo_max(journal->first, journal->head + 2 - journal->storage->block_count);
}

void tlo_journal_walk_all(tlo_journal *journal, tlo_record_visitor *visit, void *context) {
    for (uint32_t block = tlo_journal_oldest_block(journal); block <= journal->head; block++) {
        tlo_journal_walk(journal, block, visit, context);
    }
}
