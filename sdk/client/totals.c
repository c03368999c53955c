// The end of a day: amounts added up per currency.
#include "../report/report.h"
#include "filter.h"
#include "reversal.h"

#include <stdlib.h>
#include <string.h>

// What became of a payment through its succeeded children.
typedef struct sequel {
    int64_t captured_amount;
    bool captured;
    bool voided;
} sequel;

typedef struct ledger {
    tillonce_intent *intents; // all that the store remembers, oldest first
    sequel *sequels;          // one for each intent
    size_t count;
    tillonce_total *rows;
    size_t row_count;
    size_t unpriced;
    bool overflowed;
} ledger;

static int id_compare(const void *id, const void *intent) {
    uint32_t wanted = *(const uint32_t *)id;
    uint32_t found = ((const tillonce_intent *)intent)->id;
    return (wanted > found) - (wanted < found);
}

static const tillonce_intent *parent_find(const ledger *books, const tillonce_intent *child) {
    return bsearch(&child->parent, books->intents, books->count, sizeof *child, id_compare);
}

static sequel *sequel_of(const ledger *books, const tillonce_intent *intent) {
    return &books->sequels[intent - books->intents];
}

static tillonce_total *row_find(ledger *books, const char *currency) {
    for (size_t i = 0; i < books->row_count; i++) {
        if (strcmp(books->rows[i].currency, currency) == 0) {
            return &books->rows[i];
        }
    }
    tillonce_total *row = &books->rows[books->row_count++];
    memcpy(row->currency, currency, sizeof row->currency);
    return row;
}

static void sum_add(ledger *books, int64_t *sum, int64_t amount) {
    books->overflowed |= __builtin_add_overflow(*sum, amount, sum);
}

// A capture, a void or a reversal amends its parent. An ordinary refund is trade of its own.
static const tillonce_intent *amended_find(const ledger *books, const tillonce_intent *intent) {
    const tillonce_intent *parent = parent_find(books, intent);
    bool amends = parent && (intent->kind == TILLONCE_CAPTURE || intent->kind == TILLONCE_VOID ||
                             tl_is_reversal(intent, parent));
    return amends ? parent : NULL;
}

// A filter takes a sale with all that amends it, so that no two days or tags share its money.
static bool is_selected(const ledger *books, const tillonce_filter *filter,
                        const tillonce_intent *intent) {
    const tillonce_intent *amended;
    while ((amended = amended_find(books, intent)) && amended->kind != TILLONCE_ACTION &&
           amended->kind != TILLONCE_RESERVATION) {
        intent = amended;
    }
    return tl_filter_passes(filter, intent);
}

// A partial approval that was resolved as succeeded moved only what was approved.
static int64_t amount_moved(const tillonce_intent *intent) {
    bool partial = intent->state == TILLONCE_SUCCEEDED && intent->approved_amount > 0 &&
                   intent->approved_amount < intent->amount;
    return partial ? intent->approved_amount : intent->amount;
}

// The intent whose amount counts for this one. A reversal, and a capture or void that names no
// amount, is for the whole of its parent.
static const tillonce_intent *price_find(const ledger *books, const tillonce_intent *intent) {
    const tillonce_intent *amended;
    while ((amended = amended_find(books, intent)) &&
           (!*intent->currency || tl_is_reversal(intent, amended))) {
        intent = amended;
    }
    return *intent->currency ? intent : NULL;
}

static void sequel_note(ledger *books, const tillonce_intent *intent) {
    const tillonce_intent *parent = parent_find(books, intent);
    if (!parent || parent->kind != TILLONCE_PAYMENT || intent->state != TILLONCE_SUCCEEDED) {
        return;
    }
    sequel *after = sequel_of(books, parent);
    after->voided |= intent->kind == TILLONCE_VOID || tl_is_reversal(intent, parent);
    if (intent->kind == TILLONCE_CAPTURE) {
        const tillonce_intent *price = price_find(books, intent);
        after->captured = true;
        sum_add(books, &after->captured_amount, price ? amount_moved(price) : 0);
    }
}

static void intent_add(ledger *books, const tillonce_intent *intent) {
    bool sale = intent->kind == TILLONCE_PAYMENT || intent->kind == TILLONCE_CAPTURE;
    bool undoes = intent->kind == TILLONCE_VOID || intent->kind == TILLONCE_REFUND;
    const sequel *after = sequel_of(books, intent);
    if (!(sale || undoes) || intent->state == TILLONCE_FAILED || after->captured) {
        return;
    }
    const tillonce_intent *price = price_find(books, intent);
    if (!price) {
        books->unpriced++;
        return;
    }
    tillonce_total *row = row_find(books, price->currency);
    const sequel *priced = sequel_of(books, price);
    int64_t amount = undoes && priced->captured ? priced->captured_amount : amount_moved(price);
    if (intent->state != TILLONCE_SUCCEEDED) {
        int64_t *unsettled = intent->state == TILLONCE_REVIEW ? &row->review : &row->open;
        sum_add(books, sale ? unsettled : &row->reversing, amount);
    } else if (undoes) {
        sum_add(books, intent->kind == TILLONCE_VOID ? &row->voided : &row->refunded, amount);
        sum_add(books, &row->net, -amount);
    } else {
        sum_add(books, &row->paid, amount);
        sum_add(books, &row->net, amount);
        if (intent->reason == TILLONCE_REASON_AUTHORIZED && !after->voided) {
            sum_add(books, &row->uncaptured, amount);
        }
    }
}

static int row_compare(const void *left, const void *right) {
    return strcmp(((const tillonce_total *)left)->currency,
                  ((const tillonce_total *)right)->currency);
}

static tillonce_error ledger_fill(ledger *books, const tillonce_filter *filter) {
    books->sequels = calloc(books->count + 1, sizeof *books->sequels);
    books->rows = calloc(books->count + 1, sizeof *books->rows);
    if (!books->sequels || !books->rows) {
        return TL_FAIL_MEMORY();
    }
    for (size_t i = 0; i < books->count; i++) {
        sequel_note(books, &books->intents[i]);
    }
    for (size_t i = 0; i < books->count; i++) {
        if (!filter || is_selected(books, filter, &books->intents[i])) {
            intent_add(books, &books->intents[i]);
        }
    }
    qsort(books->rows, books->row_count, sizeof *books->rows, row_compare);
    return books->overflowed ? TL_FAIL(TILLONCE_ERR_TOO_LARGE,
                                       "a total does not fit in 64 bits; narrow it with a filter")
                             : TILLONCE_OK;
}

tillonce_error tillonce_totals(tillonce_client *client, const tillonce_filter *filter,
                               tillonce_total **totals, size_t *count, size_t *unpriced) {
    ledger books = {0};
    tillonce_filter all = {.acknowledged_too = true};
    tillonce_error error = tl_filter_check(filter);
    if (error == TILLONCE_OK) {
        error = tillonce_list(client, &all, &books.intents, &books.count);
    }
    if (error == TILLONCE_OK) {
        error = ledger_fill(&books, filter);
    }
    free(books.intents);
    free(books.sequels);
    if (error != TILLONCE_OK) {
        free(books.rows);
        books = (ledger){0};
    }
    *totals = books.rows;
    *count = books.row_count;
    *unpriced = books.unpriced;
    return error;
}
