// The check that ends each frame.
#ifndef TILLONCE_JOURNAL_CHECKSUM_H
#define TILLONCE_JOURNAL_CHECKSUM_H

#include <tillonce/ports.h>

// Continues a CRC-32, with the conventions of zlib's.
uint32_t tlo_software_crc32(uint32_t crc, const void *data, size_t size);
// The same, with the storage port's function if it has one.
uint32_t tlo_crc32(const tillonce_storage *storage, uint32_t crc, const void *data, size_t size);

// XORed into a frame's CRC, which ties it to its place and to its block's turn in the ring. Turns
// differ in many bits, so that a torn check does not pass for another's. A header has no salt,
// since it is what tells the turn.
static inline uint32_t tlo_salt(const tillonce_storage *storage, uint32_t sequence, uint32_t at) {
    const uint32_t golden_ratio = 2654435761U;
    return at % storage->block_size == 0 ? 0 : (sequence * golden_ratio + at) * golden_ratio;
}

#endif
