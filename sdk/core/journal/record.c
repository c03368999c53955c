#include "record.h"

#include <string.h>

#include "../text/compiler.h"
#include "../text/text.h"

const char tlo_magic[] = TLO_MAGIC;

tlo_record *tlo_record_init(tlo_record *record, uint32_t type) {
    record = memset(record, 0, offsetof(tlo_record, core));
    record->type = type;
    return record;
}

void tlo_record_set_text(tlo_record *record, unsigned which, const char *text) {
    record->text[which] = text;
    record->value[which] = (uint32_t)tlo_length(text);
}

static uint8_t *put_number(uint8_t *at, uint32_t value) {
    do {
        *at++ = (uint8_t)(value | 0x80U);
        value >>= 7U;
    } while (value != 0);
    at[-1] &= 0x7FU;
    return at;
}

// The payload is a mask of the values that are not zero, those values, then the texts with the
// secret last. Its size is whatever remains, so the mask takes its place among the numbers.
uint32_t tlo_record_encode_head(tlo_record *record, uint8_t head[TLO_RECORD_HEAD_MAX]) {
    const uint32_t *value = record->value;
    uint32_t mask = 0;
    for (unsigned i = TLO_VALUES - 1; i > 0; i--) {
        mask *= 2;
        if (value[i] != 0) {
            mask++;
        }
    }
    uint8_t *at = head + 4;
    for (unsigned i = 0; i < TLO_VALUES; i++) {
        if (i == 0 || value[i] != 0) {
            at = put_number(at, i == 0 ? mask : value[i]);
        }
    }
    uint32_t size = (uint32_t)(at - head);
    uint32_t payload =
        size - 4 + value[TLO_SECRET] + value[TLO_NAME] + value[TLO_LABEL] + value[TLO_EXTRA];
    record->size = payload + TLO_FRAME_BYTES;
    head[0] = (uint8_t)record->type;
    head[1] = (uint8_t)payload;
    head[2] = (uint8_t)(payload >> 8U);
    head[3] = (uint8_t)(payload >> 16U);
    return size;
}

tlo_record *tlo_record_decode(tlo_record *record, const uint8_t *frame, uint32_t size) {
    record = tlo_record_init(record, frame[0]);
    record->size = size;
    const uint8_t *end = frame + size - 4;
    const uint8_t *at = frame + 4;
    for (unsigned i = 0; i < TLO_VALUES; i++) {
        // The mask is always there, and stays in value 0 until the secret's size is known.
        if (((record->value[0] * 2 + 1) >> i & 1U) == 0) {
            continue;
        }
        uint32_t value = 0;
        unsigned shift = 0;
        do {
            if (at == end || shift > 28) {
                return NULL;
            }
            value |= (*at & 0x7FU) << shift;
            shift += 7;
        } while (*at++ > 0x7F);
        record->value[i] = value;
    }
    for (unsigned i = TLO_NAME; i < TLO_TEXTS; i++) {
        if (record->value[i] > (uint32_t)(end - at)) {
            return NULL;
        }
        record->text[i] = (const char *)at;
        at += record->value[i];
    }
    record->text[TLO_SECRET] = (const char *)at;
    record->value[TLO_SECRET] = (uint32_t)(end - at);
    return record;
}

uint32_t tlo_crc32(const tillonce_storage *storage, uint32_t crc, const void *data, size_t size) {
    // What each value of the four lowest bits leaves behind when it is shifted out.
    static const uint32_t remainders[16] = {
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
        crc = crc >> 4U ^ remainders[crc & 0xFU];
        crc = crc >> 4U ^ remainders[crc & 0xFU];
    }
    return ~crc;
}
