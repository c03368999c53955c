#include "geometry.h"

#include "scan.h"

uint64_t tlr_stated_size(const tillonce_storage *probe) {
    uint8_t buffer[256];
    tlr_scanner scanner = {.storage = probe, .buffer = buffer, .buffer_size = sizeof buffer};
    for (uint32_t block = 0; block < probe->block_count; block++) {
        tlo_record header;
        if (tlr_read_header(&scanner, block * probe->block_size, &header)) {
            return (uint64_t)header.value[TLO_BLOCK_SIZE] * header.value[TLO_BLOCK_COUNT];
        }
    }
    return 0;
}
