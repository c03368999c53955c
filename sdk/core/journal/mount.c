// Finds the newest block and the end of its records, and tells a power cut from damage.
#include "journal.h"

// A cut program may leave bits that do not show yet, anywhere in its page.
#define FLASH_PAGE 256U
// The most that is read at once in looking for blanks. Every work buffer holds more.
#define BLANK_PIECE_BYTES 512U

void tlo_journal_init(tlo_journal *journal, const tillonce_storage *storage,
                      const tillonce_seal *seal, tlo_buffer work, tlo_buffer out) {
    *journal = (tlo_journal){
        .storage = storage,
        .seal = seal,
        .version = TLO_FORMAT_VERSION,
        .align = tlo_align_of(storage),
        .work = work,
        .out = out,
    };
}

uint32_t tlo_journal_written_end(tlo_journal *journal, uint32_t at, uint32_t limit) {
    uint32_t end = at;
    while (at < limit) {
        // One unit at a time, since one that is unreadable spoils its whole read.
        uint32_t size = tlo_min(tlo_align_up(journal, at + 1) - at, BLANK_PIECE_BYTES);
        bool blank = tlo_journal_read(journal, at, journal->work.bytes, size) &&
                     tlo_all_bytes_are(journal->work.bytes, size, journal->storage->blank);
        at += size;
        if (!blank) {
            end = at;
        }
    }
    return end;
}

// On flash a cut write may read well today and not tomorrow. It is sound only if the program after
// it, the checkpoint, was at least begun; if not, nobody has acted on it. For a block's first
// commit any later program will do, as none is made in a block that was not accepted.
static bool commit_was_finished(tlo_journal *journal, uint32_t end, uint32_t limit, bool is_first) {
    uint32_t checkpoint = tlo_align_up(journal, end + 1);
    uint8_t mark;
    if (checkpoint >= limit || !tlo_journal_read(journal, end, &mark, 1) ||
        mark != TLO_COMMIT_END) {
        return false;
    }
    uint32_t search_limit = is_first ? limit : checkpoint + journal->align;
    return tlo_journal_written_end(journal, checkpoint, search_limit) != checkpoint;
}

// Returns where the commit after the block's last checkpoint would begin.
static uint32_t scan_checkpoints(tlo_journal *journal, uint32_t block, tlo_tail *tail) {
    uint32_t next_commit = tlo_block_start(journal, block);
    uint32_t limit = tlo_block_limit(journal, block);
    for (uint32_t at = next_commit + journal->align; at < limit; at += journal->align) {
        uint32_t vouched = tlo_journal_read_checkpoint(journal, block, at);
        if (vouched != 0) {
            tail->has_checkpoint = true;
            tail->paired = at == next_commit;
            tail->resumed = at - vouched > 3 * journal->align;
            tail->end = vouched;
            next_commit = tlo_after_checkpoint(journal->storage, at);
        }
    }
    return next_commit;
}

static tlo_tail find_tail(tlo_journal *journal, uint32_t block) {
    tlo_tail tail = {0};
    uint32_t limit = tlo_block_limit(journal, block);
    uint32_t from = scan_checkpoints(journal, block, &tail);
    uint32_t end = from;
    bool counts = false;
    tlo_record record;
    while (tlo_journal_parse(journal, block, end, &record)) {
        end += record.size;
        // A block's first commit is whole only with its last record.
        counts = counts || tail.has_checkpoint || record.type == TLO_COPIED;
    }
    if (counts && (journal->storage->rewritable ||
                   commit_was_finished(journal, end, limit, !tail.has_checkpoint))) {
        tail.unvouched = true;
        tail.end = end;
        from = end + 1;
    }
    uint32_t written = tlo_journal_written_end(journal, from, limit);
    tail.torn = written != from;
    tail.blank_at = tlo_align_up(journal, written);
    return tail;
}

static tillonce_error check_header(const tlo_journal *journal, const tlo_record *header,
                                   uint32_t place_in_ring) {
    tillonce_error error = tlo_header_check(header, journal->storage);
    if (error != TILLONCE_OK) {
        return error;
    }
    uint32_t count = journal->storage->block_count;
    uint32_t sequence = header->value[TLO_SEQUENCE];
    uint32_t first = header->value[TLO_FIRST_SEQUENCE];
    uint32_t next_id = header->value[TLO_NEXT_ID];
    if (sequence % count != place_in_ring || first < count || sequence < first ||
        sequence > INT32_MAX || next_id == 0 || next_id - 1 > INT32_MAX) {
        return TILLONCE_ERR_DAMAGED;
    }
    if (journal->seal == NULL) {
        return header->secret.size != 0 ? TILLONCE_ERR_SEALED : TILLONCE_OK;
    }
    return header->secret.size != TILLONCE_SEAL_OVERHEAD ? TILLONCE_ERR_NOT_SEALED : TILLONCE_OK;
}

// Makes the newest block below `bound` the head, or 0 if there is none.
static void find_head(tlo_journal *journal, uint32_t bound, tlo_block_notes *notes) {
    journal->head = 0;
    for (uint32_t place = 0; place < journal->storage->block_count; place++) {
        tlo_record header;
        if (!tlo_journal_parse(journal, place, tlo_block_start(journal, place), &header) ||
            header.type != TLO_HEADER) {
            continue;
        }
        tlo_journal_fail(journal, check_header(journal, &header, place));
        uint32_t sequence = header.value[TLO_SEQUENCE];
        if (tlo_journal_is_sound(journal) && sequence > journal->head && sequence < bound) {
            journal->head = sequence;
            journal->version = header.value[TLO_VERSION];
            journal->first = header.value[TLO_FIRST_SEQUENCE];
            journal->has_history = header.value[TLO_HAS_HISTORY] != 0;
            notes->home = header.value[TLO_HOME];
            notes->next_id = header.value[TLO_NEXT_ID];
            memcpy(journal->seal_check, header.secret.bytes, header.secret.size);
        }
    }
}

// False if there is no block below `bound`, or the newest was never finished.
static bool mount_below(tlo_journal *journal, uint32_t bound, tlo_mount *mount) {
    find_head(journal, bound, &mount->notes);
    if (journal->head == 0) {
        return false;
    }
    // A checkpoint in the next block means that its header has been damaged.
    tlo_tail next = find_tail(journal, journal->head + 1);
    if (next.has_checkpoint && journal->head + 1 < bound) {
        tlo_journal_fail(journal, TILLONCE_ERR_DAMAGED);
    }
    journal->spare_stale = next.torn;
    mount->tail = find_tail(journal, journal->head);
    return mount->tail.end != 0;
}

bool tlo_journal_mount(tlo_journal *journal, tlo_mount *mount) {
    *mount = (tlo_mount){0};
    if (!mount_below(journal, UINT32_MAX, mount)) {
        bool has_history = journal->head != journal->first;
        mount->abandoned_block = true;
        if (!mount_below(journal, journal->head, mount)) {
            if (has_history) {
                tlo_journal_fail(journal, TILLONCE_ERR_DAMAGED);
            }
            return false;
        }
    }
    const tillonce_seal *seal = journal->seal;
    if (seal != NULL &&
        !seal->open(seal->context, TLO_MAGIC, sizeof TLO_MAGIC - 1, journal->seal_check, 0)) {
        tlo_journal_fail(journal, TILLONCE_ERR_WRONG_KEY);
    }
    journal->end = mount->tail.end;
    journal->committed_block = journal->head;
    journal->committed_end = mount->tail.end;
    journal->torn_tail = mount->tail.torn;
    return true;
}

// Every later mount must find the same end as this one did, before anyone acts on it. A block with
// traces of a cut is closed for good, since they may not show next time.
bool tlo_journal_take_up_tail(tlo_journal *journal, const tlo_tail *tail) {
    bool rewritable = journal->storage->rewritable;
    journal->must_resume = true;
    // A file goes on at its last checkpoint. Flash goes on past the page that an unseen commit
    // could take, and past that commit's checkpoint.
    journal->out_at = rewritable
                          ? tail->blank_at - journal->align
                          : tlo_align_up(journal, tail->blank_at + FLASH_PAGE + journal->align);
    // A resume without its second checkpoint was cut, and so was a mount that left any other pair.
    bool was_cut = tail->torn || tail->unvouched || tail->paired != tail->resumed;
    if (!was_cut && tlo_journal_fits(journal, 0)) {
        if (!tail->resumed && !rewritable) {
            tlo_journal_resume(journal);
        }
        return true;
    }
    tlo_journal_sync(journal);
    // The spare is about to be erased, and may hold the only other copy of the last commit.
    bool unconfirmed = tail->unvouched || !(tail->torn || tail->resumed);
    if (unconfirmed && tail->blank_at < tlo_block_limit(journal, journal->head)) {
        journal->out_at = tail->blank_at;
        tlo_journal_write_checkpoint(journal);
    }
    return false;
}
