// Tells a store from a restored copy, without a write or a sync of its own.
//
// The mark is a modification time whose part below the millisecond is a hash of the file's
// identity. A plain copy or any later write loses it. A copy that keeps times has another identity,
// or, when written over the original, a later change time, which no program can set. A mark that is
// lost to a power cut or to coarse timestamps errs on the safe side.
#include "file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <zlib.h>

#define MILLISECOND 1000000
// The kernel stamps the change time from a clock that may lag by a tick.
#define CHANGE_EARLIEST (-20 * MILLISECOND)
#define CHANGE_LATEST (2 * MILLISECOND)
#define TRIES 4

static bool inspect(int fd, struct statx *status) {
    unsigned wanted = STATX_INO | STATX_BTIME | STATX_MTIME | STATX_CTIME;
    return statx(fd, "", AT_EMPTY_PATH, wanted, status) == 0;
}

// Never 0, which is what a file system with coarse timestamps gives every file.
static uint32_t mark_of(const struct statx *status) {
    uint64_t identity[3] = {status->stx_ino};
    if (status->stx_mask & STATX_BTIME) {
        identity[1] = (uint64_t)status->stx_btime.tv_sec;
        identity[2] = status->stx_btime.tv_nsec;
    }
    uint32_t hash = (uint32_t)crc32_z(0, (const unsigned char *)identity, sizeof identity);
    return 1 + hash % (MILLISECOND - 1);
}

bool tl_mark_holds(int fd) {
    struct statx status;
    if (!inspect(fd, &status) || status.stx_mtime.tv_nsec % MILLISECOND != mark_of(&status)) {
        return false;
    }
    double lag = ((double)status.stx_ctime.tv_sec - (double)status.stx_mtime.tv_sec) * 1e9 +
                 ((double)status.stx_ctime.tv_nsec - (double)status.stx_mtime.tv_nsec);
    return lag >= CHANGE_EARLIEST && lag <= CHANGE_LATEST;
}

void tl_mark_set(int fd) {
    struct statx status;
    if (!inspect(fd, &status)) {
        return;
    }
    // The thread may lose the processor between reading the clock and setting the time.
    for (int i = 0; i < TRIES; i++) {
        struct timespec times[2] = {{.tv_nsec = UTIME_OMIT}};
        clock_gettime(CLOCK_REALTIME, &times[1]);
        times[1].tv_nsec += (long)mark_of(&status) - times[1].tv_nsec % MILLISECOND;
        if (futimens(fd, times) != 0 || tl_mark_holds(fd)) {
            return;
        }
    }
}
