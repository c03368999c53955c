// A vending kiosk with no OS and no heap. docs/kiosk.md describes it.
#include "board.h"
#include "gauge.h"
#include "modem.h"
#include "network.h"
#include "panel.h"
#include "vending.h"

#include <string.h>

// Intents, exchanges, and the bytes for a record, for writes and for the reference filter.
#define LIMITS (2 * VENDING_SALES), 1, 1024, 256, 1280
#define MEMORY_FOR(...) TILLONCE_CORE_MEMORY(__VA_ARGS__)
// A shorter sleep would not pay for reading the journal again.
#define DEEP_SLEEP_MIN_MS 500U

static tillonce_core *core_open(const tillonce_https *https) {
    static _Alignas(uint64_t) uint8_t memory[MEMORY_FOR(LIMITS)];
    static tillonce_storage storage;
    static tillonce_core_config config = {
        .storage = &storage,
        .entropy = &tillonce_drbg,
        .endpoint = {.url = NETWORK_URL, .profile = &tillonce_profile_generic},
        .limits = {.intents = LIMITS},
        .create = true,
    };
    config.transport = tillonce_https_transport(https);
    config.settings = tillonce_default_settings();
    const tillonce_flash *flash = board_flash();
    panel_require("flash",
                  flash != NULL ? tillonce_flash_storage(flash, &storage) : TILLONCE_ERR_STORAGE);
    tillonce_time now = board_now(NULL);
    tillonce_core *core;
    panel_require("journal", tillonce_core_open(&config, memory, sizeof memory, &now, &core));
    return core;
}

static void report(tillonce_core *core) {
    const tillonce_counters *counters = tillonce_core_counters(core);
    panel_say("REPORT live=%lu torn=%lu stack=%lu pool=%lu", (unsigned long)counters->live,
              (unsigned long)counters->torn_tails, (unsigned long)gauge_peak(),
              (unsigned long)network_pool_peak());
}

// Gives true if there was an event.
static bool panel_poll(tillonce_core *core, bool *deserted) {
    panel_event event;
    if (!panel_next(&event)) {
        return false;
    }
    bool again = strcmp(event.name, "AGAIN") == 0;
    bool dropped = strcmp(event.name, "DROPPED") == 0;
    if (again || strcmp(event.name, "BUY") == 0) {
        *deserted = false;
        vending_buy(core, event.order, event.amount, again);
    } else if (dropped || strcmp(event.name, "JAMMED") == 0) {
        vending_motor_stopped(core, dropped);
    } else if (strcmp(event.name, "LEFT") == 0) {
        vending_customer_left(core, event.order);
    } else if (strcmp(event.name, "DESERTED") == 0) {
        *deserted = true;
    } else if (strcmp(event.name, "REPORT") == 0) {
        report(core);
    } else {
        panel_say("REFUSED no such event");
    }
    return true;
}

int main(void) {
    gauge_paint();
    board_start();
    tillonce_https *https = network_open();
    tillonce_core *core = core_open(https);
    panel_say("READY");
    bool deserted = false; // nobody is using the panel
    for (;;) {
        tillonce_time now = board_now(NULL);
        uint32_t sleep_ms;
        panel_require("journal", tillonce_core_step(core, &now, &sleep_ms));
        // Whatever happens may change what is due, so each leads back to the step.
        if (vending_poll(core, &sleep_ms) || tillonce_https_poll(https) ||
            panel_poll(core, &deserted)) {
            continue;
        }
        if (modem_network_returned()) {
            tillonce_core_network_is_back(core);
            continue;
        }
        panel_require("journal", tillonce_core_idle(core));
        if (deserted && sleep_ms >= DEEP_SLEEP_MIN_MS && !vending_motor_runs() &&
            tillonce_https_hang_up(https)) {
            // Closing stores the proof of what was never sent, which RAM would not keep.
            panel_require("journal", tillonce_core_close(core));
            panel_say("SLEEP %lu", (unsigned long)sleep_ms);
            board_deep_sleep();
        }
        board_sleep(sleep_ms);
    }
}
