// Builds each request from the journalled bytes and the profile.
#include <string.h>

#include "../ledger/ledger.h"
#include "../text/text.h"
#include "draft.h"
#include "engine.h"
#include "pace.h"

const char tlo_key_word[] = "{key}";

bool tillonce_draft_splice(tillonce_draft *draft, size_t at, size_t removed, const char *value,
                           size_t value_size) {
    size_t kept = draft->size - removed;
    if (value_size > draft->capacity - kept) {
        return false;
    }
    draft->size = kept + value_size;
    char *place = draft->text + at;
    memmove(place + value_size, place + removed, kept - at);
    memcpy(place, value, value_size);
    return true;
}

// False if the placeholder is there and has no value, or no room.
static bool fill_in(tillonce_draft *draft, const char *placeholder, const char *value,
                    size_t value_size) {
    size_t size = strlen(placeholder);
    for (size_t at = 0; at + size <= draft->size;) {
        if (memcmp(draft->text + at, placeholder, size) != 0) {
            at++;
        } else if (value_size != 0 && tillonce_draft_splice(draft, at, size, value, value_size)) {
            at += value_size;
        } else {
            return false;
        }
    }
    return true;
}

void tlo_draft_init(tlo_draft *keyed, const tlo_record *intent, char *text) {
    tillonce_draft *draft = &keyed->draft;
    draft->purpose = TILLONCE_SEND;
    draft->text = text;
    draft->operation = text;
    draft->size = intent->value[TLO_SECRET];
    draft->operation_size = draft->size;
    draft->kind = (tillonce_kind)(intent->value[TLO_TRAITS] & TLO_KIND_MASK);
    draft->ref_size = intent->value[TLO_NAME] - TLO_KEY_BYTES;
    draft->ref = intent->text[TLO_NAME] + TLO_KEY_BYTES;
    const tillonce_core *core = intent->core;
    draft->capacity = core->config->limits.record_bytes - (size_t)(text - (char *)core->work);
    draft->nonce = 0;
    char *uuid = keyed->key_room + 1;
    size_t key_size = core->profile->key_length;
    // The provider sees all of the UUID, or its end.
    draft->key = uuid + (key_size != 0 ? TILLONCE_KEY_LENGTH - key_size : 0);
    tlo_format_key((const uint8_t *)intent->text[TLO_NAME], uuid);
}

static bool fill_in_text(tillonce_draft *draft, const char *placeholder, const char *text) {
    return fill_in(draft, placeholder, text, strlen(text));
}

// A query is drafted behind the operation, which a profile may want to quote.
static bool draft_query(tillonce_draft *draft, const tillonce_route *route,
                        const tillonce_exchange *exchange) {
    draft->text += draft->size;
    draft->capacity -= draft->size;
    size_t path_size = strlen(route->path) + 1;
    size_t body_size = tlo_length(route->body);
    draft->size = path_size + body_size;
    if (draft->size > draft->capacity) {
        return false;
    }
    memcpy(draft->text, route->path, path_size);
    if (route->body != NULL) {
        memcpy(draft->text + path_size, route->body, body_size);
    }
    return fill_in_text(draft, tlo_key_word, exchange->key) &&
           fill_in_text(draft, "{id}", exchange->provider_id);
}

static void choose_route(tillonce_route *route, const tillonce_exchange *exchange) {
    const tillonce_profile *profile = exchange->core->profile;
    unsigned purpose = exchange->purpose;
    route->path = "/";
    route->body = NULL;
    route->method = TILLONCE_GET;
    if (purpose == TILLONCE_POLL) {
        route->path = profile->poll_paths[exchange->kind];
    } else if (purpose != TILLONCE_PROBE) {
        *route = *(purpose == TILLONCE_LOOKUP ? &profile->lookup : &profile->close);
    }
}

// Returns where the next header goes. One that lacks a name or a value is left out.
TLO_APART static tillonce_header *add_header(tillonce_header *next, const char *name,
                                             const char *value) {
    *next = (tillonce_header){name, value};
    return name != NULL && value != NULL ? next + 1 : next;
}

// This overwrites the byte before a shortened key, which is not part of it.
static const char *quote_key(tlo_draft *keyed) {
    char *quoted = keyed->key_room + (keyed->draft.key - keyed->key_room) - 1;
    *quoted = '"';
    keyed->key_room[TILLONCE_KEY_LENGTH + 1] = '"';
    keyed->key_room[TILLONCE_KEY_LENGTH + 2] = '\0';
    return quoted;
}

// A held answer must not take the exchange that a new sale would need.
static bool may_hold_answer(const tillonce_core *core) {
    return core->profile->atomic_with_lookup &&
           core->open_exchanges <= core->config->limits.exchanges * 3 / 4;
}

static void add_headers(tillonce_request *request, const tillonce_core *core, tlo_draft *keyed) {
    const tillonce_profile *profile = core->profile;
    tillonce_header *next = request->headers;
    if (request->purpose == TILLONCE_SEND) {
        next = add_header(next, profile->key_header,
                          profile->key_quoted ? quote_key(keyed) : keyed->lasting_key);
    } else if (request->purpose == TILLONCE_LOOKUP && may_hold_answer(core)) {
        next = add_header(next, "Prefer", TLO_LONG_POLL);
    }
    if (request->body_size != 0) {
        next = add_header(next, "Content-Type", profile->content_type);
    }
    for (unsigned i = 0; i < 2; i++) {
        next = add_header(next, profile->headers[i].name, profile->headers[i].value);
    }
    request->header_count = (size_t)(next - request->headers);
}

static void hand_over(const tlo_slot *slot, tillonce_exchange *exchange, tlo_draft *keyed,
                      unsigned method) {
    static const char methods[][7] = {"POST", "PATCH", "PUT", "DELETE", "GET"};
    const tillonce_draft *draft = &keyed->draft;
    const tillonce_core *core = slot->core;
    tillonce_request request;
    request.intent = slot->id;
    request.method = methods[method];
    request.path = draft->text;
    size_t path_size = strlen(draft->text) + 1;
    request.body = request.path + path_size;
    request.body_size = draft->size - path_size;
    // A connection that has just brought an answer is known to be good.
    bool troubled = slot->state == TILLONCE_UNKNOWN && slot->tries > 1 && core->trouble != 0;
    request.fresh_connection = troubled ? slot->ask_first : false;
    request.purpose = (tillonce_purpose)exchange->purpose;
    add_headers(&request, core, keyed);
    const tillonce_transport *transport = core->config->transport;
    transport->start(transport->context, exchange, &request);
}

static void recall_provider_id(const tlo_slot *slot, tillonce_exchange *exchange) {
    if (tlo_has(slot, TLO_HAS_RESULT)) {
        const tlo_record *status = tlo_journal_load(slot->core, slot->status_at);
        memcpy(exchange->provider_id, status->text[TLO_NAME],
               tlo_min(status->value[TLO_NAME], TILLONCE_PROVIDER_ID_MAX));
    }
}

// Also tells the exchange what its answer will be compared with.
static void draft_operation(tlo_draft *keyed, const tlo_record *intent,
                            tillonce_exchange *exchange) {
    char *work = (char *)intent->core->work;
    tlo_draft_init(keyed, intent, work + (intent->text[TLO_SECRET] - work));
    tillonce_core *core = exchange->core;
    keyed->draft.purpose = (tillonce_purpose)exchange->purpose;
    core->random += tlo_get32((const uint8_t *)intent->text[TLO_NAME]);
    keyed->draft.nonce = core->random + core->now + core->boot + core->wall;
    exchange->amount = tlo_join64(intent->value[TLO_AMOUNT], intent->value[TLO_AMOUNT_HIGH]);
    // A transport may read the key's header after `keyed` is gone, like the path and the body.
    keyed->lasting_key = strncpy(exchange->key, keyed->draft.key, TILLONCE_KEY_LENGTH);
}

static bool fill_in_parent(tillonce_draft *draft, const tlo_record *intent) {
    if (intent->value[TLO_PARENT] == 0) {
        return true;
    }
    bool filled = fill_in(draft, "{parent}", intent->text[TLO_EXTRA], intent->value[TLO_EXTRA]);
    draft->operation_size = draft->size;
    return filled;
}

bool tlo_request_start(tlo_slot *slot, tillonce_exchange *exchange) {
    recall_provider_id(slot, exchange);
    // Loading commits the intent and checks its bytes, so nothing unrecorded can be sent.
    const tlo_record *intent = tlo_secret_load(slot->core, slot->intent_at);
    if (memchr(intent->text[TLO_SECRET], '\0', intent->value[TLO_SECRET]) == NULL) {
        return false;
    }
    tlo_draft keyed;
    draft_operation(&keyed, intent, exchange);
    bool built = fill_in_parent(&keyed.draft, intent);
    unsigned method;
    if (exchange->purpose == TILLONCE_SEND) {
        method = (intent->value[TLO_TRAITS] & TLO_METHOD_MASK) >> TLO_METHOD_SHIFT;
    } else {
        tillonce_route route;
        choose_route(&route, exchange);
        built = draft_query(&keyed.draft, &route, exchange);
        method = route.method;
    }
    const tillonce_profile *profile = slot->core->profile;
    if (!built || (profile->rewrite != NULL && !profile->rewrite(profile, &keyed.draft))) {
        return false;
    }
    hand_over(slot, exchange, &keyed, method);
    return true;
}
