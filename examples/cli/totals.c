#include "totals.h"

#include "text.h"
#include "verb.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum column {
    PAID,
    UNCAPTURED, // the part of PAID that is only authorised
    REFUNDED,
    VOIDED,
    NET,
    OPEN,
    REVIEW,
    REVERSING, // refunds and voids that are open or in review
    COLUMN_COUNT
};

static const char *const column_names[COLUMN_COUNT] = {
    "paid", "uncaptured", "refunded", "voided", "net", "open", "review", "reversing"};

struct row {
    const char *currency;
    int64_t sums[COLUMN_COUNT];
};

// What became of a payment through its succeeded children.
struct sequel {
    bool captured;
    bool voided;
};

struct ledger {
    const tillonce_intent *intents;
    struct sequel *sequels; // one for each intent
    size_t count;
    struct row *rows;
    size_t row_count;
    size_t unpriced;
    bool overflowed;
};

static int id_compare(const void *id, const void *intent) {
    uint32_t wanted = *(const uint32_t *)id;
    uint32_t found = ((const tillonce_intent *)intent)->id;
    return (wanted > found) - (wanted < found);
}

static const tillonce_intent *parent_find(const struct ledger *ledger,
                                          const tillonce_intent *child) {
    return bsearch(&child->parent, ledger->intents, ledger->count, sizeof *child, id_compare);
}

static struct row *row_find(struct ledger *ledger, const char *currency) {
    for (size_t i = 0; i < ledger->row_count; i++) {
        if (strcmp(ledger->rows[i].currency, currency) == 0) {
            return &ledger->rows[i];
        }
    }
    ledger->rows[ledger->row_count].currency = currency;
    return &ledger->rows[ledger->row_count++];
}

static void row_add(struct ledger *ledger, struct row *row, enum column column, int64_t amount) {
    ledger->overflowed |= __builtin_add_overflow(row->sums[column], amount, &row->sums[column]);
}

// A capture or void that names no amount is for the whole of its parent. A refund need not be.
static const tillonce_intent *price_find(const struct ledger *ledger,
                                         const tillonce_intent *intent) {
    while (intent && !*intent->currency) {
        bool whole = intent->kind == TILLONCE_CAPTURE || intent->kind == TILLONCE_VOID;
        intent = whole ? parent_find(ledger, intent) : NULL;
    }
    return intent;
}

// A partial approval that was resolved as succeeded moved only what was approved.
static int64_t amount_moved(const tillonce_intent *intent) {
    bool partial = intent->state == TILLONCE_SUCCEEDED && intent->approved_amount > 0 &&
                   intent->approved_amount < intent->amount;
    return partial ? intent->approved_amount : intent->amount;
}

static void intent_add(struct ledger *ledger, const tillonce_intent *intent, struct sequel sequel) {
    bool sale = intent->kind == TILLONCE_PAYMENT || intent->kind == TILLONCE_CAPTURE;
    bool reversal = intent->kind == TILLONCE_VOID || intent->kind == TILLONCE_REFUND;
    if (!(sale || reversal) || intent->state == TILLONCE_FAILED || sequel.captured) {
        return;
    }
    const tillonce_intent *price = price_find(ledger, intent);
    if (!price) {
        ledger->unpriced++;
        return;
    }
    struct row *row = row_find(ledger, price->currency);
    int64_t amount = amount_moved(price);
    if (intent->state != TILLONCE_SUCCEEDED) {
        enum column unsettled = intent->state == TILLONCE_REVIEW ? REVIEW : OPEN;
        row_add(ledger, row, sale ? unsettled : REVERSING, amount);
    } else if (reversal) {
        row_add(ledger, row, intent->kind == TILLONCE_VOID ? VOIDED : REFUNDED, amount);
        row_add(ledger, row, NET, -amount);
    } else {
        row_add(ledger, row, PAID, amount);
        row_add(ledger, row, NET, amount);
        if (intent->reason == TILLONCE_REASON_AUTHORIZED && !sequel.voided) {
            row_add(ledger, row, UNCAPTURED, amount);
        }
    }
}

static int row_compare(const void *left, const void *right) {
    return strcmp(((const struct row *)left)->currency, ((const struct row *)right)->currency);
}

static void ledger_fill(struct ledger *ledger) {
    // Newest first, so that every child comes before its parent.
    for (size_t i = ledger->count; i-- > 0;) {
        const tillonce_intent *intent = &ledger->intents[i];
        const tillonce_intent *parent = parent_find(ledger, intent);
        if (parent && parent->kind == TILLONCE_PAYMENT && intent->state == TILLONCE_SUCCEEDED) {
            struct sequel *sequel = &ledger->sequels[parent - ledger->intents];
            sequel->captured |= intent->kind == TILLONCE_CAPTURE;
            sequel->voided |= intent->kind == TILLONCE_VOID;
        }
        intent_add(ledger, intent, ledger->sequels[i]);
    }
    qsort(ledger->rows, ledger->row_count, sizeof *ledger->rows, row_compare);
}

static void rows_print_json(const struct ledger *ledger) {
    for (size_t i = 0; i < ledger->row_count; i++) {
        json_t *object = json_pack("{ss}", "currency", ledger->rows[i].currency);
        for (int column = 0; column < COLUMN_COUNT; column++) {
            json_object_set_new(object, column_names[column],
                                json_integer(ledger->rows[i].sums[column]));
        }
        json_print(object);
    }
}

static void rows_print_table(const struct ledger *ledger) {
    fputs("minor units", stdout);
    for (int column = 0; column < COLUMN_COUNT; column++) {
        printf(" %10s", column_names[column]);
    }
    putchar('\n');
    for (size_t i = 0; i < ledger->row_count; i++) {
        printf("%-11s", ledger->rows[i].currency);
        for (int column = 0; column < COLUMN_COUNT; column++) {
            printf(" %10" PRId64, ledger->rows[i].sums[column]);
        }
        putchar('\n');
    }
}

int totals_print(const tillonce_intent *intents, size_t count, bool json) {
    struct ledger ledger = {
        .intents = intents,
        .sequels = allocated(calloc(count + 1, sizeof(struct sequel))),
        .count = count,
        .rows = allocated(calloc(count + 1, sizeof(struct row))),
    };
    ledger_fill(&ledger);
    if (ledger.overflowed) {
        complain("a total does not fit in 64 bits; narrow it with --ref-prefix or --tag");
    } else if (json) {
        rows_print_json(&ledger);
    } else {
        rows_print_table(&ledger);
    }
    if (ledger.unpriced > 0) {
        complain("the totals leave out %zu of the intents, submitted without --amount",
                 ledger.unpriced);
    }
    free(ledger.sequels);
    free(ledger.rows);
    return ledger.overflowed ? EXIT_ERROR : EXIT_SUCCESS;
}
