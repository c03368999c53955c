// How much a store can promise to keep.
#include "ledger.h"

// 256 KiB remember 400 references.
#define STORAGE_PER_REF 655U
// The two memos of a finished intent.
#define BYTES_PER_MEMORY 192U
// A block's header, the end of its copy, and the network's record.
#define BLOCK_OVERHEAD_BYTES 128U
// An ordinary endpoint's record.
#define USUAL_ENDPOINT_BYTES 96U
// A small store takes this much if it can, which is one request of 512 bytes.
#define SMALL_CAPACITY 1200U
// What an intent and its verdict take beyond its request and TLO_RECORD_SPARE.
#define INTENT_EXCESS_BYTES 104U

uint32_t tlo_refs_remembered_in(const tillonce_storage *storage, bool has_history) {
    uint32_t refs = storage->block_size * storage->block_count / STORAGE_PER_REF;
    return has_history ? tlo_min(refs, TLO_REFS_BESIDE_ARCHIVE) : refs;
}

// Were live records to take more, no block might have room for a verdict even after compaction.
static uint32_t utmost_live_bytes(const tlo_journal *journal) {
    uint32_t verdict_commit = TLO_VERDICT_BYTES + journal->align + TLO_BLOCK_SLACK;
    uint32_t copy_and_checkpoint = journal->storage->block_size - verdict_commit;
    uint32_t copy = (copy_and_checkpoint / journal->align - 1) * journal->align;
    return (journal->storage->block_count - 1) * (copy - BLOCK_OVERHEAD_BYTES);
}

// The capacity stays well below the utmost. An eighth is left over so that compaction always gains
// something, and a share is set aside for the memory of finished references.
void tlo_ledger_measure(tlo_ledger *ledger) {
    const tlo_journal *journal = &ledger->journal;
    const tillonce_storage *storage = journal->storage;
    uint32_t per_block = storage->block_size - BLOCK_OVERHEAD_BYTES - TLO_BLOCK_SLACK -
                         3 * journal->align - TLO_VERDICT_BYTES;
    uint32_t usable = (storage->block_count - 1) * per_block / 8 * 7;
    ledger->refs_remembered = tlo_refs_remembered_in(storage, journal->has_history);
    uint32_t memories =
        tlo_min(tlo_refs_remembered_in(storage, false) * BYTES_PER_MEMORY, usable / 8 * 5);
    uint32_t least = tlo_min(SMALL_CAPACITY, utmost_live_bytes(journal) - USUAL_ENDPOINT_BYTES);
    ledger->bytes_capacity = tlo_max(usable - memories, least);
    // However small the store, the largest request fits in it when it is empty.
    uint32_t record = tlo_min(journal->work.capacity, storage->block_size / 2);
    ledger->request_max =
        tlo_min(record, ledger->bytes_capacity - INTENT_EXCESS_BYTES) - TLO_RECORD_SPARE;
}

bool tlo_ledger_affords(const tlo_ledger *ledger, uint32_t added, uint32_t freed) {
    uint32_t used = ledger->bytes_used + added - freed;
    return used <= ledger->bytes_capacity &&
           used + ledger->endpoint_bytes <= utmost_live_bytes(&ledger->journal);
}

bool tlo_ledger_affords_endpoint(const tlo_ledger *ledger, uint32_t size) {
    return ledger->bytes_used + ledger->endpoint_bytes + size <=
           utmost_live_bytes(&ledger->journal);
}
