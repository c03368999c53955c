#include "sale.h"

#include "money.h"

#include <stdio.h>

enum {
    TOTAL_MAX = 1000000
};

static const char *const currencies[] = {"EUR", "JPY", "KWD"};

static bool succeeds(tillonce_error error) {
    if (error != TILLONCE_OK) {
        printf("  %s\n", tillonce_last_error());
    }
    return error == TILLONCE_OK;
}

void sale_begin(struct sale *sale) {
    *sale = (struct sale){
        .client = sale->client, .number = sale->number + 1, .currency = sale->currency};
    printf("\nSale %u\n", sale->number);
}

void sale_change_currency(struct sale *sale) {
    if (sale->total != 0) {
        puts("  Choose the currency before the first item.");
        return;
    }
    sale->currency = (sale->currency + 1) % (sizeof currencies / sizeof *currencies);
    printf("  Prices are in %s.\n", currencies[sale->currency]);
}

void sale_add(struct sale *sale, const char *item, int price) {
    if (sale->intent.id != 0 && sale->intent.state != TILLONCE_FAILED) {
        puts("  The basket is closed once Pay is tapped.");
        return;
    }
    if (sale->total + price > TOTAL_MAX) {
        puts("  The basket is full.");
        return;
    }
    sale->total += price;
    printf("  %-10s total ", item);
    money_print(sale->total, currencies[sale->currency]);
    puts("");
}

// Nothing here guards against a second tap: the same reference joins the first.
void sale_pay(struct sale *sale) {
    if (sale->total == 0) {
        puts("  Ring something up first.");
        return;
    }
    char ref[TILLONCE_REF_MAX + 1];
    char body[256];
    snprintf(ref, sizeof ref, "till-1/%u", sale->number);
    // The server is told to take two seconds, which is time enough to cut the network.
    snprintf(body, sizeof body,
             "{\"order\":\"%s\",\"amount\":%d,\"currency\":\"%s\",\"simulate\":{\"work_ms\":2000}}",
             ref, sale->total, currencies[sale->currency]);
    tillonce_operation payment = {.ref = ref, .path = "/payments", .body = body};
    if (sale->intent.state == TILLONCE_FAILED) {
        payment.replaces = sale->intent.key;
        payment.acknowledges = sale->intent.id;
    }
    tillonce_intent intent;
    if (succeeds(tillonce_submit(sale->client, &payment, &intent))) {
        sale->intent = intent;
        printf("  Pay: %s key %.8s\n",
               intent.duplicate ? "tapped again, and joined" : "stored under", intent.key);
    }
}

void sale_cancel(struct sale *sale) {
    if (sale->intent.id == 0 || tillonce_is_over(sale->intent.state)) {
        puts("  No payment is under way.");
    } else if (succeeds(tillonce_cancel(sale->client, &sale->intent))) {
        puts("  Cancel: it will not be sent again.");
    }
}

void sale_abandon(struct sale *sale) {
    if (sale->intent.id == 0 || sale->intent.state == TILLONCE_FAILED) {
        puts("  There is no payment to undo.");
        return;
    }
    // It names no amount, so it is for whatever was approved.
    char body[128];
    snprintf(body, sizeof body, "{\"order\":\"%s\",\"payment\":\"{parent}\"}", sale->intent.ref);
    tillonce_operation undo = {.kind = TILLONCE_REFUND, .path = "/refunds", .body = body};
    tillonce_intent reversal;
    if (succeeds(tillonce_cancel_or_reverse(sale->client, &sale->intent, &undo, &reversal))) {
        puts("  Walked away: keep the goods. Whatever is charged will be given back.");
    }
}

void sale_next(struct sale *sale) {
    if (sale->intent.id != 0 && !tillonce_is_over(sale->intent.state)) {
        puts("  This sale is not settled. Wait, or cancel.");
    } else if (sale->intent.id == 0 || sale->intent.needs_attention ||
               succeeds(tillonce_acknowledge(sale->client, &sale->intent, TILLONCE_SYNC))) {
        sale_begin(sale);
    }
}

void sale_show_change(void *context, const tillonce_intent *intent) {
    struct sale *sale = context;
    if (intent->id == sale->intent.id) {
        sale->intent = *intent;
        printf("  [%s] %s\n", tillonce_state_name(intent->state), tillonce_advice(intent));
    }
}
