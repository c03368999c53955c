#include "money.h"

#include "../../core/engine/profile_check.h"

#include <stdio.h>
#include <string.h>

#define CODE_LENGTH 3
#define DECIMALS_MAX 9

static const char *const money_kinds[] = {"payment", "capture", "void", "refund", NULL};

json_t *tl_exponents_json(const char *list) {
    json_t *object = tlo_is_exponent_list(list) ? json_object() : NULL;
    size_t size = list ? strlen(list) : 0;
    for (size_t at = 0; object && at < size; at += TL_EXPONENT_BYTES) {
        json_t *decimals = json_integer(list[at + CODE_LENGTH + 1] - '0');
        if (json_object_setn_new(object, list + at, CODE_LENGTH, decimals) != 0) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static bool exponent_append(const tl_value *value, const char *code, tl_exponents *room) {
    tl_value member = tl_value_member(value, code);
    uint32_t decimals = 0;
    if (strlen(code) != CODE_LENGTH || strspn(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != CODE_LENGTH) {
        return tl_value_fault(&member, "must be named by an ISO 4217 code in capitals");
    }
    if (json_is_null(member.json)) {
        return true;
    }
    if (!tl_value_number(&member, 0, DECIMALS_MAX, &decimals)) {
        return false;
    }
    size_t size = strlen(room->text);
    size_t left = sizeof room->text - size;
    int added = snprintf(room->text + size, left, "%s%s=%u", size ? "|" : "", code, decimals);
    return (size_t)added < left ||
           tl_value_fault(value, "may have at most %d currencies", TL_EXPONENTS_MAX);
}

bool tl_exponents_read(const tl_value *value, tl_exponents *room, const char **list) {
    if (json_is_null(value->json)) {
        *list = NULL;
        return true;
    }
    if (!json_is_object(value->json)) {
        return tl_value_fault(value, "must be an object such as {\"ISK\": 2}");
    }
    tl_value merged = *value;
    merged.json = tl_exponents_json(*list);
    bool sound = json_object_update(merged.json, value->json) == 0 ||
                 tl_value_fault(value, "cannot be read, since memory ran out");
    for (void *at = json_object_iter(merged.json); sound && at;
         at = json_object_iter_next(merged.json, at)) {
        sound = exponent_append(&merged, json_object_iter_key(at), room);
    }
    json_decref(merged.json);
    *list = room->text[0] ? room->text : NULL;
    return sound;
}

bool tl_by_kind_read(const tl_value *value, tl_member_type type, const char **texts) {
    bool by_kind = json_is_object(value->json);
    if (by_kind && !tl_value_object(value, money_kinds)) {
        return false;
    }
    for (size_t i = 0; money_kinds[i]; i++) {
        tl_value text = by_kind ? tl_value_member(value, money_kinds[i]) : *value;
        if (text.json && !tl_value_text(&text, type, &texts[i])) {
            return false;
        }
    }
    return true;
}
