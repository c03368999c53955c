// A private folder for files that mean nothing once this process has ended.
#ifndef SERVER_SCRATCH_H
#define SERVER_SCRATCH_H

#include <limits.h>
#include <stdbool.h>

struct scratch {
    char journal[PATH_MAX]; // a name in the folder
    char folder[PATH_MAX - sizeof "/journal"];
    int lock;
};

// Also removes the folders that crashed servers have left. False after logging why not.
bool scratch_open(struct scratch *scratch);
void scratch_close(const struct scratch *scratch);

#endif
