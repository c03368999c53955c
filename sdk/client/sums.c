#include "sums.h"

#include "filter.h"

#include <stdlib.h>
#include <string.h>

static int id_compare(const void *id, const void *intent) {
    uint32_t wanted = *(const uint32_t *)id;
    uint32_t found = ((const tillonce_intent *)intent)->id;
    return (wanted > found) - (wanted < found);
}

static const tillonce_intent *intent_find(const tl_sums *books, uint32_t id) {
    return bsearch(&id, books->intents, books->count, sizeof *books->intents, id_compare);
}

static tillonce_total *row_find(tl_sums *books, const char *currency) {
    for (size_t i = 0; i < books->row_count; i++) {
        if (strcmp(books->rows[i].currency, currency) == 0) {
            return &books->rows[i];
        }
    }
    tillonce_total *row = &books->rows[books->row_count++];
    *row = (tillonce_total){0};
    memcpy(row->currency, currency, sizeof row->currency);
    return row;
}

static void sum_add(tl_sums *books, int64_t *sum, int64_t amount) {
    books->overflowed |= __builtin_add_overflow(*sum, amount, sum);
}

static void sum_take(tl_sums *books, int64_t *sum, int64_t amount) {
    books->overflowed |= __builtin_sub_overflow(*sum, amount, sum);
}

static bool is_ordinary_refund(const tillonce_intent *intent) {
    return intent->money_kind == TILLONCE_REFUND && !intent->is_reversal;
}

static bool moves_money(const tillonce_intent *intent) {
    return intent->money_kind != TILLONCE_RESERVATION && intent->money_kind != TILLONCE_ACTION;
}

// What a capture, a void or a reversal amends, or NULL. An ordinary refund is trade of its own.
static const tillonce_intent *amended_find(const tl_sums *books, const tillonce_intent *intent) {
    uint32_t id = intent->payment ? intent->payment : intent->parent;
    bool amends = intent->kind != TILLONCE_PAYMENT && !is_ordinary_refund(intent);
    return amends && id < intent->id ? intent_find(books, id) : NULL;
}

// A filter takes a sale with all that amends it, so that no two days or tags share its money.
static bool is_selected(const tl_sums *books, const tillonce_intent *intent) {
    const tillonce_intent *amended;
    while ((amended = amended_find(books, intent)) && moves_money(amended)) {
        intent = amended;
    }
    return !books->filter || tl_filter_passes(books->filter, intent);
}

static bool has_balance(const tillonce_intent *intent) {
    return intent->balance.authorized > 0;
}

// An action is only accepted, so its money stays open.
static bool has_moved_money(const tillonce_intent *intent) {
    return intent->state == TILLONCE_SUCCEEDED && intent->kind != TILLONCE_ACTION;
}

static void balance_add(tl_sums *books, const tillonce_intent *payment) {
    const tillonce_balance *balance = &payment->balance;
    tillonce_total *row = row_find(books, payment->currency);
    sum_add(books, &row->paid, balance->net);
    sum_add(books, &row->paid, balance->voided);
    sum_add(books, &row->paid, balance->refunded);
    sum_add(books, &row->uncaptured, balance->held);
    sum_add(books, &row->refunded, balance->refunded);
    sum_add(books, &row->voided, balance->voided);
    sum_add(books, &row->net, balance->net);
    sum_add(books, &row->reversing, balance->reversing);
}

// Puts an amount in the columns for this intent's kind and state.
static void amount_add(tl_sums *books, const tillonce_intent *intent, tillonce_total *row,
                       int64_t amount) {
    bool takes = intent->money_kind == TILLONCE_PAYMENT || intent->money_kind == TILLONCE_CAPTURE;
    if (!has_moved_money(intent)) {
        int64_t *unsettled = intent->state == TILLONCE_REVIEW ? &row->review : &row->open;
        sum_add(books, takes ? unsettled : &row->reversing, amount);
    } else if (takes) {
        sum_add(books, &row->paid, amount);
        sum_add(books, &row->net, amount);
    } else {
        sum_add(books, intent->kind == TILLONCE_VOID ? &row->voided : &row->refunded, amount);
        sum_take(books, &row->net, amount);
    }
}

// For an intent that no balance covers. With no amount, it is for all that it amends.
static void lone_add(tl_sums *books, const tillonce_intent *intent) {
    const tillonce_intent *price = intent;
    while (price && price->effective_amount == 0) {
        price = amended_find(books, price);
    }
    if (price) {
        amount_add(books, intent, row_find(books, price->currency), price->effective_amount);
    } else if (intent->balance.captured == 0) {
        books->unpriced++;
    }
}

// A filter may part an ordinary refund from the balance that holds it.
static void refund_move(tl_sums *books, const tillonce_intent *refund,
                        const tillonce_intent *payment) {
    bool wanted = is_selected(books, refund);
    if (wanted != is_selected(books, payment)) {
        int64_t amount = refund->effective_amount;
        amount_add(books, refund, row_find(books, payment->currency), wanted ? amount : -amount);
    }
}

static bool is_in_balance(const tillonce_intent *intent, const tillonce_intent *payment) {
    // A balance does not say whether a capture is open or in review.
    bool open_capture = intent->money_kind == TILLONCE_CAPTURE && !has_moved_money(intent);
    bool unpriced_refund = is_ordinary_refund(intent) && intent->effective_amount == 0;
    return payment && has_balance(payment) && !open_capture && !unpriced_refund &&
           (!*payment->currency || strcmp(payment->currency, intent->currency) == 0);
}

static void intent_add(tl_sums *books, const tillonce_intent *intent) {
    if (has_balance(intent)) {
        if (is_selected(books, intent)) {
            balance_add(books, intent);
        }
        return;
    }
    if (intent->state == TILLONCE_FAILED || !moves_money(intent)) {
        return;
    }
    const tillonce_intent *payment = intent_find(books, intent->payment);
    if (!is_in_balance(intent, payment)) {
        if (is_selected(books, intent)) {
            lone_add(books, intent);
        }
    } else if (is_ordinary_refund(intent)) {
        refund_move(books, intent, payment);
    }
}

static int row_compare(const void *left, const void *right) {
    return strcmp(((const tillonce_total *)left)->currency,
                  ((const tillonce_total *)right)->currency);
}

void tl_sums_add(tl_sums *books) {
    for (size_t i = 0; i < books->count; i++) {
        intent_add(books, &books->intents[i]);
    }
    qsort(books->rows, books->row_count, sizeof *books->rows, row_compare);
}
