#include "ledger.h"

#include "money.h"

#include <curl/curl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

static json_t *ledger_fetch(const char *server_url, const char *token) {
    char url[512];
    snprintf(url, sizeof url, "%s/ledger", server_url);
    char *text = NULL;
    size_t size = 0;
    FILE *answer = open_memstream(&text, &size);
    if (!answer) {
        return NULL;
    }
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, 30L);
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, answer);
    curl_easy_perform(curl);
    curl_easy_cleanup(curl);
    fclose(answer);
    json_t *ledger = json_loadb(text, size, 0, NULL);
    free(text);
    return ledger;
}

void ledger_show(const char *server_url, const char *token) {
    json_t *ledger = ledger_fetch(server_url, token);
    json_t *entries = json_object_get(ledger, "entries");
    if (entries) {
        size_t count = json_array_size(entries);
        printf("  The server's ledger has %zu %s\n", count, count == 1 ? "entry" : "entries");
    } else {
        puts("  The server did not give its ledger.");
    }
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const char *kind = "";
        const char *order = "";
        const char *key = "";
        const char *currency = "";
        json_int_t amount = 0;
        json_unpack(json_array_get(entries, i), "{sssssssssI}", "kind", &kind, "order", &order,
                    "key", &key, "currency", &currency, "amount", &amount);
        printf("    %-8s %-10s key %.8s  ", kind, order, key);
        money_print(amount, currency);
        puts("");
    }
    json_decref(ledger);
}

void totals_show(tillonce_client *client) {
    tillonce_total *totals;
    size_t count;
    size_t unpriced;
    if (tillonce_totals(client, NULL, &totals, &count, &unpriced) != TILLONCE_OK) {
        printf("  %s\n", tillonce_last_error());
        return;
    }
    puts(count > 0 ? "  The till's totals" : "  The till has taken nothing.");
    for (size_t i = 0; i < count; i++) {
        printf("    taken ");
        money_print(totals[i].net, totals[i].currency);
        printf(", after ");
        money_print(totals[i].refunded + totals[i].voided, totals[i].currency);
        puts(" given back");
    }
    tillonce_free(totals);
}
