// Sales and their follow-ups, for the stories about money.
#ifndef RIG_SHOP_H
#define RIG_SHOP_H

#include "rig.h"

// Settles a payment of 12.50 SAR named "A104", with this result from the server.
static inline uint32_t shop_sell(const char *result) {
    server_charges_with(201, result);
    uint32_t id = rig_pay("A104");
    rig_settle(id);
    return id;
}

static inline uint32_t shop_paid(void) {
    return shop_sell("{\"id\":\"pay_1\",\"status\":\"succeeded\"}");
}

static inline uint32_t shop_hold(void) {
    return shop_sell("{\"id\":\"pay_1\",\"status\":\"authorized\"}");
}

// Settles and acknowledges other sales.
static inline void shop_sell_many(uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        char ref[32];
        snprintf(ref, sizeof ref, "other/%lu", (unsigned long)rig_counters()->submitted);
        uint32_t id = rig_pay(ref);
        rig_settle(id);
        rig_acknowledge(id);
    }
}

static inline tillonce_operation shop_follow_up(const char *ref, tillonce_kind kind,
                                                const char *body) {
    return (tillonce_operation){.ref = ref,
                                .kind = kind,
                                .path = "/payments/{parent}/next",
                                .body = body,
                                .parent_ref = "A104"};
}

// Runs a follow-up of "A104" to its success.
static inline uint32_t shop_then(const char *ref, tillonce_kind kind, const char *body) {
    server_charges_with(200, "{\"status\":\"succeeded\"}");
    uint32_t id = rig_accept(shop_follow_up(ref, kind, body));
    expect_paid_once(id);
    return id;
}

// Names every member of the balance that is not 0.
#define expect_balance(id, ...)                                                                    \
    assert_memory_equal(&rig_get(id)->balance, &((tillonce_balance){__VA_ARGS__}),                 \
                        sizeof(tillonce_balance))

#endif
