// zlib's CRC-32 for a storage port. The core's own is small, and too slow for long runs.
#ifndef TILLONCE_TESTS_FAST_CRC_H
#define TILLONCE_TESTS_FAST_CRC_H

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

static inline uint32_t fast_crc32(uint32_t crc, const void *data, size_t size) {
    return (uint32_t)crc32_z(crc, data, size);
}

#endif
