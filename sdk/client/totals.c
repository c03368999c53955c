// The end of a day: the sums of all that the store remembers.
#include "../report/report.h"
#include "filter.h"
#include "sums.h"

#include <stdlib.h>

static tillonce_error books_fill(tl_sums *books) {
    books->rows = calloc(books->count + 1, sizeof *books->rows);
    if (!books->rows) {
        return TL_FAIL_MEMORY();
    }
    tl_sums_add(books);
    return books->overflowed ? TL_FAIL(TILLONCE_ERR_TOO_LARGE,
                                       "a total does not fit in 64 bits; narrow it with a filter")
                             : TILLONCE_OK;
}

tillonce_error tillonce_totals(tillonce_client *client, const tillonce_filter *filter,
                               tillonce_total **totals, size_t *count, size_t *unpriced) {
    tl_sums books = {.filter = filter};
    tillonce_intent *intents = NULL;
    tillonce_filter all = {.acknowledged_too = true};
    tillonce_error error = tl_filter_check(filter);
    if (error == TILLONCE_OK) {
        error = tillonce_list(client, &all, &intents, &books.count);
    }
    if (error == TILLONCE_OK) {
        books.intents = intents;
        error = books_fill(&books);
    }
    free(intents);
    if (error != TILLONCE_OK) {
        free(books.rows);
        books = (tl_sums){0};
    }
    *totals = books.rows;
    *count = books.row_count;
    *unpriced = books.unpriced;
    return error;
}
