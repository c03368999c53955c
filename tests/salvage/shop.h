// A till on the real core, and the key server to count each sale's charges.
#ifndef TILLONCE_TESTS_SHOP_H
#define TILLONCE_TESTS_SHOP_H

#include "key_server/key_server.h"

#include <tillonce/core.h>

#define SHOP_SALES_MAX 512
#define SHOP_TEXT_BYTES 160
#define SHOP_EPOCH 1798761600U // 2027-01-01

// What the server does with a sale.
typedef enum shop_fate {
    SHOP_PAID,
    SHOP_DECLINED,
    SHOP_PENDING,
    SHOP_UNRECOGNISED, // charged, with a result that the profile does not know
    SHOP_UNANSWERED,   // charged
    SHOP_OFFLINE,
} shop_fate;

typedef struct shop {
    tillonce_core *core;
    tillonce_core_config config;
    tillonce_time now;
    shop_fate fate;
    uint32_t sales;                    // so far, numbered from 1
    key_record served[SHOP_SALES_MAX]; // under the last key that the server saw
    uint64_t chance;
    tillonce_entropy entropy;
    tillonce_transport transport;
    void *memory;
    size_t memory_size;
} shop;

// The texts of a sale. The body holds "BODY-" and the answer "ANSWER-", each with its number.
typedef struct shop_sale {
    tillonce_operation operation;
    char ref[SHOP_TEXT_BYTES];
    char body[SHOP_TEXT_BYTES];
    char answer[SHOP_TEXT_BYTES]; // if it is paid
} shop_sale;

void shop_describe(uint32_t number, shop_sale *sale);

// `limits` may be NULL, for ones that suit a few KiB of storage.
shop *shop_new(const tillonce_limits *limits);
void shop_free(shop *self);
tillonce_error shop_open(shop *self, const tillonce_storage *storage, const tillonce_seal *seal,
                         bool create);

// Under all of its keys.
uint32_t shop_charges(const shop *self, uint32_t number);

// Submits the sale and lets the core do all that is due now.
tillonce_error shop_tap(shop *self, uint32_t number, shop_fate fate, tillonce_intent *intent);
// Makes the next sale, and acknowledges it if asked to.
tillonce_error shop_sell(shop *self, shop_fate fate, bool acknowledge, tillonce_intent *intent);

// Makes `finished` acknowledged sales with a compaction among them, and leaves SHOP_LEFT more
// unacknowledged: one in each state that a store can hold.
#define SHOP_LEFT 8
tillonce_error shop_trade(shop *self, uint32_t finished);

#endif
