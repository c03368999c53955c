#include "shift.h"

#include "chance.h"
#include "till_upkeep.h"

enum {
    RUN_MS = 2000,
    BATCH_MAX = 4,
};

static uint32_t below(const shift *self, uint32_t bound) {
    return chance_below(&self->counter->chance, bound);
}

void shift_recover(shift *self) {
    till *counter = self->counter;
    while (counter->down) {
        self->events[SHIFT_FAILED_CALL] += !counter->store->off;
        if (counter->store->off || below(self, 2) == 0) {
            till_reboot(counter);
        } else {
            till_open(counter);
        }
    }
}

static tillonce_error sell(shift *self, uint32_t body_size, tillonce_durability durability) {
    static const sale_fate fates[] = {SALE_APPROVED, SALE_APPROVED, SALE_APPROVED,
                                      SALE_DECLINED, SALE_ODD,      SALE_SLOW};
    sale_fate fate = fates[below(self, sizeof fates / sizeof *fates)];
    if (fate == SALE_ODD && !self->has_money) {
        fate = SALE_APPROVED; // a resolution is watched, which version 1 cannot say
    }
    sale *item = ledger_add(&self->counter->books, fate, body_size);
    if (!item) {
        return TILLONCE_ERR_NOT_FOUND;
    }
    item->answer_padding = below(self, 5) == 0 ? below(self, SALE_PADDING_MAX) : 0;
    item->echoes_amount = self->has_money;
    return till_submit(self->counter, item, durability);
}

// Most are small. A few are as long as the store allows, which also makes large stores go round.
static uint32_t any_body_size(const shift *self, bool large) {
    uint32_t most = till_body_max(self->counter);
    uint32_t bound = large || most < 200 ? most : 200;
    return SALE_BODY_MIN + below(self, bound - SALE_BODY_MIN + 1);
}

// A random accepted sale that is over, or that is not.
static sale *pick(const shift *self, bool over) {
    uint32_t start = below(self, LEDGER_SALES);
    for (uint32_t i = 0; i < LEDGER_SALES; i++) {
        sale *item = &self->counter->books.sales[(start + i) % LEDGER_SALES];
        if (item->accepted && !item->acknowledge_tried && tillonce_is_over(item->shown) == over) {
            return item;
        }
    }
    return NULL;
}

static void finish(shift *self, sale *item, tillonce_durability durability) {
    self->events[SHIFT_REVIEW] += item->shown == TILLONCE_REVIEW;
    till_finish(self->counter, item, durability);
}

static void check_out(shift *self) {
    static const till_network networks[] = {TILL_ONLINE,  TILL_ONLINE,        TILL_ONLINE,
                                            TILL_OFFLINE, TILL_LOSES_ANSWERS, TILL_DELAYS_REQUESTS};
    till *counter = self->counter;
    counter->network = networks[below(self, sizeof networks / sizeof *networks)];
    bool batch = below(self, 6) == 0;
    bool sold = false;
    for (uint32_t left = batch ? 1 + below(self, BATCH_MAX) : 1; left > 0; left--) {
        sold |= sell(self, any_body_size(self, below(self, 4) == 0),
                     batch ? TILLONCE_LAZY : TILLONCE_SYNC) == TILLONCE_OK;
    }
    // Otherwise the core must commit the batch by itself, before it sends.
    if (batch && below(self, 2) == 0) {
        till_commit(counter);
    }
    till_run(counter, RUN_MS);
    self->events[SHIFT_PARKING] += sold && counter->network == TILL_OFFLINE;
}

// Of a payment in any state but those that a person or the goods have had a part in.
static void follow_up(shift *self, sale *payment) {
    static const tillonce_kind kinds[] = {TILLONCE_CAPTURE, TILLONCE_REFUND, TILLONCE_VOID,
                                          TILLONCE_VOID};
    if (!payment || payment->kind != TILLONCE_PAYMENT || payment->relative != 0 ||
        payment->resolve_tried || payment->fulfilled) {
        return;
    }
    till *counter = self->counter;
    sale_fate fate = below(self, 3) == 0 ? SALE_DECLINED : SALE_APPROVED;
    sale *item = ledger_add(&counter->books, fate, SALE_BODY_MIN);
    if (!item) {
        return;
    }
    item->kind = kinds[below(self, sizeof kinds / sizeof *kinds)];
    item->echoes_amount = true;
    item->relative = payment->number;
    payment->relative = item->number;
    till_submit(counter, item, TILLONCE_SYNC);
    self->events[SHIFT_CAPTURE] += item->kind == TILLONCE_CAPTURE;
    self->events[SHIFT_REFUND] += item->kind == TILLONCE_REFUND;
    self->events[SHIFT_REVERSAL] += item->kind == TILLONCE_VOID;
    till_run(counter, RUN_MS);
}

static void cancel(shift *self, sale *item) {
    self->events[SHIFT_CANCEL]++;
    till_cancel(self->counter, item);
}

static void disturb(shift *self) {
    till *counter = self->counter;
    uint32_t choice = below(self, 8);
    if (choice == 0) {
        till_check(counter, tillonce_core_compact(counter->core), "compact");
    } else if (choice == 1) {
        till_open(counter);
    } else if (choice < 4 || !self->failing_calls) {
        till_reboot(counter);
    } else {
        medium_plan(counter->store, (medium_fault)(MEDIUM_CUT + below(self, 3)), below(self, 12));
        counter->faulty = true;
    }
}

static void erase(shift *self) {
    till *counter = self->counter;
    self->events[SHIFT_ERASURE] += tlu_erase_is_due(&counter->eraser, counter->core);
    (below(self, 2) == 0 ? till_erase_some : till_erase_all)(counter);
}

static void act(shift *self) {
    till *counter = self->counter;
    if (self->has_money && below(self, 5) == 0) {
        follow_up(self, pick(self, below(self, 2) == 0));
        return;
    }
    if (counter->store->shape.file && below(self, 6) == 0) {
        erase(self);
        return;
    }
    uint32_t choice = below(self, 20);
    sale *item = pick(self, choice >= 9);
    if (choice < 7) {
        check_out(self);
    } else if (choice == 7 && item) {
        cancel(self, item);
        till_run(counter, RUN_MS);
    } else if (choice == 8 && item && item->kind != TILLONCE_VOID) {
        till_submit(counter, item, TILLONCE_SYNC);
    } else if (choice == 9) {
        // A small store under pressure may remember far fewer than it does at first.
        till_repeat(counter, &counter->books.sales[below(self, LEDGER_SALES)],
                    tillonce_core_counters(counter->core)->refs_remembered / 8);
    } else if (choice < 15) {
        for (int i = 0; i < 2 && item && !counter->down; i++, item = pick(self, true)) {
            finish(self, item, below(self, 2) ? TILLONCE_SYNC : TILLONCE_LAZY);
        }
    } else if (choice < 17) {
        till_idle(counter);
    } else if (choice == 17) {
        till_deliver_delayed(counter);
        counter->network = TILL_ONLINE;
        tillonce_core_network_is_back(counter->core);
        till_run(counter, RUN_MS);
    } else {
        disturb(self);
    }
}

void shift_act(shift *self) {
    till *counter = self->counter;
    uint32_t before = tillonce_core_counters(counter->core)->compactions;
    act(self);
    self->events[SHIFT_COMPACTION] +=
        !counter->down && tillonce_core_counters(counter->core)->compactions > before;
    shift_recover(self);
}

void shift_fill(shift *self) {
    till *counter = self->counter;
    counter->network = TILL_OFFLINE;
    tillonce_error error = TILLONCE_OK;
    // Large sales first, then small ones into what room is left.
    for (int refusals = 0; refusals < 3 && error != TILLONCE_ERR_NOT_FOUND;) {
        uint32_t size = refusals == 0 ? till_body_max(counter) : any_body_size(self, refusals == 1);
        error = sell(self, size, TILLONCE_SYNC);
        refusals += error == TILLONCE_ERR_FULL;
        till_run(counter, 0);
        shift_recover(self);
    }
    self->events[SHIFT_FULL_STORE] +=
        error == TILLONCE_ERR_FULL && tillonce_core_counters(counter->core)->live < TILL_INTENTS;
}

void shift_grow(shift *self) {
    while (!till_grow(self->counter)) {
        shift_recover(self);
        shift_act(self);
    }
    self->events[SHIFT_GROWTH]++;
    if (below(self, 4) == 0) {
        till_reboot(self->counter);
    }
}

void shift_cancel_offline(shift *self) {
    till *counter = self->counter;
    counter->network = TILL_OFFLINE;
    till_run(counter, 0);
    for (sale *item = counter->books.sales; item < counter->books.sales + LEDGER_SALES; item++) {
        if (item->accepted && !tillonce_is_over(item->shown)) {
            cancel(self, item);
        }
    }
    till_run(counter, RUN_MS);
    shift_recover(self);
}

static void finish_all(shift *self) {
    till *counter = self->counter;
    uint32_t start = below(self, LEDGER_SALES);
    for (uint32_t i = 0; i < LEDGER_SALES && !counter->down; i++) {
        sale *item = &counter->books.sales[(start + i) % LEDGER_SALES];
        if (item->accepted && !item->acknowledge_tried && tillonce_is_over(item->shown)) {
            finish(self, item, TILLONCE_LAZY);
        }
    }
    till_commit(counter);
}

void shift_close(shift *self) {
    till *counter = self->counter;
    medium_plan(counter->store, MEDIUM_SOUND, 0);
    do {
        shift_recover(self);
        till_settle(counter);
        // A payment may have to wait for its follow-up, and a reversal for its payment's commit.
        for (int pass = 0; pass < 3 && !counter->down && pick(self, true); pass++) {
            finish_all(self);
        }
        till_commit(counter);
        if (!counter->down && pick(self, true)) {
            till_fail(counter, pick(self, true), "no end: it cannot be acknowledged");
        }
        if (counter->store->shape.file) {
            till_erase_all(counter);
        }
    } while (counter->down);
}
