// The easy API, a verb for each call. None waits for the network, so a close need not either.
#include "../../../sdk/report/report.h"
#include "bridge.h"

#include <stdlib.h>
#include <tillonce/salvage.h>

static tillonce_client *client_of(const tla_request *request) {
    return ((const tla_host *)request->handle)->client;
}

static tillonce_error intent_reply(tla_request *request, tillonce_error error,
                                   const tillonce_intent *intent) {
    if (error == TILLONCE_OK) {
        tla_put_intent(&request->out, intent);
    }
    return error;
}

static tillonce_error verb_last_error(tla_request *request) {
    tla_put_text(&request->out, tillonce_last_error());
    return TILLONCE_OK;
}

static void config_take(tla_message *in, tillonce_config *config) {
    config->url = tla_take_text(in);
    config->account = tla_take_text(in);
    config->token = tla_take_text(in);
    config->runtime_folder = tla_take_text(in);
    config->start_paused = tla_take_number(in) != 0;
    tillonce_settings *settings = &config->settings;
    uint32_t *numbers[] = {
        &config->store_bytes,           &config->store_max_bytes,
        &config->lock_wait_ms,          &settings->send_within_ms,
        &settings->give_up_ms,          &settings->key_ttl_ms,
        &settings->transit_ms,          &settings->quiet_ms,
        &settings->connect_timeout_ms,  &settings->request_timeout_ms,
        &settings->follow_up_within_ms,
    };
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        int64_t number = tla_take_number(in);
        *numbers[i] = number < 0 ? *numbers[i] : (uint32_t)number;
    }
}

// NULL without memory.
static const char **headers_take(tla_message *in) {
    size_t count = tla_take_u32(in);
    const char **lines = calloc(count + 1, sizeof *lines);
    for (size_t i = 0; lines && i < count; i++) {
        lines[i] = tla_take_text(in);
    }
    return lines;
}

static tillonce_error verb_open(tla_request *request) {
    tillonce_config config;
    tla_host *host = tla_host_new(request, &config);
    if (!host) {
        return TL_FAIL_MEMORY();
    }
    tillonce_link link = tla_link_of(host);
    config.link = &link;
    config.profile = &host->profile.profile;
    config_take(&request->in, &config);
    const char **headers = headers_take(&request->in);
    config.headers = headers;
    if (!headers) {
        tla_host_release(host);
        return TL_FAIL_MEMORY();
    }
    tillonce_error error = tla_profile_take(&request->in, &host->profile);
    if (error == TILLONCE_OK) {
        error = tillonce_open(&config, &host->client);
    }
    free(headers);
    if (error != TILLONCE_OK) {
        tla_host_release(host);
        return error;
    }
    atomic_fetch_add(&host->references, 1); // the link's
    tla_put_number(&request->out, (intptr_t)host);
    return TILLONCE_OK;
}

static tillonce_error verb_salvage(tla_request *request) {
    tillonce_config config;
    tla_host *host = tla_host_new(request, &config);
    if (!host) {
        return TL_FAIL_MEMORY();
    }
    tillonce_salvage_report report;
    char *kept;
    tillonce_error error =
        tillonce_salvage(&config, tla_take_number(&request->in) != 0, &report, &kept);
    tla_put_number(&request->out, report.review);
    tla_put_number(&request->out, report.secrets_lost + report.secrets_dropped);
    tla_put_number(&request->out, report.missing);
    tla_put_number(&request->out, report.unreadable_bytes);
    tla_put_number(&request->out, report.known_since);
    tla_put_text(&request->out, kept);
    free(kept);
    tla_host_release(host);
    return error;
}

static tillonce_error verb_close(tla_request *request) {
    tillonce_close(client_of(request));
    tla_host_release(request->handle);
    return TILLONCE_OK;
}

static tillonce_operation operation_take(tla_message *in) {
    tillonce_operation operation = {.ref = tla_take_text(in)};
    operation.path = tla_take_text(in);
    operation.body = tla_take_bytes(in, &operation.body_size);
    operation.kind = (tillonce_kind)tla_take_u32(in);
    operation.method = (tillonce_method)tla_take_u32(in);
    operation.amount = tla_take_number(in);
    operation.currency = tla_take_text(in);
    operation.tag = tla_take_text(in);
    operation.replaces = tla_take_text(in);
    operation.parent_ref = tla_take_text(in);
    operation.send_within_ms = tla_take_u32(in);
    return operation;
}

// Some refusals come with the existing intent, so the reply always has one.
static tillonce_error verb_submit(tla_request *request) {
    tillonce_operation operation = operation_take(&request->in);
    tillonce_intent intent;
    tillonce_error error = tillonce_submit(client_of(request), &operation, &intent);
    tla_put_intent(&request->out, &intent);
    return error;
}

static tillonce_error verb_forward(tla_request *request) {
    tillonce_operation operation = operation_take(&request->in);
    tillonce_forward_limits limits = {.count = tla_take_u32(&request->in)};
    limits.age_ms = tla_take_u32(&request->in);
    limits.amount = tla_take_number(&request->in);
    limits.total = tla_take_number(&request->in);
    tillonce_intent intent;
    tillonce_error error = tillonce_forward(client_of(request), &operation, &limits, &intent);
    tla_put_intent(&request->out, &intent);
    return error;
}

static tillonce_error verb_refresh(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    return intent_reply(request, tillonce_wait(client_of(request), &intent, 0), &intent);
}

static tillonce_error verb_cancel(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    return intent_reply(request, tillonce_cancel(client_of(request), &intent), &intent);
}

static tillonce_error verb_cancel_or_reverse(tla_request *request) {
    tillonce_intent payment = tla_take_intent(&request->in);
    tillonce_operation undo = operation_take(&request->in);
    tillonce_intent reversal;
    tillonce_error error =
        tillonce_cancel_or_reverse(client_of(request), &payment, &undo, &reversal);
    return intent_reply(request, error, &payment);
}

static tillonce_error verb_find_reversal(tla_request *request) {
    tillonce_intent payment = tla_take_intent(&request->in);
    tillonce_intent reversal;
    return intent_reply(request, tillonce_find_reversal(client_of(request), &payment, &reversal),
                        &reversal);
}

static tillonce_error verb_acknowledge(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    return intent_reply(request, tillonce_acknowledge(client_of(request), &intent, TILLONCE_SYNC),
                        &intent);
}

static tillonce_error verb_resolve(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    tillonce_state as = (tillonce_state)tla_take_u32(&request->in);
    const char *note = tla_take_text(&request->in);
    return intent_reply(request, tillonce_resolve(client_of(request), &intent, as, note), &intent);
}

static tillonce_error verb_begin_fulfilment(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    return tillonce_begin_fulfilment(client_of(request), &intent);
}

static tillonce_error verb_check_now(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    tillonce_check_now(client_of(request), &intent);
    return TILLONCE_OK;
}

static tillonce_error verb_read(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    tillonce_part part = (tillonce_part)tla_take_u32(&request->in);
    char *text;
    size_t size;
    tillonce_error error = tillonce_read(client_of(request), &intent, part, &text, &size);
    tla_put_bytes(&request->out, text, size);
    free(text);
    return error;
}

static tillonce_error verb_find(tla_request *request) {
    tillonce_intent intent;
    const char *ref = tla_take_text(&request->in);
    return intent_reply(request, tillonce_find(client_of(request), ref, NULL, &intent), &intent);
}

static void period_take(tla_message *in, tillonce_filter *filter) {
    filter->since = tla_take_u32(in);
    filter->until = tla_take_u32(in);
}

static tillonce_error verb_list(tla_request *request) {
    tillonce_filter filter = {.states = tla_take_u32(&request->in)};
    filter.acknowledged_too = tla_take_number(&request->in) != 0;
    period_take(&request->in, &filter);
    tillonce_intent *intents;
    size_t count;
    tillonce_error error = tillonce_list(client_of(request), &filter, &intents, &count);
    for (size_t i = 0; i < count; i++) {
        tla_put_intent(&request->out, &intents[i]);
    }
    free(intents);
    return error;
}

static void total_put(tla_message *out, const tillonce_total *total) {
    const int64_t sums[] = {total->paid, total->uncaptured, total->refunded, total->voided,
                            total->net,  total->open,       total->review,   total->reversing};
    tla_put_text(out, total->currency);
    for (size_t i = 0; i < sizeof sums / sizeof *sums; i++) {
        tla_put_number(out, sums[i]);
    }
}

static tillonce_error verb_totals(tla_request *request) {
    tillonce_filter filter = {.tag = tla_take_text(&request->in)};
    filter.ref_prefix = tla_take_text(&request->in);
    period_take(&request->in, &filter);
    tillonce_total *totals;
    size_t count;
    size_t unpriced;
    tillonce_error error = tillonce_totals(client_of(request), &filter, &totals, &count, &unpriced);
    tla_put_number(&request->out, (int64_t)unpriced);
    for (size_t i = 0; i < count; i++) {
        total_put(&request->out, &totals[i]);
    }
    free(totals);
    return error;
}

static tillonce_error verb_horizon(tla_request *request) {
    uint32_t since = 0;
    tillonce_error error = tillonce_horizon(client_of(request), &since);
    tla_put_number(&request->out, since);
    return error;
}

static tillonce_error verb_prune(tla_request *request) {
    size_t pruned = 0;
    tillonce_error error = tillonce_prune(client_of(request), tla_take_u32(&request->in), &pruned);
    tla_put_number(&request->out, (int64_t)pruned);
    return error;
}

static void event_put(tla_message *out, const tillonce_event *event) {
    const int64_t numbers[] = {
        event->at_ms,      event->clock_trusted, event->type == TILLONCE_EVENT_ACKNOWLEDGED,
        event->state,      event->reason,        event->attempts,
        event->http_status};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        tla_put_number(out, numbers[i]);
    }
}

static tillonce_error verb_timeline(tla_request *request) {
    tillonce_intent intent = tla_take_intent(&request->in);
    tillonce_event *events;
    size_t count;
    tillonce_error error = tillonce_timeline(client_of(request), &intent, &events, &count);
    for (size_t i = 0; i < count; i++) {
        event_put(&request->out, &events[i]);
    }
    free(events);
    return error;
}

static tillonce_error verb_credentials_ready(tla_request *request) {
    return tillonce_credentials_ready(client_of(request), tla_take_text(&request->in));
}

static tillonce_error verb_move_endpoint(tla_request *request) {
    size_t moved;
    tillonce_error error =
        tillonce_move_endpoint(client_of(request), tla_take_text(&request->in), &moved);
    tla_put_number(&request->out, (int64_t)moved);
    return error;
}

static tillonce_error verb_compact(tla_request *request) {
    return tillonce_compact(client_of(request));
}

static tillonce_error verb_pause(tla_request *request) {
    tillonce_pause(client_of(request));
    return TILLONCE_OK;
}

static tillonce_error verb_start(tla_request *request) {
    tillonce_start(client_of(request));
    return TILLONCE_OK;
}

static tillonce_error verb_network_is_back(tla_request *request) {
    tillonce_network_is_back(client_of(request));
    return TILLONCE_OK;
}

static tillonce_error verb_warm_up(tla_request *request) {
    tillonce_warm_up(client_of(request));
    return TILLONCE_OK;
}

tla_verb *const tla_verbs[] = {
    verb_last_error,
    tla_profile_names,
    verb_open,
    verb_salvage,
    verb_close,
    verb_submit,
    verb_forward,
    verb_refresh,
    verb_cancel,
    verb_cancel_or_reverse,
    verb_find_reversal,
    verb_acknowledge,
    verb_resolve,
    verb_begin_fulfilment,
    verb_check_now,
    verb_read,
    verb_find,
    verb_list,
    verb_totals,
    verb_horizon,
    verb_prune,
    verb_timeline,
    verb_credentials_ready,
    verb_move_endpoint,
    verb_compact,
    verb_pause,
    verb_start,
    verb_network_is_back,
    verb_warm_up,
    tla_link_may_send,
    tla_link_headers,
    tla_link_body,
    tla_link_finish,
};
