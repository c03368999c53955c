#include "till_upkeep.h"

#include "../../sdk/upkeep/grow.h"
#include "chance.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_BYTES = 32
};

void till_erase_some(till *self) {
    if (!self->down && tlu_erase_is_due(&self->eraser, self->core)) {
        till_check(self, tlu_erase_step(&self->eraser, self->core, self->scratch), "erase");
    }
}

static bool disk_holds(const till *self, const char *text) {
    uint8_t stored[TEXT_BYTES];
    size_t size = strlen(text);
    for (size_t i = 0; i < size; i++) {
        stored[i] = (uint8_t)(text[i] ^ (self->config.seal ? TILL_SCRAMBLE : 0));
    }
    return memmem(self->store->shadow, self->store->size, stored, size) != NULL;
}

void till_erase_all(till *self) {
    bool was_due = !self->down && tlu_erase_is_due(&self->eraser, self->core);
    while (!self->down && tlu_erase_is_due(&self->eraser, self->core)) {
        till_erase_some(self);
    }
    if (self->down || !was_due) {
        return;
    }
    for (sale *item = self->books.sales; item < self->books.sales + LEDGER_SALES; item++) {
        char body[TEXT_BYTES];
        snprintf(body, sizeof body, "{\"basket\":\"%u-", (unsigned)item->number);
        if (item->acknowledged && item->kind != TILLONCE_VOID && disk_holds(self, body)) {
            till_fail(self, item, "its body has outlived the erasing");
        }
    }
    if (tillonce_core_counters(self->core)->live == 0 &&
        (disk_holds(self, TILL_PATH) || disk_holds(self, "\"status\":"))) {
        till_fail(self, NULL, "a path or an answer has outlived the erasing");
    }
}

bool till_grow(till *self) {
    medium_shape shape = self->store->shape;
    shape.sector_count *= 2;
    medium *larger = till_medium(self, &shape);
    larger->watch = NULL;
    if (chance_one_in(&self->chance, 3)) {
        medium_plan(larger, MEDIUM_ERROR, chance_below(&self->chance, 4));
    }
    void *memory = malloc(tlu_grow_memory(&self->config.limits));
    if (!memory) {
        abort();
    }
    if (tlu_grow_copy(self->core, &larger->storage, &self->config.limits, memory) != TILLONCE_OK) {
        free(memory);
        medium_free(larger);
        till_check(self, tillonce_core_commit(self->core), "commit");
        return false;
    }
    medium_plan(larger, MEDIUM_SOUND, 0);
    larger->watch = self->store->watch;
    till_move_to(self, larger);
    tlu_grow_switch(self->core, memory);
    free(self->grown_memory);
    self->grown_memory = memory;
    return true;
}
