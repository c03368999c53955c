// Starts a new log.
#include "journal.h"

// The most that formatting writes before its checkpoint.
#define FORMAT_BYTES 80U

// Storage counts as blank when it holds no more than the traces of a format that was cut short.
// Returns how many blocks, from the first on, take in every trace.
static uint32_t require_blank(tlo_journal *journal, bool allowed) {
    // On a file, the checkpoint's unit may hold the first sale too.
    uint32_t longest_trace = tlo_align_up(journal, FORMAT_BYTES);
    if (!journal->storage->rewritable) {
        longest_trace += journal->align;
    }
    tillonce_error refusal = TILLONCE_ERR_FOREIGN;
    uint32_t traced_blocks = 0;
    bool blank = true;
    for (uint32_t block = 0; block < journal->storage->block_count; block++) {
        uint32_t start = tlo_block_start(journal, block);
        uint8_t type;
        if (tlo_journal_read(journal, start, &type, 1) && type == TLO_HEADER) {
            refusal = TILLONCE_ERR_DAMAGED;
        }
        uint32_t end = tlo_journal_written_end(journal, start, tlo_block_limit(journal, block));
        if (end != start) {
            traced_blocks = block + 1;
        }
        blank = blank && end - start <= longest_trace;
    }
    if (!blank || !allowed) {
        tlo_journal_fail(journal, refusal);
    }
    return traced_blocks;
}

// The log begins in the block after the traces, with a sequence number that outranks theirs.
static void begin_log(tlo_journal *journal, tlo_block_notes notes, uint32_t traced_blocks) {
    const tillonce_seal *seal = journal->seal;
    if (seal != NULL &&
        !seal->seal(seal->context, TLO_MAGIC, sizeof TLO_MAGIC - 1, journal->seal_check, 0)) {
        tlo_journal_fail(journal, TILLONCE_ERR_SEAL);
    }
    journal->version = TLO_FORMAT_VERSION;
    journal->first = 2 * journal->storage->block_count + traced_blocks;
    journal->head = journal->first - 1;
    // Erasing first is the last resort, as an erase that is cut would leave something foreign.
    journal->spare_erased = traced_blocks != journal->storage->block_count;
    tlo_journal_begin_block(journal, notes);
}

void tlo_journal_format(tlo_journal *journal, tlo_block_notes notes, bool allowed) {
    uint32_t traced_blocks = require_blank(journal, allowed);
    if (!tlo_journal_is_sound(journal)) {
        return;
    }
    journal->has_history = false; // whatever the header of an unfinished block has said
    begin_log(journal, notes, traced_blocks);
    tlo_journal_end_copy(journal);
    // A checkpoint among the traces could pass for one of a later block.
    if (traced_blocks != 0) {
        tlo_journal_erase_spare(journal);
        for (uint32_t ahead = 2; ahead < journal->storage->block_count; ahead++) {
            tlo_journal_erase(journal, journal->head + ahead);
        }
    }
}

void tlo_journal_overwrite(tlo_journal *journal, tlo_block_notes notes) {
    for (uint32_t block = 0; block < journal->storage->block_count; block++) {
        tlo_journal_erase(journal, block);
    }
    begin_log(journal, notes, 0);
}
