// Builds each request from the journalled bytes and the profile.
#include <string.h>

#include "engine.h"
#include "ledger.h"
#include "pace.h"
#include "text.h"

bool tillonce_draft_splice(tillonce_draft *draft, size_t at, size_t removed, const char *value,
                           size_t value_size) {
    if (value_size > draft->capacity - draft->size + removed) {
        return false;
    }
    char *place = draft->text + at;
    memmove(place + value_size, place + removed, draft->size - at - removed);
    memcpy(place, value, value_size);
    draft->size += value_size - removed;
    return true;
}

// False if the placeholder is there and has no value, or no room.
static bool fill_in(tillonce_draft *draft, const char *placeholder, const char *value,
                    size_t value_size) {
    size_t size = strlen(placeholder);
    for (size_t at = 0; at + size <= draft->size; at++) {
        if (draft->text[at] == '{' && memcmp(draft->text + at, placeholder, size) == 0) {
            if (value_size == 0 || !tillonce_draft_splice(draft, at, size, value, value_size)) {
                return false;
            }
            at += value_size - 1;
        }
    }
    return true;
}

// A query is drafted behind the operation, which a profile may want to quote.
static bool draft_query(tillonce_draft *draft, const tillonce_route *route,
                        const tillonce_exchange *exchange) {
    draft->text += draft->size;
    draft->capacity -= draft->size;
    draft->size = 0;
    return tillonce_draft_splice(draft, 0, 0, route->path, strlen(route->path) + 1) &&
           (route->body == NULL ||
            tillonce_draft_splice(draft, draft->size, 0, route->body, strlen(route->body))) &&
           fill_in(draft, "{key}", exchange->key, strlen(exchange->key)) &&
           fill_in(draft, "{id}", exchange->provider_id, strlen(exchange->provider_id));
}

static void add_header(tillonce_request *request, const char *name, const char *value) {
    if (name != NULL && value != NULL) {
        request->headers[request->header_count++] = (tillonce_header){name, value};
    }
}

static void hand_over(tillonce_core *core, const tlo_slot *slot, tillonce_exchange *exchange,
                      const tillonce_draft *draft, tillonce_method method) {
    static const char methods[][7] = {"POST", "PATCH", "PUT", "DELETE", "GET"};
    const tillonce_profile *profile = core->profile;
    size_t path_size = strlen(draft->text) + 1;
    tillonce_request request = {
        .purpose = draft->purpose,
        .intent = slot->id,
        .method = methods[method],
        .path = draft->text,
        .body = draft->text + path_size,
        .body_size = draft->size - path_size,
        // A connection that has just brought an answer is known to be good.
        .fresh_connection = slot->state == TILLONCE_UNKNOWN && core->trouble != 0 &&
                            slot->ask_first && slot->tries > 1,
    };
    char quoted[TILLONCE_KEY_LENGTH + 3] = "\"";
    size_t key_size = strlen(exchange->key);
    memcpy(quoted + 1, exchange->key, key_size);
    quoted[key_size + 1] = '"';
    if (draft->purpose == TILLONCE_SEND) {
        add_header(&request, profile->key_header, profile->key_quoted ? quoted : exchange->key);
    }
    if (request.body_size != 0) {
        add_header(&request, "Content-Type", profile->content_type);
    }
    // A held answer must not take the exchange that a new sale would need.
    if (draft->purpose == TILLONCE_LOOKUP && profile->atomic_with_lookup &&
        core->open_exchanges <= core->config->limits.exchanges * 3 / 4) {
        add_header(&request, "Prefer", TLO_LONG_POLL);
    }
    for (unsigned i = 0; i < 2; i++) {
        add_header(&request, profile->headers[i].name, profile->headers[i].value);
    }
    const tillonce_transport *transport = core->config->transport;
    transport->start(transport->context, exchange, &request);
}

bool tlo_request_start(tlo_slot *slot, tillonce_exchange *exchange) {
    tillonce_core *core = slot->core;
    const tillonce_profile *profile = core->profile;
    const tlo_record *record = &core->record;
    const uint32_t *value = record->value;
    if (tlo_has(slot, TLO_HAS_RESULT)) {
        tlo_journal_load(core, slot->status_at);
        memcpy(exchange->provider_id, record->text[TLO_NAME],
               tlo_min(value[TLO_NAME], TILLONCE_PROVIDER_ID_MAX));
    }
    // Loading commits the intent and checks its bytes, so nothing unrecorded can be sent.
    tlo_secret_load(core, slot->intent_at);
    if (memchr(record->text[TLO_SECRET], '\0', value[TLO_SECRET]) == NULL) {
        return false;
    }
    const uint8_t *key = (const uint8_t *)record->text[TLO_NAME];
    core->random += tlo_get32(key);
    exchange->amount = tlo_join64(value[TLO_AMOUNT], value[TLO_AMOUNT_HIGH]);
    tlo_format_key(key, exchange->key);
    if (profile->key_length != 0) {
        memmove(exchange->key, exchange->key + TILLONCE_KEY_LENGTH - profile->key_length,
                profile->key_length + 1U);
    }
    size_t offset = (size_t)(record->text[TLO_SECRET] - (const char *)core->work);
    tillonce_draft draft = {
        .text = (char *)core->work + offset,
        .size = value[TLO_SECRET],
        .capacity = core->config->limits.record_bytes - offset,
        .purpose = (tillonce_purpose)exchange->purpose,
        .kind = (tillonce_kind)slot->kind,
        .key = exchange->key,
        .nonce = core->random + core->now + core->boot + core->wall,
        .ref = record->text[TLO_NAME] + TLO_KEY_BYTES,
        .ref_size = value[TLO_NAME] - TLO_KEY_BYTES,
        .operation = record->text[TLO_SECRET],

    };
    tillonce_route route = {"/", NULL, TILLONCE_GET};
    bool built = value[TLO_PARENT] == 0 ||
                 fill_in(&draft, "{parent}", record->text[TLO_EXTRA], value[TLO_EXTRA]);
    draft.operation_size = draft.size;
    if (draft.purpose == TILLONCE_SEND) {
        route.method = (tillonce_method)((value[TLO_TRAITS] & TLO_METHOD_MASK) >> TLO_METHOD_SHIFT);
    } else {
        if (draft.purpose == TILLONCE_POLL) {
            route.path = profile->poll_paths[slot->kind];
        } else if (draft.purpose != TILLONCE_PROBE) {
            route = draft.purpose == TILLONCE_LOOKUP ? profile->lookup : profile->close;
        }
        built = draft_query(&draft, &route, exchange);
    }
    if (!built || (profile->rewrite != NULL && !profile->rewrite(profile, &draft))) {
        return false;
    }
    hand_over(core, slot, exchange, &draft, route.method);
    return true;
}
