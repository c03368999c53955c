#include "vending.h"

#include "board.h"
#include "panel.h"

#include <stdio.h>
#include <string.h>

#define CURRENCY "SAR"
#define REFUND_SUFFIX "/refund"
#define MOTOR_MS 60000U
#define BODY_BYTES 192

static struct {
    uint32_t sale; // its intent's id; 0 while the motor stands
    uint64_t started_ms;
} motor;

static tillonce_error submit(tillonce_core *core, const tillonce_operation *operation,
                             tillonce_intent *intent) {
    tillonce_time now = board_now(NULL);
    tillonce_error error = tillonce_core_submit(core, &now, operation, TILLONCE_SYNC, intent);
    // This is no refusal: the flash may hold the intent, which then goes out after the reset.
    if (error == TILLONCE_ERR_STORAGE) {
        panel_require("journal", error);
    }
    return error;
}

void vending_buy(tillonce_core *core, const char *order, long amount, bool again) {
    if (order[0] == '\0' || amount == 0) {
        panel_say("REFUSED a sale needs an order and an amount");
        return;
    }
    char body[BODY_BYTES];
    snprintf(body, sizeof body, "{\"order\":\"%s\",\"amount\":%ld,\"currency\":\"" CURRENCY "\"}",
             order, amount);
    tillonce_operation sale = {
        .ref = order, .path = "/payments", .body = body, .amount = amount, .currency = CURRENCY};
    tillonce_intent last;
    if (again && tillonce_core_find(core, order, NULL, &last) == TILLONCE_OK &&
        last.state == TILLONCE_FAILED) {
        sale.replaces = last.key;
    }
    tillonce_intent intent;
    tillonce_error error = submit(core, &sale, &intent);
    if (error == TILLONCE_OK) {
        panel_say("ACCEPTED %s", order);
    } else if (error == TILLONCE_ERR_ACKNOWLEDGED) {
        panel_say("DONE %s %s", order, tillonce_state_name(intent.state));
    } else {
        panel_say("REFUSED %s %s", order, tillonce_strerror(error));
    }
}

// The refund is stored in the same write that acknowledges `finished`. Were they two writes, a
// power cut between them would either lose the refund or leave the sale to be dealt with again.
static bool refund_submit(tillonce_core *core, const tillonce_intent *finished,
                          tillonce_operation *refund) {
    refund->kind = TILLONCE_REFUND;
    refund->path = "/refunds";
    refund->amount = finished->amount;
    refund->currency = CURRENCY;
    refund->acknowledges = finished->id;
    refund->send_within_ms = TILLONCE_DURATION_MAX_MS; // nobody stands waiting for it
    tillonce_intent intent;
    tillonce_error error = submit(core, refund, &intent);
    if (error != TILLONCE_OK) {
        panel_say("ATTENDANT %s %s", refund->ref, tillonce_strerror(error));
    }
    return error == TILLONCE_OK;
}

static void sale_refund(tillonce_core *core, const tillonce_intent *sale) {
    char ref[TILLONCE_REF_MAX + sizeof REFUND_SUFFIX];
    char body[BODY_BYTES];
    snprintf(ref, sizeof ref, "%s" REFUND_SUFFIX, sale->ref);
    snprintf(body, sizeof body, "{\"order\":\"%s\",\"payment\":\"%s\",\"amount\":%ld}", sale->ref,
             sale->provider_id, (long)sale->amount);
    if (refund_submit(core, sale, &(tillonce_operation){.ref = ref, .body = body})) {
        panel_say("DONE %s refunding", sale->ref);
    }
}

// A refund that provably never ran is still owed.
static void refund_repeat(tillonce_core *core, const tillonce_intent *failed) {
    const char *stored;
    size_t size;
    char body[BODY_BYTES];
    panel_require("journal",
                  tillonce_core_read(core, failed->id, TILLONCE_PART_BODY, &stored, &size));
    snprintf(body, sizeof body, "%.*s", (int)size, stored);
    refund_submit(core, failed,
                  &(tillonce_operation){.ref = failed->ref, .body = body, .replaces = failed->key});
}

static void finish(tillonce_core *core, const tillonce_intent *intent) {
    panel_require("journal", tillonce_core_acknowledge(core, intent->id, TILLONCE_SYNC));
    panel_say("DONE %s %s", intent->ref, tillonce_state_name(intent->state));
}

static void sale_fulfil(tillonce_core *core, const tillonce_intent *sale) {
    // The power failed with the motor on, or about to be. Nothing says whether the goods fell, so
    // the customer gets the benefit of the doubt, and never a second item.
    if (sale->fulfilment_begun) {
        sale_refund(core, sale);
        return;
    }
    panel_require("journal", tillonce_core_begin_fulfilment(core, sale->id));
    motor.sale = sale->id;
    motor.started_ms = board_now(NULL).monotonic_ms;
    panel_say("VEND %s", sale->ref);
}

void vending_motor_stopped(tillonce_core *core, bool dropped) {
    if (motor.sale == 0) {
        return;
    }
    tillonce_intent sale;
    panel_require("journal", tillonce_core_get(core, motor.sale, &sale));
    motor.sale = 0;
    (dropped ? finish : sale_refund)(core, &sale);
}

static void outcome_handle(tillonce_core *core, const tillonce_intent *intent) {
    bool is_refund = intent->kind == TILLONCE_REFUND;
    bool is_owed = is_refund && intent->state == TILLONCE_FAILED;
    if (intent->state == TILLONCE_SUCCEEDED && !is_refund) {
        sale_fulfil(core, intent);
    } else if (is_owed && intent->reason == TILLONCE_REASON_EXPIRED) {
        refund_repeat(core, intent);
    } else if (is_owed || intent->state == TILLONCE_REVIEW) {
        // It stays unacknowledged, so it is shown again after each reset.
        panel_say("ATTENDANT %s %s", intent->ref, tillonce_reason_name(intent->reason));
    } else {
        finish(core, intent);
    }
}

bool vending_poll(tillonce_core *core, uint32_t *sleep_ms) {
    // There is one motor, so further outcomes wait in the core until it stands.
    if (motor.sale != 0) {
        uint64_t ran_ms = board_now(NULL).monotonic_ms - motor.started_ms;
        if (ran_ms >= MOTOR_MS) {
            vending_motor_stopped(core, false);
            return true;
        }
        *sleep_ms = *sleep_ms < MOTOR_MS - ran_ms ? *sleep_ms : MOTOR_MS - (uint32_t)ran_ms;
        return false;
    }
    tillonce_intent intent;
    if (tillonce_core_next_change(core, &intent) != TILLONCE_OK) {
        return false;
    }
    panel_say("STATE %s %s %s", intent.ref, tillonce_state_name(intent.state),
              tillonce_reason_name(intent.reason));
    if (tillonce_is_over(intent.state)) {
        outcome_handle(core, &intent);
    }
    return true;
}

bool vending_motor_runs(void) {
    return motor.sale != 0;
}
