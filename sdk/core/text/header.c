#include "header.h"

#include <string.h>

#include "text.h"

bool tlo_is_header_name(const char *name) {
    size_t size = tlo_length(name);
    for (size_t i = 0; i < size; i++) {
        uint8_t byte = (uint8_t)name[i];
        if (!tlo_is_letter(byte) && !tlo_is_digit(byte) &&
            strchr("!#$%&'*+-.^_`|~", byte) == NULL) {
            return false;
        }
    }
    return size > 0 && size <= TLO_HEADER_NAME_MAX;
}

bool tlo_is_header_value(const char *value) {
    for (size_t i = 0; value != NULL && value[i] != '\0'; i++) {
        uint8_t byte = (uint8_t)value[i];
        if ((byte < ' ' && byte != '\t') || byte == 0x7F) {
            return false;
        }
    }
    return value != NULL;
}

bool tlo_is_transport_header(const char *name) {
    return tlo_one_of("Host|Content-Length|Transfer-Encoding|Expect|Upgrade", name);
}

bool tlo_is_same_header(const char *name, const char *other) {
    if (name == NULL || other == NULL) {
        return false;
    }
    for (; tlo_to_lower((uint8_t)*name) == tlo_to_lower((uint8_t)*other); name++, other++) {
        if (*name == '\0') {
            return true;
        }
    }
    return false;
}
