// No message here quotes a value, or a name that is not valid: either may be a secret.
#include "headers.h"

#include "../core/text/header.h"
#include "../report/report.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HEADERS_MAX 64
#define VALUE_MAX_BYTES 16384

static void secret_free(char *text, size_t size) {
    if (text) {
        explicit_bzero(text, size);
    }
    free(text);
}

// The name and the value share one allocation.
static bool append(tl_headers *headers, const char *name, const char *value, size_t value_size) {
    tillonce_header *items = realloc(headers->items, (headers->count + 1) * sizeof *items);
    if (!items) {
        return false;
    }
    headers->items = items;
    size_t name_bytes = strlen(name) + 1;
    char *text = calloc(1, name_bytes + value_size + 1);
    if (!text) {
        return false;
    }
    memcpy(text, name, name_bytes);
    memcpy(text + name_bytes, value, value_size);
    items[headers->count++] = (tillonce_header){text, text + name_bytes};
    return true;
}

static tillonce_error add_checked(tl_headers *headers, const char *name, const char *value) {
    if (!tlo_is_header_name(name)) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER,
                       "a header's name must be 1 to 128 letters, digits "
                       "or hyphens, without spaces or line breaks");
    }
    const tillonce_profile *profile = headers->profile;
    if (tlo_is_transport_header(name) || tlo_is_same_header(name, profile->key_header) ||
        tlo_is_same_header(name, profile->reference_header) ||
        tlo_is_same_header(name, profile->replaces_header)) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER, "the header %s is the library's to set", name);
    }
    if (!tlo_is_header_value(value)) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER,
                       "the header %s needs a value without line breaks or other controls", name);
    }
    value += strspn(value, " \t");
    size_t size = strlen(value);
    while (size > 0 && (value[size - 1] == ' ' || value[size - 1] == '\t')) {
        size--;
    }
    if (size > VALUE_MAX_BYTES || headers->count == HEADERS_MAX) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER,
                       "the header %s passes the limit of 64 headers of 16 KiB each", name);
    }
    return append(headers, name, value, size) ? TILLONCE_OK : TL_FAIL_MEMORY();
}

static tillonce_error outcome_note(tl_headers *headers, tillonce_error error) {
    headers->refused |= error != TILLONCE_OK;
    return error;
}

tillonce_error tillonce_credentials_header(tillonce_credentials *out, const char *name,
                                           const char *value) {
    return outcome_note(out, add_checked(out, name, value));
}

// Writes HTTP Basic's Base64 of "user:password", where `token` may lack the colon and password.
static void basic_encode(char *out, const char *token) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t given = strlen(token);
    size_t size = strchr(token, ':') ? given : given + 1;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 3; i++) {
            group = group << 8 | (i < given ? (unsigned char)token[i] : i < size ? ':' : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            *out++ = (char)(at + i <= size ? alphabet[group >> (18 - 6 * i) & 63] : '=');
        }
    }
}

static tillonce_error token_add(tl_headers *headers, const char *token) {
    const tillonce_profile *profile = headers->profile;
    if (!tlo_is_header_value(token) || !token[0]) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER,
                       "the token is empty, or has a line break or another control character");
    }
    if (!profile->auth_header) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER, "the profile %s has no header for a token",
                       profile->name);
    }
    const char *prefix = profile->auth_prefix ? profile->auth_prefix : "";
    size_t capacity = strlen(prefix) + 2 * strlen(token) + 8;
    char *value = calloc(1, capacity);
    if (!value) {
        return TL_FAIL_MEMORY();
    }
    snprintf(value, capacity, "%s%s", prefix, profile->auth_base64 ? "" : token);
    if (profile->auth_base64) {
        basic_encode(value + strlen(prefix), token);
    }
    tillonce_error error = add_checked(headers, profile->auth_header, value);
    secret_free(value, capacity);
    return error;
}

tillonce_error tillonce_credentials_token(tillonce_credentials *out, const char *token) {
    return outcome_note(out, token_add(out, token));
}

tillonce_error tl_headers_add_line(tl_headers *headers, const char *line) {
    const char *colon = strchr(line, ':');
    if (!colon) {
        return TL_FAIL(TILLONCE_ERR_BAD_HEADER, "a header must have the form 'Name: value'");
    }
    char name[TLO_HEADER_NAME_MAX + 2];
    snprintf(name, sizeof name, "%.*s", (int)(colon - line), line);
    return add_checked(headers, name, colon + 1);
}

bool tl_headers_fill(tl_headers *headers, const tillonce_header *items, size_t count) {
    size_t earlier = headers->count;
    for (size_t i = 0; i < count; i++) {
        size_t at = 0;
        while (at < earlier && !tlo_is_same_header(headers->items[at].name, items[i].name)) {
            at++;
        }
        if (at == earlier &&
            !append(headers, items[i].name, items[i].value, strlen(items[i].value))) {
            return false;
        }
    }
    return true;
}

void tl_headers_clear(tl_headers *headers) {
    for (size_t i = 0; i < headers->count; i++) {
        const tillonce_header *item = &headers->items[i];
        secret_free((char *)item->name, strlen(item->name) + 1 + strlen(item->value));
    }
    free(headers->items);
    *headers = (tl_headers){.profile = headers->profile};
}
