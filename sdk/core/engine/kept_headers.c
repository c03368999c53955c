#include "kept_headers.h"

#include "../text/header.h"

static uint32_t put_kept_text(char *text, uint32_t at, const char *added) {
    uint32_t size = (uint32_t)strlen(added) + 1;
    if (text != NULL) {
        memcpy(text + at, added, size);
    }
    return at + size;
}

static uint32_t put_kept_header(char *text, uint32_t at, const char *name, const char *value) {
    if (name == NULL || value == NULL) {
        return at;
    }
    return put_kept_text(text, put_kept_text(text, at, name), value);
}

uint32_t tlo_kept_headers_write(char *text, const tillonce_endpoint *endpoint,
                                const char *replaces) {
    uint32_t size = 0;
    for (size_t i = 0; i < TILLONCE_SELECTORS_MAX; i++) {
        size =
            put_kept_header(text, size, endpoint->selectors[i].name, endpoint->selectors[i].value);
    }
    return put_kept_header(text, size, endpoint->profile->replaces_header, replaces);
}

bool tlo_kept_headers_take(tlo_text *kept, tillonce_header *header) {
    if (kept->size == 0) {
        return false;
    }
    header->name = tlo_text_take_until(kept, '\0').bytes;
    header->value = tlo_text_take_until(kept, '\0').bytes;
    return true;
}

static bool has_selector(const tillonce_endpoint *endpoint, const tillonce_header *header) {
    for (size_t i = 0; i < TILLONCE_SELECTORS_MAX; i++) {
        const tillonce_header *selector = &endpoint->selectors[i];
        if (tlo_is_same_header(selector->name, header->name)) {
            return strcmp(selector->value, header->value) == 0;
        }
    }
    return false;
}

bool tlo_kept_headers_select(tlo_text kept, const tillonce_endpoint *endpoint) {
    size_t matched = 0;
    tillonce_header header;
    while (tlo_kept_headers_take(&kept, &header)) {
        if (has_selector(endpoint, &header)) {
            matched++;
        } else if (!tlo_is_same_header(header.name, endpoint->profile->replaces_header)) {
            return false;
        }
    }
    return matched == TILLONCE_SELECTORS_MAX || endpoint->selectors[matched].name == NULL;
}
