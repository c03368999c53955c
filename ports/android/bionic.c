#include "bionic.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>

#define SECTOR_BYTES 4096

int tla_statx(int fd, struct statx *status) {
    struct stat plain;
    if (fstat(fd, &plain) != 0) {
        return -1;
    }
    *status = (struct statx){
        .stx_mask = STATX_INO | STATX_MTIME | STATX_CTIME,
        .stx_ino = plain.st_ino,
        .stx_mtime = {.tv_sec = plain.st_mtim.tv_sec, .tv_nsec = (uint32_t)plain.st_mtim.tv_nsec},
        .stx_ctime = {.tv_sec = plain.st_ctim.tv_sec, .tv_nsec = (uint32_t)plain.st_ctim.tv_nsec},
    };
    return 0;
}

// The source is a damaged store, so a sector that cannot be read becomes a hole.
static bool sectors_copy(int source, int target) {
    struct stat status;
    if (fstat(source, &status) != 0 || ftruncate(target, status.st_size) != 0) {
        return false;
    }
    for (off_t at = 0; at < status.st_size; at += SECTOR_BYTES) {
        char sector[SECTOR_BYTES];
        ssize_t size = pread(source, sector, sizeof sector, at);
        if (size < 0 ? errno != EIO : pwrite(target, sector, (size_t)size, at) != size) {
            return false;
        }
    }
    return fsync(target) == 0;
}

int tla_copy(const char *from, const char *to) {
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) {
        return -1;
    }
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = target >= 0 && sectors_copy(source, target);
    int cause = errno;
    close(source);
    if (target >= 0) {
        close(target);
    }
    if (target >= 0 && !copied) {
        unlink(to);
    }
    errno = cause;
    return copied ? 0 : -1;
}

void tla_wipe(void *data, size_t size) {
    memset(data, 0, size);
    __asm__ volatile("" : : "r"(data) : "memory");
}
