// The truth that the core is judged against: what the server did, and what the till was told.
// It is a plain value that outlives every power cut, so a sweep can copy it at any instant.
#ifndef TILLONCE_TESTS_LEDGER_H
#define TILLONCE_TESTS_LEDGER_H

#include "key_server/key_server.h"

#include <tillonce/core.h>

// A finished sale's place goes to a later one.
#define LEDGER_SALES 64
#define SALE_PADDING_MAX 1500

// What the server makes of a sale.
typedef enum sale_fate {
    SALE_APPROVED,
    SALE_DECLINED,
    SALE_ODD,  // charged, with a result that goes to review
    SALE_SLOW, // charged, and pending when first asked
} sale_fate;

typedef struct sale {
    uint32_t number; // 0 for an empty place; it gives the reference and the body
    uint32_t body_size;
    sale_fate fate;
    uint32_t answer_padding; // spaces after each answer, up to SALE_PADDING_MAX
    bool echoes_amount;      // its answers do, which a store of version 1 cannot record

    // A payment has at most one follow-up: a capture with a tip, a part refund, or a reversal.
    tillonce_kind kind; // a void is a reversal
    uint32_t relative;  // the number of a follow-up's payment, or of a payment's follow-up
    bool paid_back;     // a payment, by a person, after its reversal failed
    bool let_stand;     // likewise

    // The server's side.
    key_record served; // under the key of any request that has left the till
    bool sent;
    bool delayed; // a send is still on its way

    // The till's side. A `tried` call may or may not have taken effect.
    bool submit_tried;
    bool accepted;
    uint32_t id;
    char key[TILLONCE_KEY_LENGTH + 1];
    tillonce_state shown; // the last state that was over, or QUEUED
    bool shown_reversed;  // that was `failed`, though it had gone through
    bool cancelled;
    bool resolve_tried;
    bool fulfilled;
    bool acknowledge_tried;
    bool acknowledged;
} sale;

typedef struct ledger {
    sale sales[LEDGER_SALES];
    uint32_t last_number;
} ledger;

typedef struct ledger_answer {
    uint32_t status;
    bool replayed;
    char body[384 + SALE_PADDING_MAX];
} ledger_answer;

// A new sale, or NULL if every place holds an unfinished one.
sale *ledger_add(ledger *self, sale_fate fate, uint32_t body_size);
// NULL if the sale's place has been reused.
sale *ledger_find(ledger *self, const char *ref);
sale *ledger_find_key(ledger *self, const char *text);

// Its payment or its follow-up. NULL if it has none, or that one's place has been reused.
sale *ledger_relative(ledger *self, const sale *of);
// NULL unless it is a payment whose reversal the store has shown.
sale *ledger_reversal(ledger *self, const sale *of);

// What it is submitted with. A reversal names none.
int64_t sale_amount(const sale *self);
#define SALE_TIP 7
#define SALE_REFUND 30
// Not for a reversal, which is named after its payment's key.
void sale_ref(const sale *self, char ref[TILLONCE_REF_MAX + 1]);
// Writes body_size bytes, which are at least SALE_BODY_MIN.
void sale_body(const sale *self, char *body);
#define SALE_BODY_MIN 24

bool sale_is_charged(const sale *self);
// Someone at the server makes sure that the sale cannot run later.
void sale_close(sale *self);

// Each of these returns the promise that was broken, or NULL.
const char *sale_depart(sale *self, tillonce_purpose purpose, const char *key);
const char *sale_serve(sale *self, tillonce_purpose purpose, ledger_answer *heard);
const char *sale_show(ledger *books, sale *self, const tillonce_intent *intent);

#endif
