#include "fetch.h"

#include "transfer.h"

#include <stdio.h>

void tl_fetch_init(void) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

static int stop_once_sent(void *context, curl_off_t expected, curl_off_t received, curl_off_t size,
                          curl_off_t sent) {
    (void)context, (void)expected, (void)received;
    return sent > 0 && sent == size;
}

static CURLcode fetch_perform(const tl_fetch *fetch, const tillonce_call_request *request,
                              tl_transfer *transfer) {
    CURLcode result = tl_transfer_prepare(transfer, request, fetch->options);
    if (result != CURLE_OK) {
        return result;
    }
    curl_easy_setopt(transfer->easy, CURLOPT_XFERINFOFUNCTION, stop_once_sent);
    curl_easy_setopt(transfer->easy, CURLOPT_NOPROGRESS, fetch->hang_up ? 0L : 1L);
    curl_easy_setopt(transfer->easy, CURLOPT_TIMEOUT_MS, (long)fetch->timeout_ms);
    return curl_easy_perform(transfer->easy);
}

uint32_t tl_fetch_run(const tl_fetch *fetch, const tillonce_call_request *request, char *error,
                      size_t error_size) {
    tl_transfer transfer = {.listener = fetch->listener, .easy = curl_easy_init()};
    CURLcode result =
        transfer.easy ? fetch_perform(fetch, request, &transfer) : CURLE_OUT_OF_MEMORY;
    tillonce_call_ending ending = tl_transfer_ending(&transfer, result);
    if (ending.detail) {
        snprintf(error, error_size, "%s", ending.detail);
    }
    curl_easy_cleanup(transfer.easy);
    curl_slist_free_all(transfer.headers);
    return ending.http_status;
}
