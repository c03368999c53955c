// The file port's inside: file.c reads and writes, file_open.c locks and creates, and file_mark.c
// tells a store from a copy of it.
#ifndef TILLONCE_POSIX_FILE_H
#define TILLONCE_POSIX_FILE_H

#include <tillonce/posix.h>

#define TL_FILE_UNIT 4096U
#define TL_FILE_WINDOW (64U * 1024)
#define TL_FILE_SPANS 8

typedef struct tl_span {
    uint32_t offset;
    uint32_t size;
} tl_span;

struct tillonce_file {
    tillonce_storage storage;
    int fd;
    uint32_t size;
    uint8_t *snapshot; // the whole file, for a reader
    tl_span unsynced[TL_FILE_SPANS];
    size_t unsynced_count;
    uint64_t syncs; // that succeeded
    char failure[128];
    tl_span cached; // what the window holds
    uint8_t window[TL_FILE_WINDOW];
};

// The largest size up to `size` that is a whole number of blocks.
uint32_t tl_file_round(uint32_t size);
// Sets up `storage` for a file of a size that tl_file_round() leaves as it is.
void tl_file_attach(tillonce_file *file, uint32_t size);

// These leave the reason in errno.
bool tl_file_read(const tillonce_file *file, uint32_t offset, void *data, uint32_t size);
bool tl_file_zero(tillonce_file *file, tl_span span);

void tl_mark_set(int fd);
bool tl_mark_holds(int fd);

#endif
