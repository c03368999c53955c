// A day's trading through the core's API, alike on every processor.
//
//     tour write FILE   wraps the journal many times, and leaves an intent in each state
//     tour read FILE    prints what the journal holds, then settles what is open
//
// On a Cortex-M it also prints the deepest stack of any one call into the core.
#include "tour_ports.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tillonce/core.h>
#include <unistd.h>

#define ROUNDS 150
#define LARGE_AMOUNT 0x0102030405LL

#ifdef TOUR_PAINTS
#include "gauge.h"

static size_t stack_peak;

static void stack_note(size_t depth) {
    stack_peak = depth > stack_peak ? depth : stack_peak;
}

#define GAUGED(call) (gauge_paint(), (call), stack_note(gauge_stack_pointer() - gauge_lowest()))
#else
#define GAUGED(call) (call)
#endif

static void require(bool holds, int line) {
    if (!holds) {
        printf("tour.c:%d failed\n", line);
        exit(1);
    }
}

static tillonce_error result;
#define REQUIRE(holds) require(holds, __LINE__)
#define CORE(call) (GAUGED(result = (call)), REQUIRE(result == TILLONCE_OK))

static tillonce_core *core;
static tillonce_time now = {.monotonic_ms = 5000000000ULL, .boot = 7, .wall = 2200000000U};
static tillonce_intent intent;

static void core_open(bool create) {
    static _Alignas(uint64_t) uint8_t memory[TILLONCE_CORE_MEMORY(8, 1, 1024, 256, 80)];
    static tillonce_storage storage;
    static tillonce_core_config config = {
        .storage = &storage,
        .entropy = &tour_entropy,
        .transport = &tour_transport,
        .endpoint = {.url = "https://shop.test",
                     .account = "north",
                     .profile = &tillonce_profile_generic},
        .limits = {.intents = 8,
                   .exchanges = 1,
                   .record_bytes = 1024,
                   .write_bytes = 256,
                   .filter_bytes = 80},
    };
    config.settings = tillonce_default_settings();
    config.create = create;
    REQUIRE(tillonce_flash_storage(&tour_flash, &storage) == TILLONCE_OK);
    CORE(tillonce_core_open(&config, memory, sizeof memory, &now, &core));
}

// Lets time pass until the core has started a request.
static void request_await(void) {
    for (int left = 100; tour_started.exchange == NULL; left--) {
        uint32_t sleep_ms;
        REQUIRE(left > 0);
        CORE(tillonce_core_step(core, &now, &sleep_ms));
        now.monotonic_ms += tour_started.exchange == NULL ? sleep_ms : 0;
    }
}

// With a status of 0 the request leaves and no answer comes.
static void answer(uint32_t status, const char *body) {
    request_await();
    tillonce_exchange *exchange = tour_started.exchange;
    tour_started.exchange = NULL;
    bool going;
    GAUGED(going = tillonce_exchange_may_send(exchange, &now));
    REQUIRE(going);
    GAUGED(tillonce_exchange_header(exchange, "Content-Type", "application/json"));
    GAUGED(tillonce_exchange_body(exchange, body, strlen(body)));
    tillonce_ending ending = {.failure =
                                  status == 0 ? TILLONCE_REASON_NO_ANSWER : TILLONCE_REASON_NONE,
                              .http_status = status,
                              .kept = body,
                              .kept_size = strlen(body)};
    GAUGED(tillonce_exchange_finish(exchange, &now, &ending));
}

static void answer_paid(void) {
    request_await();
    if (tour_started.purpose == TILLONCE_SEND) {
        answer(201, "{\"id\":\"pay_1\",\"status\":\"succeeded\"}");
        return;
    }
    static char document[192];
    snprintf(document, sizeof document,
             "{\"key\":\"%.36s\",\"retention\":86400,\"state\":\"completed\",\"response\":"
             "{\"status\":201,\"body\":{\"id\":\"pay_2\",\"status\":\"succeeded\"}}}",
             tour_started.path + strlen("/intents/"));
    answer(200, document);
}

static tillonce_operation sale(const char *ref) {
    return (tillonce_operation){.ref = ref,
                                .path = "/payments",
                                .body = "{\"amount\":4328719365}",
                                .amount = LARGE_AMOUNT,
                                .currency = "SAR",
                                .tag = "lane-2"};
}

static uint32_t submit(tillonce_operation operation) {
    CORE(tillonce_core_submit(core, &now, &operation, TILLONCE_SYNC, &intent));
    return intent.id;
}

// With no idle call, compaction falls inside the calls that write, where the stack is deepest.
static void round_trade(int round) {
    static const tillonce_forward_limits limits = {
        .count = 8, .age_ms = 3600000, .amount = LARGE_AMOUNT, .total = 8 * LARGE_AMOUNT};
    char ref[48];
    snprintf(ref, sizeof ref, "sale-%0*d", 3 + round % 29, round);
    tillonce_operation operation = sale(ref);
    if (round % 2 == 0) {
        CORE(tillonce_core_forward(core, &now, &operation, &limits, &intent));
    } else {
        submit(operation);
    }
    uint32_t id = intent.id;
    if (round % 3 == 0) {
        answer(0, "");
    }
    answer_paid();
    CORE(tillonce_core_begin_fulfilment(core, id));
    char next[64];
    snprintf(next, sizeof next, "%s/refund", ref);
    id = submit((tillonce_operation){.ref = next,
                                     .kind = TILLONCE_REFUND,
                                     .path = "/refunds/{parent}",
                                     .parent_ref = ref,
                                     .acknowledges = id});
    if (round % 5 == 0) {
        CORE(tillonce_core_cancel(core, id));
    } else {
        answer_paid();
    }
    CORE(tillonce_core_acknowledge(core, id, round % 2 ? TILLONCE_SYNC : TILLONCE_LAZY));
}

// A hold of 5000, captured with a tip of 600, of which 1000 is then refunded.
static void tab_trade(const char *ref) {
    uint32_t hold = submit(
        (tillonce_operation){.ref = ref,
                             .path = "/payments",
                             .body = "{\"amount\":5000,\"currency\":\"KWD\",\"capture\":false}"});
    answer(201, "{\"id\":\"pay_3\",\"status\":\"authorized\",\"amount\":5e3,\"currency\":\"KWD\"}");
    char next[64];
    snprintf(next, sizeof next, "%s/capture", ref);
    uint32_t capture = submit((tillonce_operation){.ref = next,
                                                   .kind = TILLONCE_CAPTURE,
                                                   .path = "/payments/{parent}/capture",
                                                   .body = "{\"amount\":5600}",
                                                   .parent_ref = ref});
    answer(200, "{\"id\":\"pay_3\",\"status\":\"captured\",\"amount\":5600,\"tip\":600}");
    CORE(tillonce_core_acknowledge(core, capture, TILLONCE_LAZY));
    CORE(tillonce_core_acknowledge(core, hold, TILLONCE_SYNC));
    // This one finds its payment, which is only remembered by now, by the provider's id.
    snprintf(next, sizeof next, "%s/refund", ref);
    uint32_t refund =
        submit((tillonce_operation){.ref = next,
                                    .kind = TILLONCE_REFUND,
                                    .path = "/refunds",
                                    .body = "{\"payment\":\"pay_3\",\"amount\":1000}"});
    REQUIRE(intent.payment == hold);
    answer(201, "{\"id\":\"re_1\",\"status\":\"succeeded\",\"amount\":1000}");
    CORE(tillonce_core_acknowledge(core, refund, TILLONCE_SYNC));
    CORE(tillonce_core_find(core, ref, NULL, &intent));
    REQUIRE(intent.balance.net == 4600);
}

static void reverse(uint32_t id) {
    static const tillonce_operation undo = {
        .kind = TILLONCE_REFUND, .path = "/refunds", .body = "{\"payment\":\"{parent}\"}"};
    CORE(tillonce_core_cancel_or_reverse(core, &now, id, &undo, &intent));
}

// A partial approval, which is given back.
static void short_trade(const char *ref) {
    uint32_t id = submit(sale(ref));
    answer(201, "{\"id\":\"pay_4\",\"status\":\"succeeded\",\"approved_amount\":500}");
    reverse(id);
    answer(201, "{\"id\":\"re_2\",\"status\":\"succeeded\",\"amount\":500}");
    CORE(tillonce_core_find_reversal(core, id, &intent));
    REQUIRE(intent.is_reversal && intent.state == TILLONCE_SUCCEEDED);
    CORE(tillonce_core_acknowledge(core, id, TILLONCE_SYNC));
}

static void money_trade(int round) {
    char ref[48];
    snprintf(ref, sizeof ref, "tab-%d", round);
    tab_trade(ref);
    snprintf(ref, sizeof ref, "short-%d", round);
    short_trade(ref);
}

// A reversal is the deepest call by the call graph.
static void round_reverse(int round) {
    static const tillonce_operation undo = {
        .kind = TILLONCE_REFUND, .path = "/refunds/{parent}", .body = "{\"amount\":4328719365}"};
    char ref[48];
    snprintf(ref, sizeof ref, "left-%0*d", 3 + round % 29, round);
    uint32_t id = submit(sale(ref));
    answer_paid();
    CORE(tillonce_core_cancel_or_reverse(core, &now, id, &undo, &intent));
    answer_paid();
    CORE(tillonce_core_acknowledge(core, id, TILLONCE_SYNC));
}

static void journal_write(void) {
    memset(tour_image, 0xFF, sizeof tour_image);
    core_open(true);
    uint32_t id = submit(sale("vending"));
    answer_paid();
    CORE(tillonce_core_begin_fulfilment(core, id));
    submit(
        sale("d\xC3\xA9"
             "clin\xC3\xA9"));
    answer(402, "{\"status\":\"declined\"}");
    submit(sale("odd"));
    answer(200, "{\"status\":\"odd\"}");
    id = submit(sale("resolved"));
    answer(200, "{\"status\":\"odd\"}");
    CORE(tillonce_core_resolve(core, &now, id, TILLONCE_SUCCEEDED, "seen in the portal"));
    for (int round = 0; round < ROUNDS; round++) {
        if (round % 4 == 0) {
            round_reverse(round);
        }
        round_trade(round);
        money_trade(round);
    }
    CORE(tillonce_core_idle(core));
    id = submit(sale("gone"));
    answer_paid();
    submit(sale("lost"));
    answer(0, "");
    reverse(id);
    submit(sale("unsent"));
    printf("compactions %lu\n", (unsigned long)tillonce_core_counters(core)->compactions);
    CORE(tillonce_core_close(core));
}

static void intent_print(void *label) {
    printf("%s %s %s %s amount=%lx:%08lx %s tag=%s at=%lu begun=%d id=%s key=%s\n", (char *)label,
           intent.ref, tillonce_state_name(intent.state), tillonce_reason_name(intent.reason),
           (unsigned long)(intent.amount >> 32), (unsigned long)(intent.amount & 0xFFFFFFFF),
           intent.currency, intent.tag, (unsigned long)intent.created_at, intent.fulfilment_begun,
           intent.provider_id, intent.key);
    const tillonce_balance *balance = &intent.balance;
    const int64_t sums[] = {balance->authorized, balance->captured,  balance->tip,
                            balance->refunded,   balance->reversing, balance->net};
    printf("balance %s", intent.ref);
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++) {
        // The chip's printf has no 64-bit numbers.
        printf(" %lu:%lu", (unsigned long)(sums[i] >> 32), (unsigned long)(sums[i] & 0xFFFFFFFF));
    }
    printf("\n");
}

static void live_print(char *label) {
    for (uint32_t cursor = 0; tillonce_core_next(core, &cursor, &intent) == TILLONCE_OK;) {
        intent_print(label);
    }
}

static void journal_read(void) {
    static uint32_t scratch[64];
    now = (tillonce_time){.boot = 8, .wall = now.wall + 30};
    core_open(false);
    live_print("found");
    CORE(tillonce_core_history(core, scratch, 64, &intent, intent_print, "remembered"));
    while (tillonce_core_counters(core)->open != 0) {
        request_await();
        printf("request %s %s\n", tour_started.path, tour_started.body);
        answer_paid();
    }
    CORE(tillonce_core_compact(core));
    live_print("left");
}

int main(int count, char **words) {
    REQUIRE(count >= 3);
    bool writes = strcmp(words[count - 2], "write") == 0;
    int file = open(words[count - 1], writes ? O_WRONLY | O_CREAT | O_TRUNC : O_RDONLY, 0600);
    if (!writes) {
        REQUIRE(read(file, tour_image, sizeof tour_image) == sizeof tour_image);
        journal_read();
        return 0;
    }
    journal_write();
    REQUIRE(write(file, tour_image, sizeof tour_image) == sizeof tour_image);
#ifdef TOUR_PAINTS
    core_open(false);
    printf("stack %lu\n", (unsigned long)stack_peak);
#endif
    return 0;
}
