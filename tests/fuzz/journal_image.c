#include "journal_image.h"

#include <string.h>

#include "../../sdk/core/journal/checksum.h"
#include "../../sdk/core/ledger/records.h"
#include "terminal.h"

#define TEXTS 4
#define OLD_VALUES 17U

static struct {
    uint32_t first;
    uint32_t sequence;
    uint32_t at;
    uint32_t end; // of the last record
    uint32_t id;  // the last intent's
    uint32_t home;
    journal_image image;
} pen;

static uint32_t block_start(void) {
    return pen.sequence % terminal.storage.block_count * TERMINAL_BLOCK;
}

static bool fits(size_t size) {
    return pen.at + size <= block_start() + TERMINAL_BLOCK;
}

static void put_frame(uint32_t type, uint32_t length, const void *payload, size_t size) {
    if (!fits(size + TLO_FRAME_BYTES)) {
        return;
    }
    uint8_t *frame = terminal.bytes + pen.at;
    tlo_put32(frame, type | length << 8U);
    memcpy(frame + 4, payload, size);
    uint32_t salt = tlo_salt(&terminal.storage, pen.sequence, pen.at);
    tlo_put32(frame + 4 + size, tlo_crc32(&terminal.storage, 0, frame, 4 + size) ^ salt);
    pen.at += (uint32_t)size + TLO_FRAME_BYTES;
    pen.image.endpoint_bytes += type == TLO_ENDPOINT ? (uint32_t)size + TLO_FRAME_BYTES : 0;
    pen.end = type == TLO_CHECKPOINT ? pen.end : pen.at;
}

static void put_record(input *in, tlo_record *record, uint32_t edits) {
    static char bytes[TEXTS][TERMINAL_BLOCK];
    tlo_text *texts[TEXTS] = {&record->secret, &record->name, &record->label, &record->extra};
    for (; edits > 0; edits--) {
        uint32_t edit = input_byte(in);
        // The kept findings rely on how an edit picks one of the values of version 1.
        bool is_added = edit >= 0xA0 && edit < 0xC0;
        uint32_t which =
            is_added ? OLD_VALUES + edit % (TLO_VALUES - OLD_VALUES) : edit % OLD_VALUES;
        if (which >= TEXTS) {
            record->value[which] = input_number(in);
            continue;
        }
        memset(bytes[which], 'x', TERMINAL_BLOCK);
        size_t size = input_text(in, bytes[which]);
        texts[which]->bytes = bytes[which];
        texts[which]->size = edit < 0xC0 ? (uint32_t)size : input_number(in) % TERMINAL_BLOCK;
    }
    uint8_t frame[TLO_RECORD_HEAD_MAX + TEXTS * TERMINAL_BLOCK + TILLONCE_SEAL_OVERHEAD];
    uint32_t size = tlo_record_encode_head(record, frame);
    const tlo_text in_order[TEXTS] = {record->name, record->label, record->extra, record->secret};
    for (unsigned i = 0; i < TEXTS; i++) {
        if (in_order[i].size != 0) {
            memcpy(frame + size, in_order[i].bytes, in_order[i].size);
            size += in_order[i].size;
        }
    }
    bool has_secret = record->type == TLO_HEADER || record->secret.size != 0;
    if (terminal.config.seal != NULL && has_secret) {
        terminal_seal.seal(NULL, NULL, 0, frame + size, 0);
        size += TILLONCE_SEAL_OVERHEAD;
    }
    put_frame(record->type, size - 4, frame + 4, size - 4);
}

static void put_checkpoint(uint32_t extra_gap) {
    uint32_t align = terminal.storage.unit < 8 ? 8 : terminal.storage.unit;
    if (!fits(1)) {
        return;
    }
    pen.image.lies |= extra_gap != 0;
    terminal.bytes[pen.at] = TLO_COMMIT_END;
    pen.at = (pen.at + align) / align * align;
    put_frame(TLO_CHECKPOINT, pen.at - pen.end + extra_gap, "", 0);
    pen.at += terminal.storage.rewritable || !fits(1) ? 0 : align - TLO_FRAME_BYTES;
}

static void put_header(input *in, uint32_t edits) {
    const tillonce_storage *storage = &terminal.storage;
    tlo_record record = {.type = TLO_HEADER};
    record.name = tlo_text_of(TLO_MAGIC);
    record.value[TLO_VERSION] = TLO_FORMAT_VERSION;
    record.value[TLO_SEQUENCE] = pen.sequence;
    record.value[TLO_FIRST_SEQUENCE] = pen.first;
    record.value[TLO_PREVIOUS_END] = pen.end % TERMINAL_BLOCK;
    record.value[TLO_BLOCK_SIZE] = TERMINAL_BLOCK;
    record.value[TLO_BLOCK_COUNT] = storage->block_count;
    record.value[TLO_LAYOUT] = storage->unit * 2 + storage->rewritable;
    record.value[TLO_HOME] = pen.home;
    record.value[TLO_NEXT_ID] = pen.id + 1;
    pen.at = block_start();
    memset(terminal.bytes + pen.at, storage->blank, TERMINAL_BLOCK);
    put_record(in, &record, edits);
}

static void make_up_amount(input *in, tlo_record *record, unsigned low, unsigned high) {
    static const uint64_t amounts[] = {0, 1, 500, 1250, 1500, INT64_MAX, UINT64_MAX, 1ULL << 63U};
    uint64_t amount = amounts[input_byte(in) % COUNT(amounts)];
    record->value[low] = (uint32_t)amount;
    record->value[high] = (uint32_t)(amount >> 32U);
}

// Its parent and its payment are any of the first ids: itself, a later one, or one in a cycle.
static void make_up_terms(input *in, tlo_record *record) {
    static char reversal[] = "0123456789abcde?reversal/00000000-0000-4000-8000-00000000000?";
    static const uint32_t traits[] = {0,
                                      TLO_FOR_ALL,
                                      TLO_FOR_PART,
                                      TLO_KEEPS_HOLD,
                                      TLO_FOR_ALL | TLO_AWAITS_PARENT,
                                      TLO_AWAITS_PARENT};
    uint32_t choice = input_byte(in);
    uint32_t kin = input_byte(in);
    uint32_t kind = choice % 4;
    record->value[TLO_TRAITS] = traits[choice / 16 % COUNT(traits)];
    record->value[TLO_TRAITS] |=
        choice & 8U ? TILLONCE_ACTION | kind << TLO_ACTION_KIND_SHIFT : kind;
    record->value[TLO_PARENT] = kin % 8;
    record->value[TLO_PAYMENT] = kin / 8 % 8;
    make_up_amount(in, record, TLO_AMOUNT, TLO_AMOUNT_HIGH);
    if ((choice & 4U) != 0) {
        reversal[15] = reversal[sizeof reversal - 2] = record->name.bytes[15];
        record->name = tlo_text_of(reversal);
    }
}

// The flags are those that format version 2 has added.
static void make_up_status(input *in, tlo_record *record) {
    uint32_t choice = input_byte(in);
    record->value[TLO_FLAGS] = choice % 16 << 8U;
    record->value[TLO_STATUS_PAYMENT] = choice / 16 % 8;
    make_up_amount(in, record, TLO_APPROVED, TLO_APPROVED_HIGH);
    make_up_amount(in, record, TLO_TIP, TLO_TIP_HIGH);
}

static void put_plausible(input *in, uint32_t type, uint32_t edits, bool with_money) {
    static const char request[] = "/payments\0{\"of\":\"{parent}\"}";
    char name[] = "0123456789abcde?ref-?";
    tlo_record record = {.type = (uint8_t)type};
    if (tlo_holds_terms(&record)) {
        pen.id++;
        name[15] = name[20] = (char)('0' + pen.id % 64);
        record.name = tlo_text_of(name);
        record.secret.bytes = request;
        record.secret.size = type == TLO_INTENT ? sizeof request - 1 : 0;
        record.value[TLO_BOOT] = terminal.now.boot;
    } else if (tlo_holds_status(&record)) {
        record.value[TLO_STATE] = input_byte(in);
    }
    if (with_money && tlo_holds_terms(&record)) {
        make_up_terms(in, &record);
    } else if (with_money && tlo_holds_status(&record)) {
        make_up_status(in, &record);
    }
    record.value[TLO_ID] = type == TLO_NETWORK || type == TLO_ENDPOINT ? pen.home : pen.id;
    put_record(in, &record, edits);
}

static uint32_t endpoint_hash(void) {
    const char *texts[] = {TERMINAL_URL, "", tillonce_profile_generic.name};
    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT(texts); i++) {
        hash = tlo_crc32(&terminal.storage, hash + 1, texts[i], strlen(texts[i]));
    }
    return hash;
}

journal_image journal_image_write(input *in) {
    uint32_t blocks = terminal.storage.block_count;
    memset(&pen, 0, sizeof pen);
    pen.home = endpoint_hash();
    // No medium survives the erases that would bring it to the last sequence number.
    pen.first = pen.sequence = 2 * blocks + input_number(in) % (1U << 30);
    put_header(in, input_byte(in) / 0xF0);
    while (in->size != 0) {
        char text[INPUT_TEXT_MAX + 1];
        uint32_t choice = input_byte(in);
        uint32_t edits = choice / 16 % 4;
        bool with_money = choice >= 0xC0;
        choice %= 16;
        if (choice <= TLO_ENDPOINT - TLO_COPIED) {
            put_plausible(in, TLO_COPIED + choice, edits, with_money);
        } else if (choice < 12) {
            put_checkpoint(edits == 3 ? input_number(in) : 0);
        } else if (choice == 12) {
            pen.sequence++;
            put_header(in, edits);
        } else if (choice == 13) {
            uint32_t size = (uint32_t)input_text(in, text);
            put_frame(TLO_HEADER + input_byte(in) % 11, size, text, size);
        } else if (choice == 14) {
            uint32_t at = input_number(in) % (blocks * TERMINAL_BLOCK);
            terminal.bytes[at] = (uint8_t)input_byte(in);
        } else {
            uint32_t skip = input_number(in);
            pen.at += fits(skip) ? skip : 0;
            pen.image.lies = true;
        }
    }
    return pen.image;
}
