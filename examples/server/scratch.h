// A private folder for files that mean nothing once this process has ended.
#ifndef SERVER_SCRATCH_H
#define SERVER_SCRATCH_H

#include <limits.h>
#include <stdbool.h>

// The folder's user makes this file first. Until then, no other server takes the folder for
// abandoned.
#define SCRATCH_JOURNAL "journal"

struct scratch {
    char folder[PATH_MAX - NAME_MAX]; // with room for a name in it
    int lock;
};

// Also removes the folders that crashed servers have left. False after logging why not.
bool scratch_open(struct scratch *scratch);
void scratch_close(const struct scratch *scratch);

#endif
