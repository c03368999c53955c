#include "tour_ports.h"

#include <string.h>

uint8_t tour_image[TOUR_SECTOR_BYTES * TOUR_SECTORS];
tour_request tour_started;

static tillonce_error image_read(void *context, uint32_t offset, void *data, uint32_t size) {
    (void)context;
    memcpy(data, tour_image + offset, size);
    return TILLONCE_OK;
}

static tillonce_error image_program(void *context, uint32_t offset, const void *data,
                                    uint32_t size) {
    (void)context;
    for (uint32_t i = 0; i < size; i++) {
        tour_image[offset + i] &= ((const uint8_t *)data)[i];
    }
    return TILLONCE_OK;
}

static tillonce_error image_erase(void *context, uint32_t sector) {
    (void)context;
    memset(&tour_image[sector * TOUR_SECTOR_BYTES], 0xFF, TOUR_SECTOR_BYTES);
    return TILLONCE_OK;
}

const tillonce_flash tour_flash = {
    .read = image_read,
    .program = image_program,
    .erase = image_erase,
    .sector_size = TOUR_SECTOR_BYTES,
    .sector_count = TOUR_SECTORS,
    .unit = 8,
    .blank = 0xFF,
};

static bool sequence_fill(void *context, uint8_t bytes[16]) {
    static uint32_t state = 1;
    (void)context;
    for (size_t i = 0; i < 16; i++) {
        state = state * 1664525U + 1013904223U;
        bytes[i] = (uint8_t)(state >> 24);
    }
    return true;
}

const tillonce_entropy tour_entropy = {.fill = sequence_fill};

static void text_keep(char *kept, size_t capacity, const char *text, size_t size) {
    size = size < capacity ? size : capacity - 1;
    memcpy(kept, text, size);
    kept[size] = '\0';
}

static void request_note(void *context, tillonce_exchange *exchange,
                         const tillonce_request *request) {
    (void)context;
    tour_started.exchange = exchange;
    tour_started.purpose = request->purpose;
    text_keep(tour_started.path, sizeof tour_started.path, request->path, strlen(request->path));
    text_keep(tour_started.body, sizeof tour_started.body, request->body, request->body_size);
}

static void request_forget(void *context, tillonce_exchange *exchange) {
    (void)context, (void)exchange;
    tour_started.exchange = NULL;
}

const tillonce_transport tour_transport = {.start = request_note, .abort = request_forget};
