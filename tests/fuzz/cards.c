// Any bytes through the scan for card data, which must agree with the mask.
#include <stdlib.h>
#include <string.h>

#include "../../sdk/core/text/cards.h"
#include "input.h"
#include "oracle.h"

static const tlo_card_exemptions exempt = {"x|a[].b", "id"};

static size_t digits_in(const char *text) {
    size_t count = 0;
    for (; *text != '\0'; text++) {
        count += *text >= '0' && *text <= '9';
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) {
        return 0;
    }
    tlo_text text = {(const char *)data, (uint32_t)size};
    char field[TILLONCE_FIELD_MAX + 1] = "";
    bool found = tlo_find_card_data(text, exempt, field);
    INVARIANT(digits_in(field) <= 2);

    char *masked = malloc(size);
    INVARIANT(masked != NULL);
    memcpy(masked, data, size);
    tlo_mask_card_data(masked, text.size, false, exempt);
    INVARIANT(found == (memcmp(masked, data, size) != 0));
    for (size_t i = 0; i < size; i++) {
        INVARIANT(masked[i] == text.bytes[i] || masked[i] == '*' || masked[i] == '"');
    }
    bool is_bare_number = memchr(data, '"', size) == NULL && memchr(data, '[', size) == NULL;
    if (found && !is_bare_number && oracle_check(text.bytes, size, 0).well_formed) {
        INVARIANT(oracle_check(masked, size, 0).well_formed);
    }
    tlo_mask_card_data(masked, text.size, true, exempt);
    free(masked);
    return 0;
}
