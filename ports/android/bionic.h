// Included ahead of all but the portable sources, so that they run on API level 24.
//
// Each name below is missing from that level, or is forbidden to apps. A forbidden system call
// kills the process, so none can be tried first.
#ifndef TILLONCE_ANDROID_BIONIC_H
#define TILLONCE_ANDROID_BIONIC_H

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/timex.h>
#include <unistd.h>
#include <zlib.h>

// Blocked by seccomp. The date is never vouched for, and the server's Date header serves.
#define adjtimex(clock) (-1)

// From API level 30. The caller falls back to rename(), under its lock.
#define renameat2(from_folder, from, to_folder, to, flags) (errno = EINVAL, -1)

// From API level 30. This gives no birth time.
int tla_statx(int fd, struct statx *status);
#define statx(fd, path, flags, wanted, status) ((void)(wanted), tla_statx(fd, status))

// SELinux forbids hard links. This makes a durable copy.
int tla_copy(const char *from, const char *to);
#define link(from, to) tla_copy(from, to)

// Not in Bionic.
void tla_wipe(void *data, size_t size);
#define explicit_bzero(data, size) tla_wipe(data, size)

// Not in the zlib of older devices. No store is large enough to need it.
#define crc32_z(crc, data, size) crc32(crc, data, (uInt)(size))

#endif
