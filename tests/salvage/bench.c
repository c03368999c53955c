#include "bench.h"

#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <tillonce/posix.h>
#include <tillonce/seal.h>

const medium_shape bench_flash = {"flash", 4096, 6, 8, 0xFF, true, false};
const medium_shape bench_two_sectors = {"two sectors", 16384, 2, 1, 0x00, false, false};
const medium_shape bench_wide_units = {"wide units", 4096, 7, 256, 0xFF, false, false};
const medium_shape bench_file = {"file", 8192, 4, 512, 0x00, false, true};

#ifdef TILLONCE_HAS_SEAL
static bool key_make(void *context, uint8_t key[TILLONCE_SEAL_KEY_BYTES]) {
    memset(key, *(const int *)context, TILLONCE_SEAL_KEY_BYTES);
    return true;
}

const tillonce_seal *bench_seal(unsigned which) {
    static tillonce_sealer sealers[2];
    static int fillings[] = {'a', 'b'};
    tillonce_seal_options options = {
        .context = &fillings[which], .get_key = key_make, .entropy = &tillonce_system_entropy};
    if (!sealers[which].seal.seal) {
        assert_int_equal(tillonce_sealer_open(&options, &sealers[which]), TILLONCE_OK);
    }
    return &sealers[which].seal;
}
#else
const tillonce_seal *bench_seal(unsigned which) {
    (void)which;
    return NULL;
}
#endif

void bench_begin(bench *self, const medium_shape *shape, const tillonce_seal *seal,
                 uint32_t finished) {
    *self = (bench){
        .till = shop_new(NULL),
        .source = medium_new(shape, 1),
        .target = medium_new(shape, 2),
        .batch = 64,
        .finished = finished,
    };
    self->config = (tillonce_salvage_config){
        .source = &self->source->storage,
        .target = &self->target->storage,
        .seal = seal,
        .limits = self->till->config.limits,
    };
    assert_int_equal(shop_open(self->till, self->config.source, seal, true), TILLONCE_OK);
    assert_int_equal(shop_trade(self->till, finished), TILLONCE_OK);
    assert_int_equal(self->source->storage.sync(self->source->storage.context), TILLONCE_OK);
}

void bench_end(bench *self) {
    shop_free(self->till);
    medium_free(self->source);
    medium_free(self->target);
}

void bench_blank_target(bench *self) {
    medium *blank = medium_new(&self->target->shape, 0);
    medium_copy(self->target, blank, self->target->counters.programs);
    medium_free(blank);
}

tillonce_error bench_salvage(bench *self) {
    size_t size = TILLONCE_SALVAGE_MEMORY(self->till->memory_size, self->config.limits.record_bytes,
                                          self->batch);
    void *memory = malloc(size);
    medium_counters before = self->source->counters;
    tillonce_error error = tillonce_storage_salvage(&self->config, memory, size, &self->report);
    free(memory);
    assert_int_equal(self->source->counters.programs, before.programs);
    assert_int_equal(self->source->counters.erases, before.erases);
    return error;
}

uint32_t bench_harm(bench *self, const medium *store) {
    shop *till = self->till;
    shop before = *till;
    assert_int_equal(shop_open(till, &store->storage, self->config.seal, false), TILLONCE_OK);
    uint32_t harmed = 0;
    for (uint32_t number = 1; number <= till->sales; number++) {
        tillonce_intent intent = {0};
        shop_tap(till, number, SHOP_PAID, &intent);
        bool charged = shop_charges(till, number) != 0;
        harmed += shop_charges(till, number) > 1 || (intent.state == TILLONCE_FAILED && charged) ||
                  (intent.state == TILLONCE_SUCCEEDED && !charged);
    }
    memcpy(till->served, before.served, sizeof till->served);
    return harmed;
}

uint32_t bench_find(const medium *store, const char *text) {
    const uint8_t *found = memmem(store->bytes, store->size, text, strlen(text));
    return found ? (uint32_t)(found - store->bytes) : 0;
}
