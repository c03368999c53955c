// The log: a ring of blocks, of which one is spare. See docs/journal-format.md.
//
// The first failure is kept in the core's `error`. After it these functions leave the storage
// alone, so callers need not check between them: reads give noise, and writes move only the
// offsets.
#ifndef TILLONCE_JOURNAL_H
#define TILLONCE_JOURNAL_H

#include "../engine/state.h"

// The room that every accepted intent holds for its verdict.
#define TLO_VERDICT_BYTES 384U
// Kept free at a block's end, so that its copy fits behind a header with longer numbers.
#define TLO_BLOCK_SLACK 32U

typedef void tlo_visitor(tlo_record *record);

// These keep an earlier error. Code that has just seen that there is none may assign `error`
// itself.
void tlo_fail(tillonce_core *core, tillonce_error error);
void tlo_fail_damaged(tillonce_core *core);

// Where the commit begins that follows a checkpoint at `at`.
static inline uint32_t tlo_after_checkpoint(const tillonce_core *core, uint32_t at) {
    return at + (core->rewritable ? TLO_FRAME_BYTES : core->align);
}

// journal_read.c
uint32_t tlo_block_start(const tillonce_core *core, uint32_t sequence);
// Makes this block the head, and returns its start.
uint32_t tlo_head_set(tillonce_core *core, uint32_t sequence);
uint32_t tlo_align_up(const tillonce_core *core, uint32_t at);
// The check of the frame at `at` that has this CRC.
uint32_t tlo_salted(const tillonce_core *core, uint32_t at, uint32_t crc);
// Reads into the work buffer, and returns it. What cannot be read is noise: neither blank nor
// valid.
uint8_t *tlo_journal_get(tillonce_core *core, uint32_t at, uint32_t size);
// Reads the core's record, with its texts in the work buffer. NULL if no valid one stands there.
// One that is valid but outgrows the buffer fails the core.
tlo_record *tlo_journal_parse(tillonce_core *core, uint32_t at);
// Likewise for a record that must be there; it is committed first. For an offset of 0, and after
// a failure, the record is blank: its numbers are 0 and its texts are empty, though not NULL.
tlo_record *tlo_journal_load(tillonce_core *core, uint32_t at);
// Reads a valid checkpoint or a valid record, as asked, or gives 0. For a record it gives the size.
// TLO_FRAME_BYTES must be left in the block.
uint32_t tlo_frame_read(tillonce_core *core, uint32_t at, bool checkpoint);
// Where the records end that a checkpoint at `at` vouches for; 0 if none stands there.
static inline uint32_t tlo_checkpoint_read(tillonce_core *core, uint32_t at) {
    return tlo_frame_read(core, at, true);
}
// Visits the committed records of a block. Each is the core's record, which the visitor may change.
void tlo_journal_walk(tillonce_core *core, uint32_t sequence, tlo_visitor *visit);

// Makes the core's record a blank one of this type and id.
tlo_record *tlo_record_begin(tillonce_core *core, uint32_t type, uint32_t id);

// journal_write.c
// The bytes that the head block can still take; negative if it is overfull.
int32_t tlo_journal_room(const tillonce_core *core);
static inline bool tlo_journal_fits(const tillonce_core *core, uint32_t size) {
    return tlo_journal_room(core) >= (int32_t)size;
}
// Compacts until `size` bytes fit, which overwrites the core's record and the work buffer. When a
// whole lap is not enough, a write that `must` happen makes the store remember fewer references. If
// that is not enough either, a core with live intents fails.
bool tlo_journal_make_room(tillonce_core *core, uint32_t size, bool must);
// Sets the record's place and size, and returns it. The caller has made room.
tlo_record *tlo_journal_append(tlo_record *record);
// Commits unless all that waits is lazy.
void tlo_journal_flush(tillonce_core *core);
void tlo_journal_sync(tillonce_core *core);
void tlo_journal_checkpoint(tillonce_core *core);
// Marks where writing goes on after a mount, if that is still to do.
void tlo_journal_resume(tillonce_core *core);
void tlo_journal_erase_spare(tillonce_core *core);
void tlo_journal_rotate(tillonce_core *core);
// Calls the port's `vouch`, if the store holds proof that an intent was never sent.
void tlo_journal_vouch(tillonce_core *core);

// journal_mount.c: finds the log and replays it, or formats blank storage.
void tlo_journal_mount(tillonce_core *core);

#endif
