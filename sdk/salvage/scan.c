#include "scan.h"

#include <string.h>

#include "../core/journal/journal.h"

#define CRC_POLYNOMIAL 0xEDB88320U
// No store lives through this many blocks, so a larger number comes from chance bytes.
#define SEQUENCE_MAX (1U << 28U)

// Units that fail their ECC check read as blank.
static void get(tlr_scanner *scanner, uint32_t at, uint8_t *data, uint32_t size) {
    const tillonce_storage *storage = scanner->storage;
    if (storage->read(storage->context, at, data, size) == TILLONCE_OK) {
        return;
    }
    for (uint32_t done = 0, piece = 0; done < size; done += piece) {
        piece = tlo_min(size - done, storage->unit - (at + done) % storage->unit);
        tillonce_error error = storage->read(storage->context, at + done, data + done, piece);
        if (error != TILLONCE_OK) {
            scanner->failed |= error != TILLONCE_ERR_UNREADABLE;
            memset(data + done, storage->blank, piece);
        }
    }
}

static uint8_t get_byte(tlr_scanner *scanner, uint32_t at) {
    uint8_t byte;
    get(scanner, at, &byte, 1);
    return byte;
}

// Whether the core could have written it. The target must not refuse what is copied to it.
static bool decode(tlr_scanner *scanner, uint32_t size, tlo_record *record) {
    if (!tlo_is_record_type(scanner->buffer[0]) ||
        !tlo_record_decode(record, scanner->buffer, size)) {
        return false;
    }
    if (record->type == TLO_HEADER) {
        return tlo_text_equals(record->name, tlo_text_of(TLO_MAGIC));
    }
    return tlo_record_is_plausible(record);
}

// Loads a frame as if it began with `word`, and returns how its check differs from the right one.
static uint32_t frame_load(tlr_scanner *scanner, uint32_t at, uint32_t word, uint32_t salt) {
    uint32_t covered = (word >> 8U) + 4;
    uint8_t *frame = scanner->buffer;
    get(scanner, at, frame, covered + 4);
    tlo_put32(frame, word);
    return tlo_crc32(scanner->storage, 0, frame, covered) ^ salt ^ tlo_get32(frame + covered);
}

// One wrong byte leaves a difference that is that byte's error, carried through the CRC of all
// that follows. Running the CRC backwards finds the place where it fits in a byte again.
static bool frame_mend(uint8_t *frame, uint32_t covered, uint32_t difference) {
    for (unsigned shift = 0; shift < 32; shift += 8) {
        if ((difference & ~(0xFFU << shift)) == 0) {
            return true; // the byte is in the check itself
        }
    }
    for (uint32_t at = covered; at-- > 0;) {
        for (unsigned bit = 0; bit < 8; bit++) {
            bool carried = difference >> 31U != 0;
            difference = carried ? (difference ^ CRC_POLYNOMIAL) << 1U | 1U : difference << 1U;
        }
        if (difference <= 0xFF && (at == 0 || at > 3)) {
            frame[at] ^= (uint8_t)difference;
            return true;
        }
    }
    return false;
}

// A wrong byte in the length misplaces the check, so every other value of it is tried. Returns the
// frame's size, or 0.
static uint32_t length_mend(tlr_scanner *scanner, uint32_t at, uint32_t word, uint32_t salt,
                            uint32_t room) {
    for (unsigned shift = 8; shift < 32; shift += 8) {
        for (uint32_t change = 1; change <= 0xFF; change++) {
            uint32_t guess = word ^ change << shift;
            uint32_t size = (guess >> 8U) + TLO_FRAME_BYTES;
            uint8_t next = size < room ? get_byte(scanner, at + size) : 0;
            if ((tlo_is_record_type(next) || next == TLO_COMMIT_END) &&
                frame_load(scanner, at, guess, salt) == 0) {
                return size;
            }
        }
    }
    return 0;
}

static bool has_uuid(const tlo_record *intent) {
    const uint8_t *key = (const uint8_t *)intent->name.bytes;
    return key[6] >> 4U == 4 && key[8] >> 6U == 2;
}

// Chance bytes would now and then be mended into a record, or parse as an intent. So more is asked
// of them where no record is `expected`.
tlr_trust tlr_read(tlr_scanner *scanner, uint32_t at, uint32_t sequence, bool expected,
                   tlo_record *record) {
    uint32_t offset = at % scanner->storage->block_size;
    uint32_t room = tlo_min(scanner->storage->block_size - offset, scanner->buffer_size + 1);
    if (room <= TLO_FRAME_BYTES) {
        return TLR_ABSENT;
    }
    get(scanner, at, scanner->buffer, 4);
    uint32_t word = tlo_get32(scanner->buffer);
    uint32_t size = (word >> 8U) + TLO_FRAME_BYTES;
    uint32_t salt = tlo_salt(scanner->storage, sequence, at);
    bool typed = tlo_is_record_type(word & 0xFFU);
    if (!expected && !(typed && size < room)) {
        return TLR_ABSENT;
    }
    if (size < room) {
        uint32_t difference = frame_load(scanner, at, word, salt);
        if ((difference == 0 || (expected && frame_mend(scanner->buffer, size - 4, difference))) &&
            decode(scanner, size, record)) {
            return difference == 0 ? TLR_SOUND : TLR_MENDED;
        }
    }
    uint32_t mended_size = expected && typed ? length_mend(scanner, at, word, salt, room) : 0;
    if (mended_size != 0 && decode(scanner, mended_size, record)) {
        return TLR_MENDED;
    }
    size = tlo_min(size, room - 1);
    get(scanner, at, scanner->buffer, size);
    bool parses = decode(scanner, size, record) && tlo_holds_terms(record);
    return parses && (expected || has_uuid(record)) ? TLR_DOUBTFUL : TLR_ABSENT;
}

bool tlr_read_header(tlr_scanner *scanner, uint32_t at, tlo_record *header) {
    return tlr_read(scanner, at, 0, true, header) >= TLR_MENDED && header->type == TLO_HEADER;
}

// The sequence number under which these bytes are a checkpoint, or 0.
static uint32_t checkpoint_read(tlr_scanner *scanner, uint32_t at, uint32_t *vouched) {
    const tillonce_storage *storage = scanner->storage;
    uint8_t frame[TLO_FRAME_BYTES];
    get(scanner, at, frame, sizeof frame);
    uint32_t gap = tlo_frame_length(frame);
    if (frame[0] != TLO_CHECKPOINT || gap >= at % storage->block_size) {
        return 0;
    }
    *vouched = at - gap;
    // Each bit of the sequence number flips that bit of the salt, and no lower one.
    uint32_t salt = tlo_get32(frame + 4) ^ tlo_crc32(storage, 0, frame, 4);
    uint32_t sequence = 0;
    for (uint32_t bit = 1; bit != 0; bit <<= 1U) {
        sequence |= (tlo_salt(storage, sequence, at) ^ salt) & bit;
    }
    return sequence;
}

// From the block's header or, with that gone, from what its checkpoints were salted with: the
// first number that two in a row agree on, or else the last. 0 if there is none.
static uint32_t sequence_find(tlr_scanner *scanner, uint32_t block) {
    const tillonce_storage *storage = scanner->storage;
    uint32_t start = block * storage->block_size;
    tlo_record header;
    if (tlr_read_header(scanner, start, &header)) {
        return header.value[TLO_SEQUENCE];
    }
    uint32_t found = 0;
    for (uint32_t at = start; at < start + storage->block_size; at += tlo_align_of(storage)) {
        uint32_t vouched = 0;
        uint32_t sequence = checkpoint_read(scanner, at, &vouched);
        if (sequence == 0 || sequence >= SEQUENCE_MAX || sequence % storage->block_count != block ||
            at - vouched > tlo_align_of(storage)) {
            continue;
        }
        if (sequence == found) {
            break;
        }
        found = sequence;
    }
    return found;
}

// The first offset from `at` on that is not blank, or `end`.
static uint32_t blanks_skip(tlr_scanner *scanner, uint32_t at, uint32_t end) {
    uint8_t bytes[64];
    while (at < end) {
        uint32_t size = tlo_min(end - at, sizeof bytes);
        get(scanner, at, bytes, size);
        for (uint32_t i = 0; i < size; i++, at++) {
            if (bytes[i] != scanner->storage->blank) {
                return at;
            }
        }
    }
    return end;
}

typedef struct stretch {
    uint32_t sequence;
    uint32_t at;
    uint32_t end;
    bool vouched; // all of it is records, so blank bytes in it are lost ones
} stretch;

static void stretch_scan(tlr_scanner *scanner, stretch span, tlr_visitor *visit, void *context) {
    bool expected = true;
    for (uint32_t at = span.at; at < span.end && !scanner->failed;) {
        tlo_record record;
        tlr_trust trust = span.sequence == 0
                              ? TLR_ABSENT
                              : tlr_read(scanner, at, span.sequence, expected, &record);
        uint32_t next = trust >= TLR_MENDED ? at + record.size : at + 1;
        if (trust < TLR_MENDED) {
            uint8_t byte = get_byte(scanner, at);
            bool harmless = byte == scanner->storage->blank || (expected && byte == TLO_COMMIT_END);
            next = blanks_skip(scanner, next, span.end);
            scanner->unreadable_bytes += span.vouched ? next - at : !harmless;
        }
        if (trust != TLR_ABSENT) {
            visit(context, &record, (tlr_place){at, span.sequence, (uint8_t)trust, expected, 0});
        }
        expected = trust >= TLR_MENDED;
        at = next;
    }
}

// Where the next block's header says that this one's records end, or 0.
static uint32_t stated_end(tlr_scanner *scanner, uint32_t block, uint32_t sequence) {
    const tillonce_storage *storage = scanner->storage;
    tlo_record next;
    bool stated =
        sequence != 0 &&
        tlr_read_header(scanner, (block + 1) % storage->block_count * storage->block_size, &next) &&
        next.value[TLO_SEQUENCE] == sequence + 1 &&
        next.value[TLO_PREVIOUS_END] < storage->block_size;
    return stated ? next.value[TLO_PREVIOUS_END] : 0;
}

// As in a mount, what lies between a checkpoint and the end that it vouches for never counted.
static void block_scan(tlr_scanner *scanner, uint32_t block, tlr_visitor *visit, void *context) {
    const tillonce_storage *storage = scanner->storage;
    uint32_t align = tlo_align_of(storage);
    stretch span = {sequence_find(scanner, block), block * storage->block_size, 0, true};
    uint32_t stated = stated_end(scanner, block, span.sequence);
    uint32_t limit = span.at + (stated != 0 ? stated : storage->block_size);
    scanner->blocks += span.sequence != 0;
    for (uint32_t at = span.at + align; at < limit && span.sequence != 0; at += align) {
        if (checkpoint_read(scanner, at, &span.end) == span.sequence) {
            stretch_scan(scanner, span, visit, context);
            span.at = tlo_after_checkpoint(storage, at);
        }
    }
    span.end = limit;
    span.vouched = stated != 0;
    stretch_scan(scanner, span, visit, context);
}

void tlr_scan(tlr_scanner *scanner, tlr_visitor *visit, void *context) {
    scanner->blocks = 0;
    scanner->unreadable_bytes = 0;
    for (uint32_t block = 0; block < scanner->storage->block_count; block++) {
        block_scan(scanner, block, visit, context);
    }
}
