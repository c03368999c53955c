// Reads a seal key from a file. No message quotes what the file holds.
#include "../../sdk/report/report.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/posix.h>
#include <tillonce/seal.h>

#define KEY_BYTES TILLONCE_SEAL_KEY_BYTES
#define FILE_MAX 1024
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct key_file {
    const char *path;
    uint8_t bytes[FILE_MAX + 1];
    size_t size;
    uint8_t key[KEY_BYTES];
} key_file;

static tillonce_error refuse(const key_file *file, const char *why) {
    return TL_FAIL(TILLONCE_ERR_CONFIG,
                   "%s: not a seal key: %s. A key is 32 random bytes or 64 hex digits, as from "
                   "\"openssl rand -hex 32\"",
                   file->path, why);
}

static tillonce_error file_read(key_file *file) {
    FILE *stream = fopen(file->path, "rbe");
    bool failed = !stream;
    if (stream) {
        setvbuf(stream, NULL, _IONBF, 0); // so that no buffer of the library's keeps the key
        file->size = fread(file->bytes, 1, sizeof file->bytes, stream);
        failed = ferror(stream) != 0;
    }
    int cause = errno;
    if (stream) {
        fclose(stream);
    }
    return failed ? TL_FAIL(TILLONCE_ERR_CONFIG, "%s: cannot read the seal key: %s", file->path,
                            strerror(cause))
                  : TILLONCE_OK;
}

// Random bytes are all text once in 10^13 keys.
static bool is_text(const uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] > '~' || (bytes[i] < ' ' && !isspace(bytes[i]))) {
            return false;
        }
    }
    return true;
}

static tillonce_error hex_parse(key_file *file, const uint8_t *text, size_t size) {
    size_t digits = 0;
    for (size_t i = 0; i < size; i++) {
        if (isspace(text[i])) {
            continue;
        }
        if (!isxdigit(text[i])) {
            return refuse(file, "it holds text other than hex digits");
        }
        uint8_t *byte = &file->key[digits++ / 2 % KEY_BYTES];
        *byte = (uint8_t)(*byte << 4 | strtol((char[]){(char)text[i], '\0'}, NULL, 16));
    }
    char why[48];
    snprintf(why, sizeof why, "it holds %zu hex digits", digits);
    return digits == 2 * KEY_BYTES ? TILLONCE_OK : refuse(file, digits ? why : "it is empty");
}

static tillonce_error key_parse(key_file *file) {
    const uint8_t *bytes = file->bytes;
    if (file->size > FILE_MAX) {
        return refuse(file, "it is over 1 KiB");
    }
    size_t mark = memcmp(bytes, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    if (is_text(bytes + mark, file->size - mark)) {
        return hex_parse(file, bytes + mark, file->size - mark);
    }
    // An editor may have added a line ending to raw bytes.
    const char *rest = (const char *)bytes + KEY_BYTES;
    if (file->size == KEY_BYTES || (file->size == KEY_BYTES + 1 && rest[0] == '\n') ||
        (file->size == KEY_BYTES + 2 && memcmp(rest, "\r\n", 2) == 0)) {
        memcpy(file->key, bytes, KEY_BYTES);
        return TILLONCE_OK;
    }
    char why[48];
    snprintf(why, sizeof why, "it holds %zu bytes that are not text", file->size);
    bool wide = memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0;
    return refuse(file, wide ? "it is UTF-16; save it as UTF-8" : why);
}

static bool key_give(void *context, uint8_t key[KEY_BYTES]) {
    memcpy(key, ((const key_file *)context)->key, KEY_BYTES);
    return true;
}

static tillonce_error sealer_make(key_file *file, tillonce_sealer *sealer) {
    if (memcmp(file->key, file->key + 1, KEY_BYTES - 1) == 0) {
        return refuse(file, "its bytes are all the same");
    }
    tillonce_seal_options options = {
        .context = file, .get_key = key_give, .entropy = &tillonce_system_entropy};
    tillonce_error error = tillonce_sealer_open(&options, sealer);
    sealer->options.context = NULL;
    if (error != TILLONCE_OK) {
        return TL_FAIL(error, "%s: %s (PSA status %d)", file->path, tillonce_strerror(error),
                       sealer->psa_status);
    }
    return TILLONCE_OK;
}

tillonce_error tillonce_sealer_open_file(const char *path, tillonce_sealer *sealer) {
    *sealer = (tillonce_sealer){0};
    if (!path) {
        return TL_FAIL(TILLONCE_ERR_CONFIG, "the seal key's file name is missing");
    }
    key_file file = {.path = path};
    tillonce_error error = file_read(&file);
    if (error == TILLONCE_OK) {
        error = key_parse(&file);
    }
    if (error == TILLONCE_OK) {
        error = sealer_make(&file, sealer);
    }
    explicit_bzero(&file, sizeof file);
    return error;
}

size_t tillonce_sealer_size(void) {
    return sizeof(tillonce_sealer);
}

tillonce_error tillonce_sealer_open_file_why(const char *path, tillonce_sealer *sealer,
                                             char **why) {
    return tl_why(tillonce_sealer_open_file(path, sealer), why);
}
