#include "record.h"

enum {
    NAME_SIZE = 1,
    LABEL_SIZE = 2,
    EXTRA_SIZE = 3,
};

// A mask has a bit for each value that is not zero, from value 1 on.
static uint32_t mask_bit(unsigned index) {
    return 1U << (index - 1);
}

// Seven bits to a byte, lowest first. The top bit says that more follow.
static uint8_t *put_number(uint8_t *at, uint32_t value) {
    for (; value > 0x7F; value >>= 7U) {
        *at++ = (uint8_t)(value | 0x80U);
    }
    *at++ = (uint8_t)value;
    return at;
}

static bool take_number(const uint8_t **at, const uint8_t *end, uint32_t *value) {
    *value = 0;
    for (unsigned shift = 0; shift < 32 && *at < end; shift += 7) {
        uint8_t byte = *(*at)++;
        *value |= (byte & 0x7FU) << shift;
        if (byte <= 0x7F) {
            return true;
        }
    }
    return false;
}

static bool take_text(const uint8_t **at, const uint8_t *end, uint32_t size, tlo_text *text) {
    if (size > (uint32_t)(end - *at)) {
        return false;
    }
    *text = (tlo_text){(const char *)*at, size};
    *at += size;
    return true;
}

uint32_t tlo_record_encode_head(tlo_record *record, uint8_t head[TLO_RECORD_HEAD_MAX]) {
    uint32_t *value = record->value;
    value[NAME_SIZE] = record->name.size;
    value[LABEL_SIZE] = record->label.size;
    value[EXTRA_SIZE] = record->extra.size;
    uint32_t mask = 0;
    for (unsigned i = 1; i < TLO_VALUES; i++) {
        if (value[i] != 0) {
            mask |= mask_bit(i);
        }
    }
    uint8_t *at = put_number(head + TLO_FRAME_START_BYTES, mask);
    for (unsigned i = 1; i < TLO_VALUES; i++) {
        if (value[i] != 0) {
            at = put_number(at, value[i]);
        }
    }
    uint32_t head_size = (uint32_t)(at - head);
    record->size = head_size + record->name.size + record->label.size + record->extra.size +
                   record->secret.size + TLO_CHECK_BYTES;
    tlo_frame_start(head, record->type, record->size - TLO_FRAME_BYTES);
    return head_size;
}

bool tlo_record_decode(tlo_record *record, const uint8_t *frame, uint32_t size) {
    *record = (tlo_record){.type = frame[0], .size = size};
    const uint8_t *at = frame + TLO_FRAME_START_BYTES;
    const uint8_t *end = frame + size - TLO_CHECK_BYTES;
    uint32_t mask;
    if (!take_number(&at, end, &mask)) {
        return false;
    }
    for (unsigned i = 1; i < TLO_VALUES; i++) {
        if ((mask & mask_bit(i)) != 0 && !take_number(&at, end, &record->value[i])) {
            return false;
        }
    }
    return take_text(&at, end, record->value[NAME_SIZE], &record->name) &&
           take_text(&at, end, record->value[LABEL_SIZE], &record->label) &&
           take_text(&at, end, record->value[EXTRA_SIZE], &record->extra) &&
           take_text(&at, end, (uint32_t)(end - at), &record->secret);
}

tillonce_error tlo_header_check(const tlo_record *header, const tillonce_storage *storage) {
    if (header->value[TLO_VERSION] < TLO_OLDEST_VERSION ||
        header->value[TLO_VERSION] > TLO_FORMAT_VERSION) {
        return TILLONCE_ERR_NEWER;
    }
    if (header->value[TLO_BLOCK_SIZE] != storage->block_size ||
        header->value[TLO_BLOCK_COUNT] != storage->block_count ||
        header->value[TLO_LAYOUT] != tlo_layout_of(storage)) {
        return TILLONCE_ERR_GEOMETRY;
    }
    return TILLONCE_OK;
}
