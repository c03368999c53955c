// The journal's records: their types, their fields and their encoding. See docs/journal-format.md.
#ifndef TILLONCE_RECORD_H
#define TILLONCE_RECORD_H

#include <tillonce/core.h>

#include "../text/uuid.h"

#define TLO_FORMAT_VERSION 1
#define TLO_MAGIC "tillonce"
extern const char tlo_magic[sizeof TLO_MAGIC];

// No type byte occurs in UTF-8, or in blank storage.
enum tlo_record_type {
    TLO_HEADER = 0xF5,     // begins a block
    TLO_CHECKPOINT = 0xF6, // proves that the commit before it was complete
    TLO_COPIED = 0xF7,     // ends a block's first commit: the oldest block is needed no more
    TLO_INTENT = 0xF8,
    TLO_STATUS = 0xF9,
    // What is remembered of those two after the acknowledgement.
    TLO_INTENT_MEMO = 0xFA,
    TLO_STATUS_MEMO = 0xFB,
    TLO_ACKNOWLEDGED = 0xFC,
    TLO_LINK = 0xFD,
    TLO_ENDPOINT = 0xFE,
};
#define TLO_MEMO_OF(type) ((type) | 2U)

// Follows a commit's last record. No half-programmed type byte looks like it.
#define TLO_COMMIT_END 0x0F

// A record is up to 17 values. The first four are the sizes of its texts.
enum {
    TLO_SECRET,
    TLO_NAME,
    TLO_LABEL,
    TLO_EXTRA,
    TLO_TEXTS,
    TLO_ID = TLO_TEXTS,
    TLO_VALUES = 17
};

// NAME is the magic; SECRET is an empty sealed message, which tests the key.
enum tlo_header_value {
    TLO_VERSION = TLO_ID,
    TLO_SEQUENCE,
    TLO_FIRST_SEQUENCE,
    TLO_PREVIOUS_END,
    TLO_BLOCK_SIZE,
    TLO_BLOCK_COUNT,
    TLO_LAYOUT, // unit * 2 + rewritable
    TLO_HOME,   // the first endpoint's hash; an intent holds its own XOR this one
    TLO_NEXT_ID,
};
#define TLO_HEADER_VALUES (TLO_NEXT_ID + 1 - TLO_SEQUENCE)

// NAME is the key's 16 bytes and the reference, LABEL the tag, EXTRA the parent's provider id.
// SECRET is the path, a NUL and the body.
enum tlo_intent_value {
    TLO_TRAITS = TLO_ID + 1,
    TLO_WALL,
    TLO_BOOT,
    TLO_TICKS,
    TLO_SEND_WITHIN, // milliseconds XOR the default, so that the usual one takes no room
    TLO_KEY_TTL,     // milliseconds + 1, so that "unstated" takes no room
    TLO_AMOUNT,
    TLO_CURRENCY,
    TLO_ENDPOINT_HASH,
    TLO_AMOUNT_HIGH,
    TLO_PARENT,
    TLO_ACKNOWLEDGES,
};
#define TLO_USUAL_SEND_WITHIN 300000U

enum tlo_trait {
    TLO_KIND_MASK = 0x07,
    TLO_METHOD_SHIFT = 3,
    TLO_METHOD_MASK = 0x18,
    TLO_WALL_IS_FLOOR = 0x20, // the record was made at some time after its WALL
    TLO_FORWARDED = 0x40,
    TLO_AWAITS_PARENT = 0x80,
    TLO_MOVED = 0x100,
};

// NAME is the provider's id, LABEL the resolver's note, SECRET the answer.
enum tlo_status_value {
    TLO_STATE = TLO_ID + 1, // state + reason * 8
    TLO_HTTP_STATUS,
    TLO_ATTEMPTS,
    TLO_FLAGS,
    TLO_FIRST_SENT, // the least age, in milliseconds, at the first send
    TLO_AGE,        // the least age, in units of 2^20 ms, at this record
    TLO_APPROVED,
    TLO_APPROVED_HIGH,
};
#define TLO_AGE_SHIFT 20U

// ID is the endpoint's hash. TRAITS, WALL, BOOT and TICKS stamp it as they do an intent.
enum tlo_link_value {
    TLO_PATIENCE = TLO_TICKS + 1,
    TLO_LOSS,
    TLO_HOLD
};

// An endpoint has its hash in ID, and URL, account and profile in NAME, LABEL and EXTRA.

typedef struct tlo_record {
    uint32_t type;
    uint32_t at;   // its offset in storage
    uint32_t size; // there, with its frame
    const char *text[TLO_TEXTS];
    uint32_t value[TLO_VALUES];
    tillonce_core *core; // whose journal it is in, or goes to
} tlo_record;

// The type and length before a payload, and the check after it.
#define TLO_FRAME_BYTES 8
#define TLO_RECORD_HEAD_MAX (4 + 3 + 5 * (TLO_VALUES - 1))

// Clears all but `core`.
tlo_record *tlo_record_init(tlo_record *record, uint32_t type);
void tlo_record_set_text(tlo_record *record, unsigned which, const char *text);

// Writes all that precedes the texts, returns its size, and sets the record's `size`.
uint32_t tlo_record_encode_head(tlo_record *record, uint8_t head[TLO_RECORD_HEAD_MAX]);

// Parses the `size` bytes of a whole frame. The texts point into it. The check is not verified.
// NULL if they are no record.
tlo_record *tlo_record_decode(tlo_record *record, const uint8_t *frame, uint32_t size);

// Continues a CRC-32, with the storage port's function if it has one.
uint32_t tlo_crc32(const tillonce_storage *storage, uint32_t crc, const void *data, size_t size);

// XORed into a record's CRC, which ties it to its place and to its block's turn in the ring.
// A header has none. Turns differ in many bits, so that a torn check does not pass for another's.
static inline uint32_t tlo_salt(uint32_t sequence, uint32_t at) {
    return (sequence * 2654435761U + at) * 2654435761U;
}

static inline uint32_t tlo_get32(const uint8_t bytes[4]) {
    return bytes[0] | (uint32_t)bytes[1] << 8U | (uint32_t)bytes[2] << 16U |
           (uint32_t)bytes[3] << 24U;
}

static inline void tlo_put32(uint8_t bytes[4], uint32_t value) {
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8U);
    bytes[2] = (uint8_t)(value >> 16U);
    bytes[3] = (uint8_t)(value >> 24U);
}

static inline int64_t tlo_join64(uint32_t low, uint32_t high) {
    return (int64_t)((uint64_t)high << 32U | low);
}

#endif
