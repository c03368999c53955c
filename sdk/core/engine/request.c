#include "request.h"

#include "../text/header.h"
#include "../text/text.h"
#include "draft.h"
#include "kept_headers.h"

static const char *const method_names[] = {
    [TILLONCE_POST] = "POST",     [TILLONCE_PATCH] = "PATCH", [TILLONCE_PUT] = "PUT",
    [TILLONCE_DELETE] = "DELETE", [TILLONCE_GET] = "GET",
};

const char *tlo_key_for_provider(const tillonce_profile *profile, const char *uuid) {
    return profile->key_length != 0 ? uuid + TILLONCE_KEY_LENGTH - profile->key_length : uuid;
}

// One that lacks a name or a value is left out. Only a made-up store has too many.
static void add_header(tillonce_request *request, const char *name, const char *value) {
    if (name != NULL && value != NULL && request->header_count < TILLONCE_REQUEST_HEADERS_MAX) {
        request->headers[request->header_count++] = (tillonce_header){name, value};
    }
}

static void spell_key_header(char header[TLO_KEY_HEADER_BYTES], const char *key, bool quoted) {
    tlo_text text = tlo_text_of(key);
    if (quoted) {
        header[0] = '"';
        tlo_text_copy(header + 1, text);
        tlo_text_copy(header + 1 + text.size, tlo_text_of("\""));
    } else {
        tlo_text_copy(header, text);
    }
}

// Percent-encodes the reference, into the end of the draft's room. NULL if it does not fit.
static const char *spell_reference(const tillonce_draft *draft, tlo_text ref) {
    static const char digits[] = "0123456789ABCDEF";
    const char *draft_end = draft->text + draft->size + 1;
    char *at = draft->text + draft->capacity - 1;
    if (at < draft_end) {
        return NULL;
    }
    *at = '\0';
    for (uint32_t i = ref.size; i-- > 0;) {
        uint8_t byte = (uint8_t)ref.bytes[i];
        bool is_plain = tlo_is_letter(byte) || tlo_is_digit(byte) || strchr("-._~/", byte) != NULL;
        if (at - draft_end < (is_plain ? 1 : 3)) {
            return NULL;
        }
        if (is_plain) {
            *--at = (char)byte;
        } else {
            *--at = digits[byte % 16];
            *--at = digits[byte / 16];
            *--at = '%';
        }
    }
    return at;
}

static void add_kept_headers(tillonce_request *request, const tlo_request_source *source) {
    tlo_text kept = source->kept_headers;
    tillonce_header header;
    while (tlo_kept_headers_take(&kept, &header)) {
        if (source->purpose == TILLONCE_SEND ||
            !tlo_is_same_header(header.name, source->profile->replaces_header)) {
            add_header(request, header.name, header.value);
        }
    }
    for (size_t i = 0; source->selectors != NULL && i < TILLONCE_SELECTORS_MAX; i++) {
        add_header(request, source->selectors[i].name, source->selectors[i].value);
    }
}

static void add_headers(tillonce_request *request, const tlo_request_source *source,
                        char key_header[TLO_KEY_HEADER_BYTES]) {
    const tillonce_profile *profile = source->profile;
    if (source->purpose == TILLONCE_SEND) {
        spell_key_header(key_header, source->key, profile->key_quoted);
        add_header(request, profile->key_header, key_header);
    }
    if (source->purpose == TILLONCE_LOOKUP && profile->atomic_with_lookup &&
        source->may_hold_answer) {
        add_header(request, "Prefer", TLO_LONG_POLL);
    }
    if (request->body_size != 0) {
        add_header(request, "Content-Type", profile->content_type);
    }
    for (size_t i = 0; i < sizeof profile->headers / sizeof profile->headers[0]; i++) {
        add_header(request, profile->headers[i].name, profile->headers[i].value);
    }
}

static bool draft_request(const tlo_request_source *source, tillonce_draft *draft,
                          tillonce_method *method) {
    bool complete =
        source->parent_id == NULL || tlo_draft_fill(draft, "{parent}", *source->parent_id);
    draft->operation_size = draft->size;
    if (source->purpose == TILLONCE_SEND) {
        *method = source->method;
        return complete;
    }
    // A key can be asked about even if its operation could not be sent.
    tillonce_route route = tlo_route_of(source->profile, source->purpose, source->kind);
    *method = route.method;
    return route.path != NULL && tlo_draft_query(draft, &route, source->provider_id);
}

bool tlo_request_build(const tlo_request_source *source, char key_header[TLO_KEY_HEADER_BYTES],
                       tillonce_request *request) {
    const tillonce_profile *profile = source->profile;
    tillonce_draft draft = {
        .text = source->operation,
        .size = source->operation_size,
        .capacity = source->capacity,
        .purpose = source->purpose,
        .kind = source->kind,
        .key = source->key,
        .nonce = source->nonce,
        .ref = source->ref.bytes,
        .ref_size = source->ref.size,
        .operation = source->operation,
    };
    tillonce_method method;
    // Salvage leaves an intent without its request where it could not read that.
    if (memchr(draft.text, '\0', draft.size) == NULL || !draft_request(source, &draft, &method) ||
        (profile->rewrite != NULL && !profile->rewrite(profile, &draft))) {
        return false;
    }
    size_t path_size = strlen(draft.text) + 1;
    *request = (tillonce_request){
        .purpose = source->purpose,
        .method = method_names[method],
        .path = draft.text,
        .body = draft.text + path_size,
        .body_size = draft.size - path_size,
    };
    add_headers(request, source, key_header);
    add_kept_headers(request, source);
    if (source->purpose == TILLONCE_SEND && profile->reference_header != NULL) {
        const char *reference = spell_reference(&draft, source->ref);
        add_header(request, profile->reference_header, reference);
        return reference != NULL;
    }
    return true;
}
