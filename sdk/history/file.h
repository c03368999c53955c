// The history's file, which lies beside its store's. These leave the reason in errno.
#ifndef TILLONCE_HISTORY_FILE_H
#define TILLONCE_HISTORY_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

// Room for the endings of the history's name, and of its side files'.
#define TL_HISTORY_NAME_BYTES (PATH_MAX + 64)

typedef struct tl_history_file {
    char path[TL_HISTORY_NAME_BYTES];
    bool exists;
    struct stat status; // as it was found or made
    struct stat store;
} tl_history_file;

// Follows symbolic links to the store, so that all its names lead to one history.
bool tl_history_file_find(tl_history_file *file, const char *store);
// Makes it empty, with mode 0600 and the store's owner.
bool tl_history_file_create(tl_history_file *file);
// True if its name now leads to another file, or to none.
bool tl_history_file_is_gone(const tl_history_file *file);
// Makes an empty file to build its replacement in.
bool tl_history_file_draft(const tl_history_file *file, tl_history_file *draft);
// Puts the draft in its place in one step. It stays, with its side files, under the name in `kept`.
bool tl_history_file_swap(tl_history_file *file, const tl_history_file *draft,
                          char kept[TL_HISTORY_NAME_BYTES]);

#endif
