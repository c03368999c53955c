// The calls of the main loop: what is due now, and what can be done between checkouts.
#include "../ledger/ledger.h"
#include "clock.h"
#include "engine.h"
#include "pace.h"

// The newest intent needs no free exchange, since it may be able to take another's by now.
static bool wants_a_look(const tillonce_core *core, const tlo_slot *slot) {
    return tlo_is_due(core, slot->wake) || (core->was_settled && slot->waiting) ||
           (slot->blocked && !tlo_pace_is_closed(core) &&
            (slot == core->newest || tlo_has_room(slot)));
}

// While the network is down, the wait is written down as proof that nothing was sent.
static void park_if_offline(const tillonce_core *core, tlo_slot *slot) {
    if (core->offline && !slot->sent) {
        tlo_slot_show(slot, TILLONCE_QUEUED, TILLONCE_REASON_OFFLINE);
        tlo_park(slot);
    }
}

void tlo_step_within(tillonce_core *core, uint32_t wait) {
    if (wait > INT32_MAX) {
        wait = 0; // it is overdue
    }
    if (wait < core->sleep) {
        core->sleep = wait;
    }
}

static void drive_all(tillonce_core *core) {
    core->was_settled = core->settled;
    bool some_blocked = false;
    core->settled = false;
    tlo_slot *first = core->newest;
    tlo_slot *slot = first;
    while (core->error == TILLONCE_OK) {
        if (tlo_slot_is_open(slot)) {
            if (wants_a_look(core, slot)) {
                tlo_drive(slot);
            }
            some_blocked |= slot->blocked;
            if (slot->blocked) {
                park_if_offline(core, slot);
            }
            tlo_step_within(core, slot->wake - core->now);
        }
        slot = tlo_slot_after(core, slot);
        if (slot == first) {
            break;
        }
    }
    core->some_blocked = some_blocked;
    uint32_t closed_for = tlo_max(core->gate, core->hold);
    if (some_blocked && closed_for != 0) {
        tlo_step_within(core, closed_for);
    }
}

tillonce_error tillonce_core_step(tillonce_core *core, const tillonce_time *now,
                                  uint32_t *sleep_ms) {
    *sleep_ms = TILLONCE_FOREVER;
    tlo_clock_advance(core, now);
    if (core->config->transport != NULL && !core->read_only) {
        tlo_exchanges_reap(core);
        core->sleep = TILLONCE_FOREVER;
        drive_all(core);
        tlo_exchanges_reap(core);
        tlo_journal_flush(core);
        if (core->error == TILLONCE_OK) {
            *sleep_ms = core->sleep;
        }
    }
    return tlo_error(core);
}

tillonce_error tillonce_core_idle(tillonce_core *core) {
    if (core->read_only || core->tidied || core->open_exchanges != 0) {
        return tlo_error(core);
    }
    // The next checkout will be much like the last.
    uint32_t expected = tlo_min(core->checkout_size + 3 * core->align + 64, core->block_size / 4);
    if (tlo_ledger_affords(core, expected)) {
        tlo_journal_make_room(core, expected, false);
    }
    // Each boot must erase the spare anew, so that waits until the block is nearly full.
    if (!tlo_journal_fits(core, core->block_size / 4) || core->spare_stale) {
        tlo_journal_erase_spare(core);
    }
    core->tidied = true;
    return tlo_error(core);
}

tillonce_error tillonce_core_compact(tillonce_core *core) {
    tillonce_error error = tlo_ledger_writable(core);
    if (error != TILLONCE_OK) {
        return error;
    }
    for (uint32_t turns = core->block_count - 1; turns > 0; turns--) {
        tlo_journal_rotate(core);
    }
    tlo_journal_erase_spare(core);
    return tlo_error(core);
}

const tillonce_counters *tillonce_core_counters(tillonce_core *core) {
    uint32_t open = 0;
    for (const tlo_slot *slot = core->slots; slot < core->slots_end; slot++) {
        open += tlo_slot_is_open(slot);
    }
    core->counters.open = open;
    return &core->counters;
}
