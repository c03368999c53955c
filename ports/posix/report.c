#include "report.h"

#include <stdio.h>
#include <string.h>
#include <tillonce/tillonce.h>

static _Thread_local char last_error[TL_LINE_BYTES];

static bool is_harmless(uint32_t code) {
    bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    bool breaks_or_reorders =
        (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return !control && !breaks_or_reorders && !surrogate && code != '\\' && code <= 0x10FFFF;
}

// The length of the character at `text` if it may be shown as it is, or else 0.
static size_t harmless_length(const unsigned char *text) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return is_harmless(text[0]) ? 1 : 0;
    }
    if (text[0] < 0xC0 || text[0] >= 0xF8) {
        return 0;
    }
    size_t length = text[0] < 0xE0 ? 2 : text[0] < 0xF0 ? 3 : 4;
    uint32_t code = text[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3FU);
    }
    return code >= smallest[length] && is_harmless(code) ? length : 0;
}

void tl_line_format(char line[TL_LINE_BYTES], const char *format, va_list values) {
    char raw[TL_LINE_BYTES];
    // The analyzer loses track of va_start when it checks several files in one run.
    vsnprintf(raw, sizeof raw, format, values); // NOLINT(clang-analyzer-valist.Uninitialized)
    size_t size = 0;
    const unsigned char *next = (const unsigned char *)raw;
    while (*next && size + sizeof "\\xNN" <= TL_LINE_BYTES) {
        size_t length = harmless_length(next);
        if (length == 0) {
            size += (size_t)snprintf(line + size, sizeof "\\xNN", "\\x%02x", *next++);
            continue;
        }
        memcpy(line + size, next, length);
        size += length;
        next += length;
    }
    line[size] = '\0';
}

void tl_error_set(const char *format, ...) {
    va_list values;
    va_start(values, format);
    tl_line_format(last_error, format, values);
    va_end(values);
}

const char *tillonce_last_error(void) {
    return last_error;
}
