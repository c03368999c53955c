// What every layer of the core may use, and the code around it.
#ifndef TILLONCE_CORE_BASICS_H
#define TILLONCE_CORE_BASICS_H

#include <string.h>
#include <tillonce/types.h>

// For what must hold whatever a store, a server or a caller does. Only test builds check it.
#ifdef TILLONCE_CHECK_INVARIANTS
#undef NDEBUG
#include <assert.h>
#define TLO_INVARIANT(condition) assert(condition)
#else
#define TLO_INVARIANT(condition) ((void)sizeof(condition))
#endif

// Bytes that need not end with a NUL.
typedef struct tlo_text {
    const char *bytes;
    uint32_t size;
} tlo_text;

// NULL is the empty text.
static inline tlo_text tlo_text_of(const char *string) {
    return string != NULL ? (tlo_text){string, (uint32_t)strlen(string)} : (tlo_text){"", 0};
}

static inline bool tlo_text_equals(tlo_text one, tlo_text other) {
    return one.size == other.size && memcmp(one.bytes, other.bytes, one.size) == 0;
}

// Takes what precedes the separator off the front of `rest`, and drops the separator.
static inline tlo_text tlo_text_take_until(tlo_text *rest, char separator) {
    const char *found = memchr(rest->bytes, separator, rest->size);
    tlo_text taken = {rest->bytes, found != NULL ? (uint32_t)(found - rest->bytes) : rest->size};
    uint32_t used = found != NULL ? taken.size + 1 : taken.size;
    *rest = (tlo_text){rest->bytes + used, rest->size - used};
    return taken;
}

// `string` has room for the text and a NUL.
static inline void tlo_text_copy(char *string, tlo_text text) {
    memcpy(string, text.bytes, text.size);
    string[text.size] = '\0';
}

// `size` is at least 1.
static inline bool tlo_all_bytes_are(const void *data, size_t size, uint8_t value) {
    const uint8_t *bytes = data;
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

// Whether a public struct leaves its room to grow as zero.
#define TLO_RESERVED_IS_ZERO(pointer)                                                              \
    tlo_all_bytes_are((pointer)->reserved, sizeof(pointer)->reserved, 0)

static inline uint32_t tlo_min(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t tlo_max(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

// a - b, or 0 if b is larger.
static inline uint32_t tlo_less(uint32_t a, uint32_t b) {
    return a > b ? a - b : 0;
}

#endif
