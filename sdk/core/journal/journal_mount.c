// Finds the newest block and the end of its records, and tells a power cut from damage. Nothing is
// written until the whole log has been read and found sound.
#include <string.h>

#include "../ledger/ledger.h"
#include "journal.h"

// A cut program may leave bits that do not show yet, anywhere in its page.
#define FLASH_PAGE 256U
// The most that formatting writes before its checkpoint.
#define FORMAT_BYTES 80U
// The most that is read at once in looking for blanks. Every work buffer holds more.
#define PIECE_BYTES 512U

// What a block's end looks like.
enum tail {
    TORN = 1,     // something follows the records that count
    KEPT = 2,     // some of those records have no checkpoint
    PAIRED = 4,   // the last checkpoint stands right behind another
    RESUMED = 8,  // it lies as far from the records as only a resume puts it
    VOUCHED = 16, // the block has a checkpoint
};

// The end of the last piece that is not blank between `at` and `limit`; `at` if there is none. No
// piece crosses a multiple of `align`.
static uint32_t written_end(tillonce_core *core, uint32_t at, uint32_t limit) {
    uint32_t end = at;
    while (at < limit) {
        uint32_t size = ((core->align - 1) & ~at) % PIECE_BYTES + 1;
        uint8_t *bytes = tlo_journal_get(core, at, size);
        at += size;
        // They are all blank if each equals the next, and a blank one follows.
        bytes[size] = core->storage->blank;
        if (memcmp(bytes, bytes + 1, size) != 0) {
            end = at;
        }
    }
    return end;
}

// On flash a cut write may read well today and not tomorrow. It is sound only if the program after
// it, the checkpoint, was at least begun; if not, nobody has acted on it. For a block's first
// commit any later program will do, as none is made in a block that was not accepted.
static bool commit_was_finished(tillonce_core *core, uint32_t end) {
    uint32_t checkpoint = tlo_align_up(core, end + 1);
    return checkpoint < core->limit && *tlo_journal_get(core, end, 1) == TLO_COMMIT_END &&
           written_end(core, checkpoint, core->end == 0 ? core->limit : checkpoint + core->align) !=
               checkpoint;
}

// Makes this block the head, and returns its `enum tail` bits. Sets `end` behind the records that
// count, or to 0 if the first commit is not whole, and `out_at` to where the blank units begin.
static unsigned find_tail(tillonce_core *core, uint32_t sequence) {
    uint32_t from = tlo_head_set(core, sequence);
    unsigned tail = 0;
    core->end = 0;
    for (uint32_t at = from; (at += core->align) < core->limit;) {
        uint32_t vouched = tlo_checkpoint_read(core, at);
        if (vouched != 0) {
            tail = at == from ? VOUCHED | PAIRED : VOUCHED;
            if (at - vouched > 3 * core->align) {
                tail |= RESUMED;
            }
            core->end = vouched;
            from = tlo_after_checkpoint(core, at);
        }
    }
    uint32_t end = from;
    while (end + TLO_FRAME_BYTES <= core->limit) {
        const tlo_record *record = tlo_journal_parse(core, end);
        if (record == NULL) {
            break;
        }
        end += record->size;
        // A block's first commit is whole only with its last record.
        if (tail != 0 || record->type == TLO_COPIED) {
            tail |= KEPT;
        }
    }
    if ((tail & KEPT) != 0 && (core->rewritable || commit_was_finished(core, end))) {
        core->end = end;
        from = end + 1;
    } else {
        tail &= ~(unsigned)KEPT;
    }
    uint32_t written = written_end(core, from, core->limit);
    if (written != from) {
        tail |= TORN;
    }
    core->out_at = tlo_align_up(core, written);
    return tail;
}

static tillonce_error check_header(const tillonce_core *core, const uint32_t *value,
                                   uint32_t block) {
    if (value[TLO_VERSION] != TLO_FORMAT_VERSION) {
        return TILLONCE_ERR_NEWER;
    }
    if (value[TLO_BLOCK_SIZE] != core->block_size || value[TLO_BLOCK_COUNT] != core->block_count ||
        value[TLO_LAYOUT] != core->layout) {
        return TILLONCE_ERR_GEOMETRY;
    }
    uint32_t sequence = value[TLO_SEQUENCE];
    uint32_t first = value[TLO_FIRST_SEQUENCE];
    if (sequence % core->block_count != block || first < core->block_count || sequence < first ||
        (sequence | (value[TLO_NEXT_ID] - 1)) > INT32_MAX) {
        return TILLONCE_ERR_DAMAGED;
    }
    if (core->config->seal == NULL) {
        return value[TLO_SECRET] != 0 ? TILLONCE_ERR_SEALED : TILLONCE_OK;
    }
    return value[TLO_SECRET] != TILLONCE_SEAL_OVERHEAD ? TILLONCE_ERR_NOT_SEALED : TILLONCE_OK;
}

// Makes the newest block with a sequence number below `bound` the head, takes its header's values
// and returns its tail. The head is 0 if there is none.
static unsigned find_head(tillonce_core *core, uint32_t bound) {
    core->head = 0;
    for (uint32_t block = 0; block < core->block_count; block++) {
        const tlo_record *header = tlo_journal_parse(core, block * core->block_size);
        if (header == NULL || header->type != TLO_HEADER) {
            continue;
        }
        tillonce_error error = check_header(core, header->value, block);
        uint32_t sequence = header->value[TLO_SEQUENCE];
        if (error != TILLONCE_OK) {
            core->error = (uint8_t)error;
            return 0;
        }
        if (sequence > core->head && sequence < bound) {
            memmove(core->header, &header->value[TLO_SEQUENCE], sizeof core->header);
            memcpy(core->seal_check, header->text[TLO_SECRET], header->value[TLO_SECRET]);
        }
    }
    uint32_t head = core->head;
    if (head == 0) {
        return 0;
    }
    // A checkpoint in the next block means that its header has been damaged.
    unsigned next = find_tail(core, head + 1);
    core->spare_stale = (next & TORN) != 0;
    if ((next & VOUCHED) != 0 && core->head < bound) {
        tlo_fail_damaged(core);
    }
    return find_tail(core, head);
}

// A new store seals an empty message for its headers, and an old one must be able to open it.
static void test_key(tillonce_core *core) {
    const tillonce_seal *seal = core->config->seal;
    bool is_new = core->end == 0;
    if (seal != NULL && !(is_new ? seal->seal : seal->open)(
                            seal->context, tlo_magic, sizeof tlo_magic - 1, core->seal_check, 0)) {
        tlo_fail(core, is_new ? TILLONCE_ERR_SEAL : TILLONCE_ERR_WRONG_KEY);
    }
}

// Storage counts as blank when it holds no more than the traces of a format that was cut short.
// Fails the core if it holds more, or may not be formatted. Returns the first block after every
// trace.
static uint32_t require_blank(tillonce_core *core) {
    uint32_t blank_block = 0;
    tillonce_error refusal = TILLONCE_ERR_FOREIGN;
    uint32_t longest = 0;
    for (core->head = 0; core->head < core->block_count; core->head++) {
        uint32_t start = tlo_head_set(core, core->head);
        if (*tlo_journal_get(core, start, 1) == TLO_HEADER) {
            refusal = TILLONCE_ERR_DAMAGED;
        }
        uint32_t written = written_end(core, start, core->limit) - start;
        if (written != 0) {
            blank_block = core->head + 1;
        }
        longest = tlo_max(longest, written);
    }
    // On a file, the checkpoint's unit may hold the first sale too.
    uint32_t traces = tlo_align_up(core, FORMAT_BYTES);
    if (!core->rewritable) {
        traces += core->align;
    }
    if (longest > traces || !core->config->create || core->read_only) {
        tlo_fail(core, refusal);
    }
    return blank_block;
}

// Storage that is refused has failed the core, so the writes here leave it as it is.
static void format(tillonce_core *core) {
    uint32_t blank_block = require_blank(core);
    uint32_t count = core->block_count;
    // This outranks the header of any format that was cut and has left a trace.
    core->first = 2 * count + blank_block;
    core->head = core->first - 1;
    core->home = core->endpoint;
    core->next_id = 1;
    // Erasing first is the last resort, as an erase that is cut would leave something foreign.
    core->spare_erased = blank_block != count;
    tlo_journal_rotate(core);
    if (blank_block == 0) {
        return;
    }
    // A checkpoint among the traces could pass for one of a later block.
    while (--count != 0) {
        core->spare_erased = false;
        tlo_journal_erase_spare(core);
        core->head++;
    }
    core->head = core->first;
}

// Makes sure that every later mount finds the same end as this one did, before anyone acts on it.
// A block with traces of a cut is closed for good, since they may not show next time.
static void settle_tail(tillonce_core *core, unsigned tail) {
    uint32_t blank_at = core->out_at;
    core->must_resume = true;
    // A file goes on at its last checkpoint. Flash goes on past the page that an unseen commit
    // could take, and past that commit's checkpoint.
    core->out_at -= core->align;
    if (!core->rewritable) {
        core->out_at = tlo_align_up(core, blank_at + FLASH_PAGE + core->align);
    }
    // A resume without its second checkpoint was cut, and so was a mount that left any other pair.
    if (tlo_journal_fits(core, 0) && (tail == (VOUCHED | PAIRED | RESUMED) || tail == VOUCHED)) {
        if (tail == VOUCHED && !core->rewritable) {
            tlo_journal_resume(core);
        }
        return;
    }
    tlo_journal_sync(core);
    // The spare is about to be erased, and may hold the only other copy of the last commit.
    if (((tail & KEPT) != 0 || (tail & (TORN | RESUMED)) == 0) && blank_at < core->limit) {
        core->out_at = blank_at;
        tlo_journal_checkpoint(core);
    }
    tlo_journal_rotate(core);
}

static void replay(tillonce_core *core) {
    core->committed = core->end;
    tlo_search_blocks(core, 0, tlo_ledger_apply, NULL);
    // No status may be left without its intent.
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        if (slot->id != 0 && slot->intent_at == 0) {
            tlo_fail_damaged(core);
        }
    }
}

void tlo_journal_mount(tillonce_core *core) {
    unsigned tail = find_head(core, UINT32_MAX);
    bool unfinished = core->end == 0; // the newest block is, or there is none
    bool has_history = core->head != core->first;
    if (unfinished) {
        tail = find_head(core, core->head);
    }
    test_key(core);
    if (core->end != 0) {
        replay(core);
        if (!core->read_only) {
            settle_tail(core, tail);
            if (unfinished) {
                tlo_journal_erase_spare(core);
            }
        }
    } else {
        if (has_history) {
            tlo_fail_damaged(core);
        }
        format(core);
        tail = 0;
    }
    core->counters.torn_tails = (tail & TORN) != 0;
}
