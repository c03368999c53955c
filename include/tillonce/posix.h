// The Linux ports that the easy API uses, for programs that drive the core themselves.
#ifndef TILLONCE_POSIX_H
#define TILLONCE_POSIX_H

#include <tillonce/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TILLONCE_STORE_MIN (256UL * 1024)
#define TILLONCE_STORE_MAX (1024UL * 1024 * 1024)

// A clock that counts sleep, the boot that it belongs to, and the date if the kernel says that it
// is synchronised.
TILLONCE_API tillonce_time tillonce_now(void);

// Random UUIDs. It refuses until the kernel's generator is seeded.
TILLONCE_API extern const tillonce_entropy tillonce_system_entropy;

#define TILLONCE_RUNTIME_FOLDER_MAX 200

// A store in a preallocated file. One thread at a time may use it.
typedef struct tillonce_file tillonce_file;

typedef struct tillonce_file_options {
    const char *path;
    // The size of the store to make if the file is missing, rounded down to whole blocks; 0 to make
    // none. An existing file is never formatted.
    uint32_t create_bytes;
    uint32_t lock_wait_ms; // for another writer to close it
    // A snapshot in memory, taken without the lock.
    bool read_only;
    // For a new store: its seal, or NULL, and its entropy.
    const tillonce_seal *seal;
    const tillonce_entropy *entropy;
    const char *runtime_folder; // as in tillonce_config
    uint32_t reserved[4];
} tillonce_file_options;

// On failure, tillonce_last_error() says why.
TILLONCE_API tillonce_error tillonce_file_open(const tillonce_file_options *options,
                                               tillonce_file **file);
// NULL is allowed.
TILLONCE_API void tillonce_file_close(tillonce_file *file);

// For tillonce_core_config, whose `create` must be false.
TILLONCE_API const tillonce_storage *tillonce_file_storage(const tillonce_file *file);
// Limits that suit the file's size, with one request at a time.
TILLONCE_API tillonce_limits tillonce_file_limits(const tillonce_file *file);

// What failed and the system's reason, once a call has given TILLONCE_ERR_STORAGE; otherwise "".
TILLONCE_API const char *tillonce_file_failure(const tillonce_file *file);

// True if a snapshot differs from the file now. One that looks damaged may then have caught a
// write half done: open it again.
TILLONCE_API bool tillonce_file_is_stale(tillonce_file *file);

#ifdef __cplusplus
}
#endif

#endif
