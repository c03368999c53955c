#include "checksum.h"

uint32_t tlo_software_crc32(uint32_t crc, const void *data, size_t size) {
    // What each value of the four lowest bits leaves behind when it is shifted out.
    static const uint32_t remainders[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    const uint8_t *bytes = data;
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = crc >> 4U ^ remainders[crc & 0xFU];
        crc = crc >> 4U ^ remainders[crc & 0xFU];
    }
    return ~crc;
}

uint32_t tlo_crc32(const tillonce_storage *storage, uint32_t crc, const void *data, size_t size) {
    // zlib would take an absent text's NULL as a request to start again.
    if (storage->crc32 != NULL && size != 0) {
        return storage->crc32(crc, data, size);
    }
    return tlo_software_crc32(crc, data, size);
}
