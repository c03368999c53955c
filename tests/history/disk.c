#include "disk.h"

#include "chance.h"

#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FILES_MAX 4
#define FILE_BYTES (8U << 20U)
#define SECTOR 512U
#define SHARED_REGION_BYTES 32768
#define SHARED_REGIONS 4

typedef struct image {
    bool exists;
    size_t size;
    uint8_t bytes[FILE_BYTES];
} image;

typedef struct disk_file {
    char name[64];
    image cached;
    image durable;
    size_t used; // both are blank from here on
} disk_file;

typedef struct handle {
    sqlite3_file base;
    disk_file *file;
} handle;

static struct {
    disk_file files[FILES_MAX];
    _Alignas(uint64_t) uint8_t shared[SHARED_REGIONS][SHARED_REGION_BYTES];
    bool (*has_power)(void);
    bool off;
} disk;

static disk_file *file_named(const char *name) {
    disk_file *file = disk.files;
    while (file->name[0] && strcmp(file->name, name) != 0) {
        if (++file == disk.files + FILES_MAX) {
            abort();
        }
    }
    snprintf(file->name, sizeof file->name, "%s", name);
    return file;
}

static disk_file *file_of(sqlite3_file *open) {
    return ((handle *)open)->file;
}

static void image_copy(const disk_file *file, image *to, const image *from) {
    to->exists = from->exists;
    to->size = from->size;
    memcpy(to->bytes, from->bytes, file->used);
}

static void image_cut(const disk_file *file, image *cut, size_t size) {
    if (size < file->used) {
        memset(cut->bytes + size, 0, file->used - size);
    }
    cut->size = size;
}

static bool may_change(void) {
    disk.off = disk.off || !disk.has_power();
    return !disk.off;
}

static int file_read(sqlite3_file *open, void *data, int size, sqlite3_int64 at) {
    const image *cached = &file_of(open)->cached;
    if (disk.off) {
        return SQLITE_IOERR_READ;
    }
    memcpy(data, cached->bytes + at, (size_t)size);
    return (size_t)(at + size) <= cached->size ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

// The write in which the power fails still reaches the cache, and so may be torn.
static int file_write(sqlite3_file *open, const void *data, int size, sqlite3_int64 at) {
    disk_file *file = file_of(open);
    size_t end = (size_t)(at + size);
    if (disk.off || end > FILE_BYTES / 2) {
        return SQLITE_IOERR_WRITE;
    }
    memcpy(file->cached.bytes + at, data, (size_t)size);
    file->cached.size = end > file->cached.size ? end : file->cached.size;
    file->used = end > file->used ? end : file->used;
    return may_change() ? SQLITE_OK : SQLITE_IOERR_WRITE;
}

static int file_truncate(sqlite3_file *open, sqlite3_int64 size) {
    if (!may_change()) {
        return SQLITE_IOERR_TRUNCATE;
    }
    image_cut(file_of(open), &file_of(open)->cached, (size_t)size);
    return SQLITE_OK;
}

static int file_sync(sqlite3_file *open, int flags) {
    disk_file *file = file_of(open);
    if (!may_change()) {
        return SQLITE_IOERR_FSYNC;
    }
    image_copy(file, &file->durable, &file->cached);
    // SQLite syncs the folder with a new journal.
    for (disk_file *each = disk.files; each < disk.files + FILES_MAX; each++) {
        each->durable.exists = each->durable.exists || each->cached.exists;
    }
    return SQLITE_OK;
}

static int file_size(sqlite3_file *open, sqlite3_int64 *size) {
    *size = (sqlite3_int64)file_of(open)->cached.size;
    return SQLITE_OK;
}

// One connection at a time uses the disk, so locks and barriers have nothing to do.
static int file_close(sqlite3_file *open) {
    return SQLITE_OK;
}

static int file_lock(sqlite3_file *open, int level) {
    return SQLITE_OK;
}

static int file_is_reserved(sqlite3_file *open, int *reserved) {
    *reserved = 0;
    return SQLITE_OK;
}

static int file_control(sqlite3_file *open, int operation, void *argument) {
    if (operation != SQLITE_FCNTL_PERSIST_WAL) {
        return SQLITE_NOTFOUND;
    }
    *(int *)argument = 1;
    return SQLITE_OK;
}

static int file_sector(sqlite3_file *open) {
    return SECTOR;
}

static int file_traits(sqlite3_file *open) {
    return SQLITE_IOCAP_POWERSAFE_OVERWRITE;
}

static int shared_map(sqlite3_file *open, int region, int size, int extend, void volatile **at) {
    *at = disk.shared[region % SHARED_REGIONS];
    return region < SHARED_REGIONS && size == SHARED_REGION_BYTES ? SQLITE_OK : SQLITE_IOERR_SHMMAP;
}

static int shared_lock(sqlite3_file *open, int first, int count, int flags) {
    return SQLITE_OK;
}

static void shared_barrier(sqlite3_file *open) {}

static int shared_unmap(sqlite3_file *open, int removes) {
    memset(disk.shared, 0, sizeof disk.shared);
    return SQLITE_OK;
}

static const sqlite3_io_methods methods = {
    .iVersion = 2,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_sync,
    .xFileSize = file_size,
    .xLock = file_lock,
    .xUnlock = file_lock,
    .xCheckReservedLock = file_is_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector,
    .xDeviceCharacteristics = file_traits,
    .xShmMap = shared_map,
    .xShmLock = shared_lock,
    .xShmBarrier = shared_barrier,
    .xShmUnmap = shared_unmap,
};

static int name_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *open, int flags, int *got) {
    open->pMethods = NULL;
    if (disk.off || !name || !(disk_holds(name) || (flags & SQLITE_OPEN_CREATE))) {
        return SQLITE_CANTOPEN;
    }
    disk_create(name);
    *(handle *)open = (handle){{&methods}, file_named(name)};
    if (got) {
        *got = flags;
    }
    return SQLITE_OK;
}

static int name_delete(sqlite3_vfs *vfs, const char *name, int syncs_folder) {
    disk_file *file = file_named(name);
    if (!may_change()) {
        return SQLITE_IOERR_DELETE;
    }
    image_cut(file, &file->cached, 0);
    file->cached.exists = false;
    image_copy(file, &file->durable, &file->cached);
    return SQLITE_OK;
}

static int name_access(sqlite3_vfs *vfs, const char *name, int flags, int *result) {
    *result = file_named(name)->cached.size != 0;
    return SQLITE_OK;
}

static int name_complete(sqlite3_vfs *vfs, const char *name, int size, char *full) {
    snprintf(full, (size_t)size, "%s", name);
    return SQLITE_OK;
}

void disk_reset(bool (*has_power)(void)) {
    static sqlite3_vfs vfs;
    if (!vfs.zName) {
        vfs = *sqlite3_vfs_find(NULL);
        vfs.szOsFile = sizeof(handle);
        vfs.zName = "disk";
        vfs.xOpen = name_open;
        vfs.xDelete = name_delete;
        vfs.xAccess = name_access;
        vfs.xFullPathname = name_complete;
        sqlite3_vfs_register(&vfs, 1);
    }
    for (disk_file *file = disk.files; file < disk.files + FILES_MAX; file++) {
        image_cut(file, &file->cached, 0);
        file->cached.exists = false;
        image_copy(file, &file->durable, &file->cached);
        file->used = 0;
    }
    disk.has_power = has_power;
    disk.off = false;
}

void disk_cut(void) {
    disk.off = true;
}

// Losing all, or nothing, must be likely too.
static void file_settle(disk_file *file, uint64_t *chance) {
    image *durable = &file->durable;
    uint64_t eighths_kept = chance_next(chance) % 9;
    for (size_t at = 0; at < file->used; at += SECTOR) {
        if (chance_next(chance) % 8 < eighths_kept) {
            memcpy(durable->bytes + at, file->cached.bytes + at, SECTOR);
        }
    }
    durable->exists = durable->exists || (file->cached.exists && chance_next(chance) % 2);
    size_t size = chance_next(chance) % 8 < eighths_kept ? file->cached.size : durable->size;
    image_cut(file, durable, durable->exists ? size : 0);
    image_copy(file, &file->cached, durable);
}

void disk_reboot(uint64_t *chance) {
    for (disk_file *file = disk.files; file < disk.files + FILES_MAX; file++) {
        file_settle(file, chance);
    }
    disk.off = false;
}

bool disk_holds(const char *name) {
    return file_named(name)->cached.exists;
}

void disk_create(const char *name) {
    file_named(name)->cached.exists = true;
}
