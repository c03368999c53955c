// An intent's key, as bytes and as the text of a UUID.
#ifndef TILLONCE_UUID_H
#define TILLONCE_UUID_H

#include <tillonce/types.h>

#define TLO_KEY_BYTES 16

void tlo_format_key(const uint8_t key[TLO_KEY_BYTES], char text[TILLONCE_KEY_LENGTH + 1]);

// True only for a version 4 UUID in lower case. Otherwise `key` holds nothing of use.
bool tlo_parse_key(const char *text, uint8_t key[TLO_KEY_BYTES]);

#endif
