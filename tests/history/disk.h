// SQLite's files, in RAM, on a disk whose power can fail. Until a file is synced, each 512 bytes
// written to it may be kept or lost, a new size may be too, and so may a new file.
#ifndef TILLONCE_TESTS_DISK_H
#define TILLONCE_TESTS_DISK_H

#include <stdbool.h>
#include <stdint.h>

// Becomes SQLite's default, with no files. `has_power` is asked before each write, truncation and
// sync. Once it has said no, every call fails.
void disk_reset(bool (*has_power)(void));
// Cuts the power if it is on, and brings it back. No file may be open.
void disk_reboot(uint64_t *chance);
void disk_cut(void);

bool disk_holds(const char *name);
void disk_create(const char *name);

#endif
