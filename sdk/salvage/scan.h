// Finds records in storage that a mount refuses. It trusts no length and no neighbour.
#ifndef TILLONCE_SALVAGE_SCAN_H
#define TILLONCE_SALVAGE_SCAN_H

#include "../core/ledger/records.h"

typedef enum tlr_trust {
    TLR_ABSENT,
    TLR_DOUBTFUL, // an intent that fails its check and still parses
    TLR_MENDED,   // it passes its check once one byte is changed
    TLR_SOUND,
} tlr_trust;

typedef struct tlr_place {
    uint32_t at;
    uint32_t sequence; // of its block
    uint8_t trust;
    bool expected; // it follows a record or a checkpoint, or starts the block
    uint16_t verdict_rank;
} tlr_place;

typedef struct tlr_scanner {
    const tillonce_storage *storage;
    uint8_t *buffer; // holds the record that was read last
    uint32_t buffer_size;
    bool failed; // a read did, other than by an ECC check
    // Of the last scan.
    uint32_t blocks;
    uint32_t unreadable_bytes;
} tlr_scanner;

typedef void tlr_visitor(void *context, tlo_record *record, tlr_place place);

// Reads the record at `at`, in a block with this sequence number.
tlr_trust tlr_read(tlr_scanner *scanner, uint32_t at, uint32_t sequence, bool expected,
                   tlo_record *record);
// True for a header that passes its check, mended or not.
bool tlr_read_header(tlr_scanner *scanner, uint32_t at, tlo_record *header);
// Visits every record of every block, the retired one too, in the order of their offsets.
void tlr_scan(tlr_scanner *scanner, tlr_visitor *visit, void *context);

#endif
