// Cuts the power in each write and sync of a shift, to the journal and to the history alike, and
// once more in the recovery. Usage: powercut_history [STRIDE]
#include "../../sdk/core/engine/open.h"
#include "../../sdk/history/archive.h"
#include "../../sdk/history/horizon.h"
#include "../../sdk/history/open.h"
#include "../../sdk/history/prune.h"
#include "../../sdk/history/repair.h"
#include "../../sdk/history/save.h"
#include "../../sdk/history/selection.h"
#include "chance.h"
#include "disk.h"
#include "fast_crc.h"
#include "medium.h"

#include <stdio.h>
#include <stdlib.h>
#include <tillonce/providers.h>

#define HISTORY "/till.history"
#define EPOCH 1798761600U
#define PRICE 1000
#define REFUND 300
// The journal remembers 50. So what is done this many sales later finds its sale only in the
// history, or must keep it out of compaction's way.
#define LATER 60U
#define SALES 110U
#define PRUNE_AT 90U
#define PRUNE_BEFORE 25U
#define RECOVERY_CHANGES 60U

typedef struct sale {
    char key[TILLONCE_KEY_LENGTH + 1]; // once it is accepted
    char charged_key[TILLONCE_KEY_LENGTH + 1];
    uint32_t date;
    bool is_finished; // durably
} sale;

static struct {
    medium *store;
    uint64_t chance;
    uint32_t cut;
    uint32_t countdown; // 0: the power stays on
    bool off;

    tillonce_core_config config;
    tillonce_time now;
    tillonce_core *core;
    tl_history *history;
    tillonce_exchange *exchange;
    uint32_t prune_before;

    sale payments[SALES];
    sale refunds[SALES];
    _Alignas(uint64_t) uint8_t memory[TILLONCE_CORE_MEMORY(32, 1, 2048, 1024, 256)];
} shop;

static void require(bool holds, const char *broken) {
    if (!holds && !shop.off) {
        fprintf(stderr, "Broken promise: %s\n  cut %u; %s\n", broken, shop.cut,
                shop.history->sql.why);
        _Exit(EXIT_FAILURE);
    }
}

static bool works(tillonce_error error) {
    require(error == TILLONCE_OK, tillonce_strerror(error));
    return !shop.off;
}

static bool power_fails(void) {
    bool fails = shop.countdown != 0 && --shop.countdown == 0;
    shop.off = shop.off || fails;
    return fails;
}

static bool disk_has_power(void) {
    if (power_fails()) {
        medium_cut(shop.store, NULL);
    }
    return !shop.off;
}

static void medium_watch(void *context, const medium_change *change) {
    if (power_fails()) {
        medium_plan(shop.store, MEDIUM_CUT, 0);
        disk_cut();
    }
}

static bool entropy_fill(void *context, uint8_t bytes[16]) {
    uint64_t words[2] = {chance_next(&shop.chance), 0};
    words[1] = chance_next(&shop.chance);
    memcpy(bytes, words, sizeof words);
    return true;
}

static void transport_start(void *context, tillonce_exchange *exchange,
                            const tillonce_request *request) {
    shop.exchange = exchange;
}

static void transport_abort(void *context, tillonce_exchange *exchange) {
    shop.exchange = NULL;
}

// The server claims keys atomically, has no status route, and guards no references.
static void request_answer(sale *item, const char *key) {
    static const char paid[] = "{\"id\":\"pay_1\",\"status\":\"succeeded\"}";
    tillonce_exchange *exchange = shop.exchange;
    shop.exchange = NULL;
    tillonce_ending ending = {.failure = TILLONCE_REASON_OFFLINE};
    if (tillonce_exchange_may_send(exchange, &shop.now)) {
        require(!item->charged_key[0] || strcmp(item->charged_key, key) == 0, "a second charge");
        memcpy(item->charged_key, key, sizeof item->charged_key);
        tillonce_exchange_body(exchange, paid, sizeof paid - 1);
        ending = (tillonce_ending){.http_status = 201, .kept = paid, .kept_size = sizeof paid - 1};
    }
    tillonce_exchange_finish(exchange, &shop.now, &ending);
}

static void time_pass(uint32_t seconds) {
    shop.now.monotonic_ms += 1000ULL * seconds;
    shop.now.wall += seconds;
}

static bool intent_settle(sale *item, tillonce_intent *intent) {
    for (unsigned steps = 0; !shop.off && intent->state != TILLONCE_SUCCEEDED; steps++) {
        require(steps < 100, "a sale is never paid");
        uint32_t sleep_ms;
        if (works(tillonce_core_step(shop.core, &shop.now, &sleep_ms)) && shop.exchange) {
            request_answer(item, intent->key);
        } else {
            time_pass(1);
        }
        works(tillonce_core_get(shop.core, intent->id, intent));
    }
    return !shop.off;
}

typedef char sale_ref[24];

static const char *ref_of(sale_ref ref, const char *kind, uint32_t number) {
    snprintf(ref, sizeof(sale_ref), "%s/%u", kind, number);
    return ref;
}

// Submits it, for the first time or again, and has it paid.
static bool sale_run(sale *item, const tillonce_operation *operation, tillonce_intent *intent) {
    tillonce_error error =
        tillonce_core_submit(shop.core, &shop.now, operation, TILLONCE_SYNC, intent);
    if (error != TILLONCE_ERR_ACKNOWLEDGED && !works(error)) {
        return false;
    }
    require(!item->key[0] || strcmp(item->key, intent->key) == 0, "a repeat got a new key");
    memcpy(item->key, intent->key, sizeof item->key);
    item->date = intent->created_at;
    return intent_settle(item, intent);
}

static bool acknowledge(sale *item, uint32_t id, tillonce_durability durability) {
    if (!works(tillonce_core_acknowledge(shop.core, id, durability))) {
        return false;
    }
    item->is_finished = durability == TILLONCE_SYNC;
    return true;
}

static bool stays_open(uint32_t number) {
    return number % 16 == 3;
}

static bool gets_refund(uint32_t number) {
    return number % 7 == 1 && number + LATER < PRUNE_AT;
}

static bool old_sale_tend(uint32_t number) {
    sale_ref ref;
    sale_ref refund_ref;
    tillonce_intent intent;
    ref_of(ref, "sale", number);
    if (gets_refund(number)) {
        tillonce_operation refund = {.ref = ref_of(refund_ref, "refund", number),
                                     .kind = TILLONCE_REFUND,
                                     .path = "/refunds",
                                     .body = "{\"amount\":300}",
                                     .parent_ref = ref};
        return sale_run(&shop.refunds[number], &refund, &intent) &&
               acknowledge(&shop.refunds[number], intent.id, TILLONCE_SYNC);
    }
    return !stays_open(number) || (works(tillonce_core_find(shop.core, ref, NULL, &intent)) &&
                                   acknowledge(&shop.payments[number], intent.id, TILLONCE_SYNC) &&
                                   works(tillonce_core_compact(shop.core)));
}

static bool turn_take(uint32_t number) {
    sale_ref ref;
    tillonce_intent intent;
    tillonce_operation payment = {.ref = ref_of(ref, "sale", number),
                                  .path = "/payments",
                                  .body = "{\"amount\":1000,\"currency\":\"SAR\"}"};
    time_pass(1);
    if (!sale_run(&shop.payments[number], &payment, &intent) ||
        !(stays_open(number) || acknowledge(&shop.payments[number], intent.id, TILLONCE_LAZY)) ||
        !(number < LATER || old_sale_tend(number - LATER))) {
        return false;
    }
    if (number == PRUNE_AT) {
        size_t pruned = 0;
        shop.prune_before = shop.payments[PRUNE_BEFORE].date;
        return works(tl_history_prune(shop.history, shop.prune_before, &pruned));
    }
    bool is_due = shop.history->archive.unsaved >= tl_history_batch(shop.history);
    return (!is_due || works(tl_history_save(shop.history))) &&
           works(tillonce_core_idle(shop.core));
}

// As the easy API opens them.
static bool shop_open(void) {
    shop.history = tl_history_new(&tillonce_sqlite_history);
    tl_history_file *file = &shop.history->file;
    snprintf(file->path, sizeof file->path, HISTORY);
    file->exists = disk_holds(HISTORY);
    tl_history_fit fit;
    if (!works(tlo_core_open(&shop.config, tl_history_archive(shop.history), shop.memory,
                             sizeof shop.memory, &shop.now, &shop.core)) ||
        !works(tl_history_open(shop.history, shop.core, &fit))) {
        return false;
    }
    require(fit == TL_FITS, "the history does not fit its journal");
    file->exists = false; // it has no real path to watch
    disk_create(HISTORY);
    return works(tl_history_catch_up(shop.history, fit));
}

// A sale may be gone only if it was to be pruned, and the horizon says so.
static bool sale_audit(const sale *item, const char *ref, uint32_t horizon,
                       tillonce_intent *intent) {
    tillonce_error error = tillonce_core_find(shop.core, ref, NULL, intent);
    if (error == TILLONCE_ERR_NOT_FOUND) {
        require(!item->key[0] || item->date < shop.prune_before, "an accepted sale is lost");
        require(!item->key[0] || item->date < horizon, "a total would be short");
        return false;
    }
    works(error);
    require(!item->key[0] || strcmp(item->key, intent->key) == 0, "a sale has another key");
    require(!item->is_finished || intent->acknowledged, "a finished sale came back");
    require(intent->state != TILLONCE_SUCCEEDED || item->charged_key[0], "a false verdict");
    return true;
}

static uint32_t listed_count(void) {
    tl_selection selection;
    tillonce_intent intent;
    uint32_t count = 0;
    works(
        tl_selection_begin(&selection, shop.history, &(tillonce_filter){.acknowledged_too = true}));
    while (tl_selection_next(&selection, &intent) == TILLONCE_OK) {
        count++;
    }
    tl_selection_end(&selection);
    return count;
}

// Returns how many intents the store knows.
static uint32_t audit(void) {
    uint32_t horizon;
    works(tl_history_horizon(shop.history, &horizon));
    require(horizon <= shop.prune_before, "the horizon has moved, so a sale was lost");
    require(tl_history_verify(&shop.history->sql, &shop.store->storage), "the history is damaged");
    uint32_t known = 0;
    for (uint32_t number = 0; number < SALES; number++) {
        sale_ref ref;
        tillonce_intent payment;
        tillonce_intent refund;
        bool has_payment =
            sale_audit(&shop.payments[number], ref_of(ref, "sale", number), horizon, &payment);
        bool has_refund =
            sale_audit(&shop.refunds[number], ref_of(ref, "refund", number), horizon, &refund);
        known += (has_payment ? 1U : 0U) + (has_refund ? 1U : 0U);
        require(has_payment || !has_refund, "a refund has lost its payment");
        if (has_payment && payment.state == TILLONCE_SUCCEEDED) {
            bool is_refunded = has_refund && refund.state == TILLONCE_SUCCEEDED;
            require(payment.balance.net == PRICE - (is_refunded ? REFUND : 0), "a wrong balance");
        }
    }
    require(listed_count() == known, "a listing leaves sales out, or has some twice");
    return known;
}

static void shop_reset(uint32_t cut) {
    static const medium_shape shape = {"file", 8192, 4, 512, 0x00, false, true};
    static const tillonce_entropy entropy = {.fill = entropy_fill};
    static const tillonce_transport transport = {.start = transport_start,
                                                 .abort = transport_abort};
    memset(&shop, 0, sizeof shop);
    shop.chance = cut;
    shop.cut = cut;
    shop.countdown = cut;
    shop.now = (tillonce_time){.boot = 1, .wall = EPOCH};
    shop.store = medium_new(&shape, cut);
    shop.store->storage.crc32 = fast_crc32;
    shop.store->watch = medium_watch;
    shop.config = (tillonce_core_config){
        .storage = &shop.store->storage,
        .entropy = &entropy,
        .transport = &transport,
        .endpoint = {.url = "https://pay.example", .profile = &tillonce_profile_atomic},
        .settings = tillonce_default_settings(),
        .limits = {32, 1, 2048, 1024, 256, {0}},
        .create = true,
    };
    disk_reset(disk_has_power);
}

static void power_return(void) {
    medium_reboot(shop.store);
    disk_reboot(&shop.chance);
    shop.off = false;
    shop.exchange = NULL;
    shop.now.boot++;
    time_pass(1);
}

// Returns how often the power failed.
static uint32_t shift_run(uint32_t cut) {
    shop_reset(cut);
    uint32_t number = 0;
    for (uint32_t cuts = 0;; cuts++) {
        if (shop_open() && cuts != 0) {
            audit();
        }
        while (!shop.off && number < SALES && turn_take(number)) {
            number++;
        }
        if (!shop.off && works(tl_history_save(shop.history))) {
            uint32_t known = audit();
            require(known > SALES - PRUNE_BEFORE && known < SALES, "the prune went wrong");
        }
        tl_history_free(shop.history);
        if (!shop.off) {
            medium_free(shop.store);
            return cuts;
        }
        power_return();
        shop.countdown =
            cuts == 0 ? 1 + (uint32_t)(chance_next(&shop.chance) % RECOVERY_CHANGES) : 0;
    }
}

int main(int argc, char **argv) {
    uint32_t stride = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    uint32_t first_cuts = 0;
    uint32_t second_cuts = 0;
    for (uint32_t cut = 1, cuts; stride != 0 && (cuts = shift_run(cut)) != 0; cut += stride) {
        first_cuts++;
        second_cuts += cuts - 1;
    }
    printf("%u power cuts and %u second cuts: no sale lost or charged twice, and no total short\n",
           first_cuts, second_cuts);
    return first_cuts != 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
