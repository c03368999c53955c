#include "../../sdk/upkeep/rewrite.h"
#include "chance.h"
#include "fast_crc.h"
#include "till_network.h"
#include "version_1.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SETTLE_MS = 30 * 60 * 1000,
    STEPS_MAX = 100000,
};

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    till *self = context;
    uint64_t words[2] = {chance_next(&self->chance), 0};
    words[1] = chance_next(&self->chance);
    memcpy(bytes, words, sizeof words);
    return true;
}

static void scramble(uint8_t *data, size_t size) {
    for (size_t i = 0; i < size; i++) {
        data[i] ^= TILL_SCRAMBLE;
    }
}

static void make_trailer(const void *label, size_t label_size, const uint8_t *data, size_t size,
                         uint8_t trailer[TILLONCE_SEAL_OVERHEAD]) {
    uint64_t state = fast_crc32(fast_crc32(0, label, label_size), data, size);
    for (size_t i = 0; i < TILLONCE_SEAL_OVERHEAD; i++) {
        trailer[i] = (uint8_t)chance_next(&state);
    }
}

static bool seal(void *context, const void *label, size_t label_size, uint8_t *data, size_t size) {
    (void)context;
    scramble(data, size);
    make_trailer(label, label_size, data, size, data + size);
    return true;
}

static bool unseal(void *context, const void *label, size_t label_size, uint8_t *data,
                   size_t size) {
    (void)context;
    uint8_t trailer[TILLONCE_SEAL_OVERHEAD];
    make_trailer(label, label_size, data, size, trailer);
    scramble(data, size);
    return memcmp(trailer, data + size, sizeof trailer) == 0;
}

void till_seal(till *self) {
    static const tillonce_seal stand_in = {.seal = seal, .open = unseal};
    self->config.seal = &stand_in;
}

till *till_new(const medium_shape *shape, uint64_t seed) {
    till *self = calloc(1, sizeof *self);
    if (!self) {
        abort();
    }
    self->chance = seed;
    self->store = medium_new(shape, chance_next(&self->chance));
    self->store->storage.crc32 = fast_crc32;
    self->down = true;
    snprintf(self->label, sizeof self->label, "%s", shape->name);

    tillonce_limits limits = {
        .intents = TILL_INTENTS,
        .exchanges = TILL_EXCHANGES,
        .record_bytes = self->store->storage.block_size / 2 + 512,
        .write_bytes = shape->unit > 256 ? 2 * shape->unit : 256,
        .filter_bytes = self->store->size / 400,
    };
    self->entropy = (tillonce_entropy){.context = self, .fill = entropy_fill};
    self->transport = till_transport(self);
    self->config = (tillonce_core_config){
        .storage = &self->store->storage,
        .entropy = &self->entropy,
        .transport = &self->transport,
        .endpoint = {.url = "https://pay.example", .profile = &tillonce_profile_generic},
        .settings = tillonce_default_settings(),
        .limits = limits,
        .create = true,
    };
    self->memory_size = TILLONCE_CORE_MEMORY(limits.intents, limits.exchanges, limits.record_bytes,
                                             limits.write_bytes, limits.filter_bytes);
    self->memory = malloc(self->memory_size);
    self->body = malloc(limits.record_bytes);
    self->scratch = malloc(tlu_erase_buffer_bytes(&self->store->storage));
    if (!self->memory || !self->body || !self->scratch) {
        abort();
    }
    return self;
}

void till_free(till *self) {
    medium_free(self->store);
    free(self->memory);
    free(self->body);
    free(self->scratch);
    free(self->grown_memory);
    free(self);
}

medium *till_medium(till *self, const medium_shape *shape) {
    medium *made = medium_new(shape, chance_next(&self->chance));
    made->storage.crc32 = fast_crc32;
    made->watch = self->store->watch;
    made->misuse = self->store->misuse;
    made->context = self->store->context;
    return made;
}

static void eraser_reset(till *self) {
    memset(self->clean_blocks, 0, sizeof self->clean_blocks);
    self->eraser = (tlu_eraser){.clean = self->clean_blocks};
}

void till_move_to(till *self, medium *store) {
    medium_free(self->store);
    self->store = store;
    self->config.storage = &store->storage;
    eraser_reset(self);
}

void till_copy(till *self, const till *from, uint64_t seed) {
    self->chance = seed;
    if (self->store->size != from->store->size) {
        till_move_to(self, till_medium(self, &from->store->shape));
    }
    medium_copy(self->store, from->store, chance_next(&self->chance));
    self->books = from->books;
    self->network = from->network;
    self->now = from->now;
    self->was_version_1 = from->was_version_1;
    self->down = true;
}

void till_fail(const till *self, const sale *about, const char *broken) {
    fprintf(stderr, "Broken promise: %s\n  sale %u; %s\n", broken,
            about ? (unsigned)about->number : 0, self->label);
    // Skips the leak check, whose report would bury the message.
    _Exit(EXIT_FAILURE);
}

bool till_check(till *self, tillonce_error error, const char *call) {
    bool may_fail = self->faulty || self->damaged || self->store->counters.haunted != 0;
    bool failed = error == TILLONCE_ERR_STORAGE || error == TILLONCE_ERR_IN_DOUBT;
    if ((failed && may_fail) || (error == TILLONCE_ERR_DAMAGED && self->damaged)) {
        self->down = true;
    } else if (error != TILLONCE_OK) {
        char broken[96];
        snprintf(broken, sizeof broken, "%s gave error %d", call, (int)error);
        till_fail(self, NULL, broken);
    }
    return error == TILLONCE_OK;
}

static sale *show_alone(till *self, const tillonce_intent *intent) {
    sale *item = ledger_find(&self->books, intent->ref);
    const char *broken =
        item ? sale_show(&self->books, item, intent) : "a finished or refused sale came back";
    if (broken) {
        till_fail(self, item, broken);
    }
    return item;
}

// A cut may have hidden from the till that a reversal was stored. The payment is judged with it.
static sale *show(till *self, const tillonce_intent *intent) {
    const sale *item = ledger_find(&self->books, intent->ref);
    const sale *relative = item ? ledger_relative(&self->books, item) : NULL;
    tillonce_intent reversal;
    if (relative && relative->kind == TILLONCE_VOID && !relative->accepted &&
        till_check(self, tillonce_core_find_reversal(self->core, intent->id, &reversal), "find") &&
        reversal.id != 0) {
        show_alone(self, &reversal);
    }
    return self->down ? ledger_find(&self->books, intent->ref) : show_alone(self, intent);
}

static void look_at(till *self, const sale *item) {
    tillonce_intent intent;
    if (!self->down && till_check(self, tillonce_core_get(self->core, item->id, &intent), "get")) {
        show(self, &intent);
    }
}

// As the file port does at its open.
static tillonce_error mend(till *self) {
    const tillonce_storage *storage = &self->store->storage;
    tlu_rewrite rewrite = {0};
    tillonce_error error =
        storage->rewritable ? tlu_rewrite_find(storage, self->scratch, &rewrite) : TILLONCE_OK;
    return rewrite.size != 0 ? tlu_rewrite_finish(storage, &rewrite) : error;
}

tillonce_error till_try_open(till *self) {
    memset(self->flights, 0, sizeof self->flights);
    eraser_reset(self);
    tillonce_error error = mend(self);
    if (error == TILLONCE_OK) {
        error = tillonce_core_open(&self->config, self->memory, self->memory_size, &self->now,
                                   &self->core);
    }
    self->down = error != TILLONCE_OK;
    return error;
}

// Only a file is erased in place.
static void check_body(till *self, const sale *item, uint32_t id) {
    const char *body;
    size_t size;
    if (self->store->shape.file && !self->down &&
        till_check(self, tillonce_core_read(self->core, id, TILLONCE_PART_BODY, &body, &size),
                   "read") &&
        size != item->body_size) {
        till_fail(self, item, "an intent that is not acknowledged has lost its body");
    }
}

void till_audit(till *self) {
    bool listed[LEDGER_SALES] = {false};
    tillonce_intent intent;
    tillonce_error error = TILLONCE_OK;
    while ((error = tillonce_core_next_change(self->core, &intent)) == TILLONCE_OK) {
        sale *item = show(self, &intent);
        if (listed[item - self->books.sales]) {
            till_fail(self, item, "one reference has two intents");
        }
        listed[item - self->books.sales] = true;
        check_body(self, item, intent.id);
    }
    if (error != TILLONCE_ERR_NOT_FOUND && !till_check(self, error, "next_change")) {
        return;
    }
    for (size_t i = 0; i < LEDGER_SALES; i++) {
        sale *item = &self->books.sales[i];
        if (!listed[i] && (item->accepted || item->sent) && !item->acknowledge_tried) {
            till_fail(self, item, "lost intent: it was accepted or sent, and is not in the store");
        }
        // An acknowledgement that the store has shown must stay.
        item->acknowledged = item->acknowledge_tried = item->acknowledge_tried && !listed[i];
    }
}

void till_open(till *self) {
    self->store->counters.haunted = 0;
    self->faulty = self->store->planned != MEDIUM_SOUND;
    if (till_check(self, till_try_open(self), "open")) {
        till_audit(self);
        version_1_audit(self);
    }
}

void till_reboot(till *self) {
    medium_reboot(self->store);
    self->now.monotonic_ms += 1000;
    till_open(self);
}

uint32_t till_body_max(till *self) {
    return tillonce_core_counters(self->core)->request_max - (uint32_t)strlen(TILL_PATH);
}

static void forget(till *self, sale *item) {
    sale *payment = ledger_relative(&self->books, item);
    if (payment && item->kind != TILLONCE_PAYMENT) {
        payment->relative = 0;
    }
    *item = (sale){0};
}

static tillonce_error reverse(till *self, sale *item, const tillonce_operation *undo) {
    sale *payment = ledger_relative(&self->books, item);
    tillonce_intent intent;
    tillonce_error error =
        tillonce_core_cancel_or_reverse(self->core, &self->now, payment->id, undo, &intent);
    if (!item->accepted &&
        (error == TILLONCE_ERR_FULL || (error == TILLONCE_OK && intent.id == 0))) {
        forget(self, item);
    } else if (till_check(self, error, "cancel_or_reverse")) {
        show(self, &intent);
        payment->cancelled = true;
        look_at(self, payment);
    }
    return error;
}

tillonce_error till_submit(till *self, sale *item, tillonce_durability durability) {
    if (self->down) {
        return TILLONCE_ERR_STORAGE;
    }
    char ref[TILLONCE_REF_MAX + 1];
    sale_ref(item, ref);
    sale_body(item, self->body);
    tillonce_operation operation = {.ref = ref,
                                    .kind = item->kind,
                                    .path = TILL_PATH,
                                    .body = self->body,
                                    .body_size = item->body_size,
                                    .amount = sale_amount(item),
                                    .currency = "EUR"};
    char payment_ref[TILLONCE_REF_MAX + 1];
    if (item->kind == TILLONCE_VOID) {
        return reverse(self, item, &operation);
    }
    if (item->kind != TILLONCE_PAYMENT) {
        sale_ref(ledger_relative(&self->books, item), payment_ref);
        operation.parent_ref = payment_ref;
    }
    bool is_first_try = !item->submit_tried;
    item->submit_tried = true;
    tillonce_intent intent;
    tillonce_error error =
        tillonce_core_submit(self->core, &self->now, &operation, durability, &intent);
    if (error == TILLONCE_ERR_FULL && !item->accepted) {
        forget(self, item);
        return error;
    }
    // The ledger forgets a sale that was refused, so it fails the test by coming back.
    if (error == TILLONCE_ERR_STORAGE && is_first_try) {
        forget(self, item);
    }
    if (error == TILLONCE_ERR_ACKNOWLEDGED && item->acknowledge_tried) {
        error = TILLONCE_OK;
    }
    if (!till_check(self, error, "submit")) {
        return error;
    }
    if (durability == TILLONCE_LAZY && !item->accepted) {
        memcpy(item->key, intent.key, sizeof item->key);
    } else {
        show(self, &intent);
    }
    return error;
}

void till_repeat(till *self, sale *item, uint32_t newest) {
    if (item->acknowledged && item->kind == TILLONCE_PAYMENT && item->relative == 0 &&
        self->books.last_number - item->number < newest) {
        till_submit(self, item, TILLONCE_SYNC);
    }
}

static void take_changes(till *self) {
    tillonce_intent intent;
    tillonce_error error = TILLONCE_OK;
    while ((error = tillonce_core_next_change(self->core, &intent)) == TILLONCE_OK) {
        show(self, &intent);
    }
    if (error != TILLONCE_ERR_NOT_FOUND) {
        till_check(self, error, "next_change");
    }
}

void till_run(till *self, uint32_t span_ms) {
    uint64_t end = self->now.monotonic_ms + span_ms;
    for (int steps = 0; !self->down; steps++) {
        uint32_t sleep_ms = 0;
        if (steps == STEPS_MAX) {
            till_fail(self, NULL, "the core never comes to rest");
        }
        if (!till_check(self, tillonce_core_step(self->core, &self->now, &sleep_ms), "step")) {
            return;
        }
        // The network goes first, so that showing a change cannot be what makes it durable.
        if (till_carry(self)) {
            continue;
        }
        take_changes(self);
        if (self->now.monotonic_ms + sleep_ms > end) {
            return;
        }
        self->now.monotonic_ms += sleep_ms;
    }
}

void till_cancel(till *self, sale *item) {
    if (!self->down) {
        item->cancelled = till_check(self, tillonce_core_cancel(self->core, item->id), "cancel") ||
                          item->cancelled;
    }
}

// The person asks the server, and so is right.
// The operator waits until the library lets a verdict be given.
static tillonce_error resolve_in_time(till *self, const sale *item, tillonce_state as,
                                      const char *note) {
    tillonce_error error = tillonce_core_resolve(self->core, &self->now, item->id, as, note);
    if (error == TILLONCE_ERR_TOO_SOON) {
        self->now.monotonic_ms +=
            self->config.settings.transit_ms + self->config.settings.request_timeout_ms + 1;
        error = tillonce_core_resolve(self->core, &self->now, item->id, as, note);
    }
    return error;
}

static void resolve_alone(till *self, sale *item) {
    sale_close(item);
    item->resolve_tried = true;
    tillonce_state truth = sale_is_charged(item) ? TILLONCE_SUCCEEDED : TILLONCE_FAILED;
    char note[TILLONCE_NOTE_MAX + 1] = {0};
    memset(note, 'n', item->number % 2 ? TILLONCE_NOTE_MAX : 12);
    if (till_check(self, resolve_in_time(self, item, truth, note), "resolve")) {
        item->shown = truth;
    }
}

// Half the customers get their money back by hand.
static void resolve_failed_reversal(till *self, sale *payment, sale *reversal) {
    sale_close(reversal);
    // A decline that the till has yet to hear of would bring that verdict back to review.
    tillonce_intent known = {0};
    till_check(self, tillonce_core_get(self->core, reversal->id, &known), "get");
    bool may_be_contradicted =
        reversal->fate == SALE_DECLINED && reversal->sent && known.http_status != 402;
    payment->paid_back =
        (payment->number % 2 == 0 && !may_be_contradicted) || sale_is_charged(reversal);
    payment->let_stand = !payment->paid_back;
    tillonce_state as = payment->paid_back ? TILLONCE_FAILED : TILLONCE_SUCCEEDED;
    till_check(self, resolve_in_time(self, payment, as, "asked"), "resolve");
}

static void resolve(till *self, sale *item) {
    sale *reversal = ledger_reversal(&self->books, item);
    tillonce_intent intent;
    if (!reversal) {
        resolve_alone(self, item);
    } else if (till_check(self, tillonce_core_get(self->core, item->id, &intent), "get")) {
        if (intent.reason == TILLONCE_REASON_REVERSAL_FAILED) {
            resolve_failed_reversal(self, item, reversal);
        } else if (intent.state == TILLONCE_REVIEW) {
            resolve_alone(self, item);
        }
        item->shown = TILLONCE_QUEUED;
        look_at(self, item);
        look_at(self, reversal);
    }
}

static void fulfil(till *self, sale *item) {
    tillonce_error error = tillonce_core_begin_fulfilment(self->core, item->id);
    if (error == TILLONCE_OK && item->fulfilled) {
        till_fail(self, item, "the goods were handed over twice");
    }
    if (error == TILLONCE_ERR_ALREADY_BEGUN || till_check(self, error, "begin_fulfilment")) {
        item->fulfilled = true;
    }
}

static bool may_acknowledge(till *self, const sale *item) {
    const sale *relative = ledger_relative(&self->books, item);
    if (item->kind == TILLONCE_VOID) {
        return relative->acknowledged;
    }
    bool follow_up_is_over = !relative || item->kind != TILLONCE_PAYMENT ||
                             relative->acknowledge_tried || tillonce_is_over(relative->shown);
    return follow_up_is_over &&
           (item->shown == TILLONCE_SUCCEEDED || item->shown == TILLONCE_FAILED);
}

void till_finish(till *self, sale *item, tillonce_durability durability) {
    sale *relative = ledger_relative(&self->books, item);
    if (!self->down && item->shown == TILLONCE_REVIEW && item->kind != TILLONCE_VOID) {
        resolve(self, item);
    }
    if (relative && !may_acknowledge(self, item)) {
        return;
    }
    // A cut can leave a reversal in a review of its own, though its payment has failed.
    sale *reversal = ledger_reversal(&self->books, item);
    if (!self->down && reversal && reversal->shown == TILLONCE_REVIEW) {
        resolve_alone(self, reversal);
    }
    if (!self->down && item->shown == TILLONCE_SUCCEEDED && !item->acknowledge_tried &&
        item->kind == TILLONCE_PAYMENT && item->number % 4 == 0) {
        fulfil(self, item);
    }
    if (self->down) {
        return;
    }
    item->acknowledge_tried = true;
    if (reversal) {
        reversal->acknowledge_tried = true;
    }
    if (till_check(self, tillonce_core_acknowledge(self->core, item->id, durability),
                   "acknowledge") &&
        durability == TILLONCE_SYNC) {
        item->acknowledged = true;
    }
}

void till_commit(till *self) {
    if (self->down || !till_check(self, tillonce_core_commit(self->core), "commit")) {
        return;
    }
    for (sale *item = self->books.sales; item < self->books.sales + LEDGER_SALES; item++) {
        item->acknowledged = item->acknowledge_tried;
    }
    take_changes(self);
}

void till_idle(till *self) {
    if (!self->down) {
        till_check(self, tillonce_core_idle(self->core), "idle");
    }
}

void till_settle(till *self) {
    sale *sales = self->books.sales;
    self->network = TILL_ONLINE;
    for (sale *item = sales; item < sales + LEDGER_SALES; item++) {
        bool is_stored_reversal = item->kind == TILLONCE_VOID && item->accepted;
        if (item->number != 0 && !item->acknowledge_tried && !is_stored_reversal) {
            till_submit(self, item, TILLONCE_SYNC);
        }
    }
    till_run(self, SETTLE_MS);
    till_deliver_delayed(self);
    // A follow-up waits for as long as its payment is in review.
    for (sale *item = sales; item < sales + LEDGER_SALES && !self->down; item++) {
        if (item->kind == TILLONCE_PAYMENT && item->relative != 0 &&
            item->shown == TILLONCE_REVIEW) {
            resolve(self, item);
            till_run(self, SETTLE_MS);
        }
    }
    for (sale *item = sales; item < sales + LEDGER_SALES && !self->down; item++) {
        if (item->number != 0 && !item->acknowledge_tried && !tillonce_is_over(item->shown)) {
            till_fail(self, item, "no end: still open long after the faults stopped");
        }
    }
}
