// What salvage keeps of a payment and its reversal.
#include <stdlib.h>
#include <tillonce/salvage.h>

#include "shop.h"

static void salvage_in_place(void) {
    medium *target = medium_new(&store.medium->shape, 2);
    const tillonce_limits *limits = &rig.config.limits;
    size_t size = TILLONCE_SALVAGE_MEMORY(
        TILLONCE_CORE_MEMORY(limits->intents, limits->exchanges, limits->record_bytes,
                             limits->write_bytes, limits->filter_bytes),
        limits->record_bytes, 256);
    void *memory = malloc(size);
    tillonce_salvage_config config = {.source = &store.port,
                                      .target = &target->storage,
                                      .limits = *limits,
                                      .known_damaged = true};
    tillonce_salvage_report report;
    expect_ok(tillonce_storage_salvage(&config, memory, size, &report));
    medium_copy(store.medium, target, 3);
    medium_free(target);
    free(memory);
    rig_reboot(SECOND);
}

STORY(persons_word_outranks_the_older_verdict_that_compaction_moved_past_it) {
    uint32_t id = shop_paid();
    server_refuses_with(402, "{}");
    tillonce_operation undo = {.kind = TILLONCE_VOID, .path = "/payments/{parent}/undo"};
    tillonce_core *core = rig_core();
    expect_ok(tillonce_core_cancel_or_reverse(core, rig_time(), id, &undo, &rig.intent));
    rig_settle(rig.intent.id);
    shop_sell_many(40);
    expect_ok(tillonce_core_resolve(core, rig_time(), id, TILLONCE_FAILED, "paid back in cash"));
    rig_acknowledge(id);
    while (rig_counters()->compactions == 0) {
        shop_sell_many(1);
    }
    salvage_in_place();
    expect_reason(id, FAILED, REVERSED);
}
