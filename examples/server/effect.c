#include "effect.h"

#include "books.h"

void effect_set_text(const struct effect *effect, const char *name, const char *text) {
    json_object_set_new(effect->result->body, name, json_string(text));
}

void effect_set_number(const struct effect *effect, const char *name, int64_t number) {
    json_object_set_new(effect->result->body, name, json_integer(number));
}

void effect_refuse(const struct effect *effect, unsigned http_status, const char *status,
                   const char *reason) {
    effect->result->status = http_status;
    effect_set_text(effect, "status", status);
    effect_set_text(effect, "reason", reason);
}

bool effect_record(const struct effect *effect, int64_t refundable) {
    const struct claim *claim = &effect->job->claim;
    json_t *entry =
        json_pack("{s:s,s:s?}", "kind", effect->kind, "key", claim->key[0] ? claim->key : NULL);
    json_object_update(entry, effect->result->body);
    *effect->recorded = ledger_append(effect->connection, claim->account, entry, refundable);
    json_decref(entry);
    return *effect->recorded;
}
