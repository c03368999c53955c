#include "record.h"

#include <string.h>

#include "text.h"

void tlo_record_init(tlo_record *record, uint32_t type) {
    memset(record, 0, offsetof(tlo_record, core));
    record->type = type;
}

void tlo_record_set_text(tlo_record *record, unsigned which, const char *text) {
    record->text[which] = text;
    record->value[which] = (uint32_t)tlo_length(text);
}

// The payload is a mask of the values that are not zero, those values, then the texts with the
// secret last. Its size is whatever remains, so the mask takes its place among the numbers.
uint32_t tlo_record_encode_head(tlo_record *record, uint8_t head[TLO_RECORD_HEAD_MAX]) {
    uint32_t mask = 0;
    uint32_t payload = 0;
    for (unsigned i = TLO_VALUES - 1; i > 0; i--) {
        mask = mask << 1U | (record->value[i] != 0);
    }
    uint32_t size = 4;
    for (unsigned i = 0; i < TLO_VALUES; i++) {
        payload += i < TLO_TEXTS ? record->value[i] : 0;
        uint32_t value = i == 0 ? mask : record->value[i];
        for (bool more = i == 0 || value != 0; more; value >>= 7U) {
            more = value > 0x7F;
            head[size++] = (uint8_t)(more ? value | 0x80U : value);
        }
    }
    payload += size - 4;
    record->size = payload + TLO_FRAME_BYTES;
    tlo_put32(head, record->type | payload << 8U);
    return size;
}

bool tlo_record_decode(tlo_record *record, const uint8_t *frame, uint32_t size) {
    tlo_record_init(record, frame[0]);
    record->size = size;
    uint32_t at = 4;
    uint32_t end = size - 4;
    for (unsigned i = 0; i < TLO_VALUES; i++) {
        bool more = i == 0 || (record->value[0] >> (i - 1) & 1U) != 0;
        for (unsigned shift = 0; more; shift += 7) {
            if (at == end || shift > 28) {
                return false;
            }
            more = frame[at] > 0x7F;
            record->value[i] |= (frame[at++] & 0x7FU) << shift;
        }
    }
    for (unsigned i = TLO_NAME; i < TLO_TEXTS; i++) {
        if (record->value[i] > end - at) {
            return false;
        }
        record->text[i] = (const char *)frame + at;
        at += record->value[i];
    }
    record->text[TLO_SECRET] = (const char *)frame + at;
    record->value[TLO_SECRET] = end - at;
    return true;
}

uint32_t tlo_crc32(const tillonce_storage *storage, uint32_t crc, const void *data, size_t size) {
    static const uint32_t nibbles[16] = {
        0x00000000, 0x1DB71064, 0x3B6E20C8, 0x26D930AC, 0x76DC4190, 0x6B6B51F4,
        0x4DB26158, 0x5005713C, 0xEDB88320, 0xF00F9344, 0xD6D6A3E8, 0xCB61B38C,
        0x9B64C2B0, 0x86D3D2D4, 0xA00AE278, 0xBDBDF21C,
    };
    // zlib would take an absent text's NULL as a request to start again.
    if (storage->crc32 != NULL && size != 0) {
        return storage->crc32(crc, data, size);
    }
    const uint8_t *bytes = data;
    crc = ~crc;
    for (size_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        crc = crc >> 4U ^ nibbles[crc & 0xFU];
        crc = crc >> 4U ^ nibbles[crc & 0xFU];
    }
    return ~crc;
}
