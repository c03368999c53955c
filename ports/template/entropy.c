#include "board.h"
#include "port.h"

#include <string.h>

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    uint32_t words[4];
    for (size_t i = 0; i < 4; i++) {
        // A generator that has stopped gives one word again and again.
        if (!board_random_word(&words[i]) || (i > 0 && words[i] == words[i - 1])) {
            return false;
        }
    }
    memcpy(bytes, words, sizeof words);
    return true;
}

const tillonce_entropy port_entropy = {.fill = entropy_fill};
