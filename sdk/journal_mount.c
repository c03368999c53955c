// Finds the newest block and the end of its records, and tells a power cut from damage. Nothing is
// written until the whole log has been read and found sound.
#include <string.h>

#include "journal.h"
#include "ledger.h"

// A cut program may leave bits that do not show yet, anywhere in its page.
#define FLASH_PAGE 256U
// The most that formatting writes before its checkpoint.
#define FORMAT_BYTES 80U

typedef struct tail {
    uint32_t checkpoint; // the block's last, or 0
    uint32_t end;        // of the records that count; 0 if the first commit is not whole
    uint32_t free;       // nothing has been written from here on
    bool kept;           // some of those records have no checkpoint
    bool torn;           // something follows them
    bool paired;         // the last checkpoint stands right behind another
    bool resumed;        // it lies as far from the records as only a resume puts it
} tail;

// The end of the last unit that is not blank between `at` and `limit`, or 0.
static uint32_t written_end(tillonce_core *core, uint32_t at, uint32_t limit) {
    uint32_t end = 0;
    uint8_t *bytes = core->out;
    while (at < limit) {
        uint32_t size = tlo_align_up(core, at + 1) - at;
        bool blank = tlo_journal_get(core, at, bytes, size) && bytes[0] == core->storage->blank &&
                     memcmp(bytes, bytes + 1, size - 1) == 0;
        at += size;
        end = blank ? end : at;
    }
    return end;
}

// On flash a cut write may read well today and not tomorrow. It is sound only if the program after
// it, the checkpoint, was at least begun; if not, nobody has acted on it. For a block's `first`
// commit any later program will do, as none is made in a block that was not accepted.
static bool commit_was_finished(tillonce_core *core, uint32_t end, uint32_t limit, bool first) {
    uint32_t checkpoint = tlo_align_up(core, end + 1);
    uint8_t mark = 0;
    return checkpoint < limit && tlo_journal_get(core, end, &mark, 1) && mark == TLO_COMMIT_END &&
           written_end(core, checkpoint, first ? limit : checkpoint + 1) != 0;
}

static void find_tail(tillonce_core *core, tail *found) {
    uint32_t from = tlo_block_start(core, core->head);
    uint32_t limit = from + core->block_size;
    *found = (tail){0};
    for (uint32_t at = from + core->align; at < limit; at += core->align) {
        uint32_t vouched = tlo_checkpoint_read(core, at);
        if (vouched != 0) {
            found->paired = at == from;
            found->resumed = at - vouched > 3 * core->align;
            found->checkpoint = at;
            found->end = vouched;
            from = tlo_after_checkpoint(core, at);
        }
    }
    bool whole = found->checkpoint != 0;
    uint32_t end = from;
    for (; end < limit && tlo_journal_parse(core, end) != NULL; end += core->record.size) {
        whole |= core->record.type == TLO_COPIED;
    }
    if (whole && end != from &&
        (core->storage->rewritable ||
         commit_was_finished(core, end, limit, found->checkpoint == 0))) {
        found->kept = true;
        found->end = end;
        from = end + 1;
    }
    uint32_t written = written_end(core, from, limit);
    found->torn = written != 0;
    found->free = tlo_max(written, tlo_align_up(core, from));
}

static tillonce_error check_header(const tillonce_core *core, const tlo_record *header,
                                   uint32_t block) {
    if (header->value[TLO_VERSION] != TLO_FORMAT_VERSION) {
        return TILLONCE_ERR_NEWER;
    }
    if (header->value[TLO_BLOCK_SIZE] != core->block_size ||
        header->value[TLO_BLOCK_COUNT] != core->block_count ||
        header->value[TLO_LAYOUT] != core->storage->unit * 2 + core->storage->rewritable) {
        return TILLONCE_ERR_GEOMETRY;
    }
    uint32_t sequence = header->value[TLO_SEQUENCE];
    uint32_t first = header->value[TLO_FIRST_SEQUENCE];
    if (sequence % core->block_count != block || first < core->block_count || sequence < first ||
        (sequence | (header->value[TLO_NEXT_ID] - 1)) > INT32_MAX) {
        return TILLONCE_ERR_DAMAGED;
    }
    if (core->config->seal == NULL) {
        return header->value[TLO_SECRET] != 0 ? TILLONCE_ERR_SEALED : TILLONCE_OK;
    }
    return header->value[TLO_SECRET] != TILLONCE_SEAL_OVERHEAD ? TILLONCE_ERR_NOT_SEALED
                                                               : TILLONCE_OK;
}

// Finds the newest block with a sequence number below `limit`, and the end of its records.
static void find_head(tillonce_core *core, uint32_t limit, tail *found) {
    core->head = 0;
    *found = (tail){0};
    for (uint32_t block = 0; block < core->block_count; block++) {
        const tlo_record *header = tlo_journal_parse(core, block * core->block_size);
        if (header == NULL || header->type != TLO_HEADER) {
            continue;
        }
        tlo_fail(core, check_header(core, header, block));
        uint32_t sequence = header->value[TLO_SEQUENCE];
        if (core->error == TILLONCE_OK && sequence > core->head && sequence < limit) {
            core->head = sequence;
            core->first = header->value[TLO_FIRST_SEQUENCE];
            core->home = header->value[TLO_HOME];
            core->next_id = header->value[TLO_NEXT_ID];
            memcpy(core->seal_check, header->text[TLO_SECRET], header->value[TLO_SECRET]);
        }
    }
    if (core->head == 0) {
        return;
    }
    // A checkpoint in the next block means that its header has been damaged.
    core->head++;
    find_tail(core, found);
    if (found->checkpoint != 0 && core->head < limit) {
        tlo_fail(core, TILLONCE_ERR_DAMAGED);
    }
    core->spare_stale = found->torn;
    core->head--;
    find_tail(core, found);
}

// Storage counts as blank when it holds no more than the traces of a format that was cut short.
static void format(tillonce_core *core) {
    const tillonce_core_config *config = core->config;
    uint32_t count = core->block_count;
    uint32_t blank_block = 0; // the first after every trace
    tillonce_error refusal = TILLONCE_ERR_FOREIGN;
    bool usable = config->create && !config->read_only;
    for (uint32_t block = 0; block < count; block++) {
        uint32_t start = block * core->block_size;
        uint32_t written = written_end(core, start, start + core->block_size);
        uint8_t type = 0;
        if (tlo_journal_get(core, start, &type, 1) && type == TLO_HEADER) {
            refusal = TILLONCE_ERR_DAMAGED;
        }
        // On a file, the checkpoint's unit may hold the first sale too.
        usable &= written <= start + tlo_align_up(core, FORMAT_BYTES) +
                                 (core->storage->rewritable ? 0 : core->align);
        blank_block = written == 0 ? blank_block : block + 1;
    }
    if (!usable) {
        tlo_fail(core, refusal);
        return;
    }
    // Erasing is the last resort, as an erase that is cut would leave something foreign.
    for (uint32_t block = 0; blank_block == count && block < count; block++) {
        core->head = block;
        core->spare_erased = false;
        tlo_journal_erase_spare(core);
    }
    const tillonce_seal *seal = config->seal;
    if (seal != NULL && !seal->seal(seal->context, TLO_MAGIC, 8, core->seal_check, 0)) {
        tlo_fail(core, TILLONCE_ERR_SEAL);
    }
    // This outranks the header of any format that was cut and has left a trace.
    core->first = 2 * count + blank_block;
    core->head = core->first - 1;
    core->home = core->endpoint;
    core->next_id = 1;
    core->spare_erased = true;
    tlo_journal_rotate(core);
    // A checkpoint among the traces would pass for one of the next block.
    if (blank_block + 1 == count) {
        tlo_journal_erase_spare(core);
    }
}

// Makes sure that every later mount finds the same end as this one did, before anyone acts on it.
// A block with traces of a cut is closed for good, since they may not show next time.
static void settle_tail(tillonce_core *core, const tail *found) {
    // A resume without its second checkpoint was cut, and so was a mount that left any other pair.
    if (!found->kept && !found->torn && found->paired == found->resumed &&
        tlo_journal_fits(core, 0)) {
        if (!found->resumed && !core->storage->rewritable) {
            tlo_journal_resume(core);
        }
        return;
    }
    tlo_journal_sync(core);
    // The spare is about to be erased, and may hold the only other copy of the last commit.
    if ((found->kept || !(found->torn || found->resumed)) && found->free % core->block_size != 0) {
        core->out_at = found->free;
        tlo_journal_checkpoint(core);
    }
    tlo_journal_rotate(core);
}

void tlo_journal_mount(tillonce_core *core) {
    tail found;
    find_head(core, UINT32_MAX, &found);
    bool unfinished = core->head != 0 && found.end == 0;
    bool has_history = core->head != core->first;
    if (unfinished) {
        find_head(core, core->head, &found);
    }
    if (found.end == 0) {
        if (has_history) {
            tlo_fail(core, TILLONCE_ERR_DAMAGED);
        }
        format(core);
        return;
    }
    const tillonce_seal *seal = core->config->seal;
    if (seal != NULL && !seal->open(seal->context, TLO_MAGIC, 8, core->seal_check, 0)) {
        tlo_fail(core, TILLONCE_ERR_WRONG_KEY);
    }
    core->end = found.end;
    core->committed = found.end;
    core->counters.torn_tails = found.torn;
    for (uint32_t sequence = tlo_oldest_block(core); sequence <= core->head; sequence++) {
        uint32_t end = tlo_block_end(core, sequence);
        // No writer leaves a block so full that its copy would not fit in another.
        if (end - tlo_block_start(core, sequence) + TLO_BLOCK_SLACK / 2 + core->align >
            core->block_size) {
            tlo_fail(core, TILLONCE_ERR_DAMAGED);
        }
        tlo_journal_walk(core, sequence, end, tlo_ledger_apply);
    }
    tlo_ledger_check(core);

    core->must_resume = true;
    // Flash goes on past the page that an unseen commit could take, and past its checkpoint.
    core->out_at = core->storage->rewritable
                       ? found.checkpoint
                       : found.free + tlo_align_up(core, FLASH_PAGE) + core->align;
    if (!core->config->read_only) {
        settle_tail(core, &found);
        if (unfinished) {
            tlo_journal_erase_spare(core);
        }
    }
}
