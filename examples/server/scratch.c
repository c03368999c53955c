// A folder is locked for as long as its server lives. That tells it from a crashed server's, and
// keeps systemd's cleaning of old temporary files away.
#include "scratch.h"

#include "support.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "tillonce-provider-"

static int folder_open(int parent, const char *name) {
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

// Takes over `folder`, which is `name` in `parent`.
static void folder_remove(int parent, const char *name, int folder) {
    DIR *files = fdopendir(folder);
    if (!files) {
        close(folder);
        return;
    }
    for (const struct dirent *file; (file = readdir(files));) {
        unlinkat(folder, file->d_name, 0);
    }
    unlinkat(parent, name, AT_REMOVEDIR);
    closedir(files);
}

// One with no journal yet may belong to a server that is about to lock it.
static bool is_abandoned(int folder) {
    struct stat status;
    return fstat(folder, &status) == 0 && status.st_uid == geteuid() &&
           faccessat(folder, SCRATCH_JOURNAL, F_OK, 0) == 0 &&
           flock(folder, LOCK_EX | LOCK_NB) == 0;
}

static void abandoned_remove(const char *base) {
    DIR *entries = opendir(base);
    if (!entries) {
        return;
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        bool is_ours = strncmp(entry->d_name, PREFIX, strlen(PREFIX)) == 0;
        int folder = is_ours ? folder_open(dirfd(entries), entry->d_name) : -1;
        if (folder >= 0 && is_abandoned(folder)) {
            folder_remove(dirfd(entries), entry->d_name, folder);
        } else if (folder >= 0) {
            close(folder);
        }
    }
    closedir(entries);
}

bool scratch_open(struct scratch *scratch) {
    const char *base = getenv("TMPDIR");
    base = base && base[0] ? base : P_tmpdir;
    abandoned_remove(base);
    snprintf(scratch->folder, sizeof scratch->folder, "%s/" PREFIX "XXXXXX", base);
    scratch->lock = mkdtemp(scratch->folder) ? folder_open(AT_FDCWD, scratch->folder) : -1;
    if (scratch->lock < 0 || flock(scratch->lock, LOCK_EX) != 0) {
        log_line("cannot make a folder in %s for the provider's journal: %s", base,
                 strerror(errno));
        return false;
    }
    return true;
}

void scratch_close(const struct scratch *scratch) {
    folder_remove(AT_FDCWD, scratch->folder, scratch->lock);
}
