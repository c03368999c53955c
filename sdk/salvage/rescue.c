// An intent stays finished only on the word of records that are sound. Any other goes to review.
#include <string.h>

#include "../core/text/utf8.h"
#include "job.h"

// An intent's memo, its status's, and an acknowledgement.
#define MEMOS_BYTES (2 * TLO_RECORD_HEAD_MAX + 512)
#define NAMELESS "lost/"

// Where a text of the record that was read last is, to change it.
static char *text_in_buffer(tlr_job *job, tlo_text text) {
    char *buffer = (char *)job->scanner.buffer;
    return buffer + (text.bytes - buffer);
}

// Leaves a blank record if there is none.
static void load(tlr_job *job, tlr_place place, uint8_t type, tlo_record *record) {
    if (place.trust == TLR_ABSENT) {
        *record = (tlo_record){0};
    } else if (tlr_read(&job->scanner, place.at, place.sequence, place.expected, record) !=
               place.trust) {
        // Weak bits have read differently this time. Another run will settle on one reading.
        tlr_target_fail(job, TILLONCE_ERR_STORAGE);
        *record = (tlo_record){0};
    }
    record->type = type;
    if (tlo_holds_terms(record)) {
        record->value[TLO_ACKNOWLEDGES] = 0;
    }
}

// A reference must be text, or nobody could name it to resolve it.
static void text_tidy(char *text, uint32_t size) {
    tlo_utf8_state state = TLO_UTF8_COMPLETE;
    for (uint32_t i = 0; i < size && state != TLO_UTF8_INVALID; i++) {
        state = text[i] != '\0' ? tlo_utf8_step(state, (uint8_t)text[i]) : TLO_UTF8_INVALID;
    }
    for (uint32_t i = 0; i < size && state != TLO_UTF8_COMPLETE; i++) {
        if ((uint8_t)text[i] < ' ' || (uint8_t)text[i] > '~') {
            text[i] = '?';
        }
    }
}

static void intent_load(tlr_job *job, tlr_place place, tlo_record *record) {
    load(job, place, TLO_INTENT, record);
    if (record->name.size != 0) {
        tlo_text ref = tlo_ref_in(record->name);
        text_tidy(text_in_buffer(job, ref), ref.size);
        text_tidy(text_in_buffer(job, record->label), record->label.size);
    }
}

bool tlr_secret_opens(tlr_job *job, const tlo_record *record) {
    if (job->config->seal == NULL) {
        return false;
    }
    // Before there is a ledger, its memory is free.
    uint8_t *copy = job->ledger != NULL ? job->ledger->journal.work.bytes : job->core_memory;
    memcpy(copy, record->secret.bytes, record->secret.size);
    tlo_record opened = *record;
    return tlo_secret_open(job->config->seal, &opened, copy);
}

// False if the record had a secret and has none now.
static bool secret_keep(tlr_job *job, tlo_record *record, tlr_trust trust) {
    uint32_t *size = &record->secret.size;
    if (tlo_secret_is_erased(record)) {
        *size = 0;
        return true;
    }
    // The source's seal is the target's, so a secret that opens is copied as it is.
    if (job->plain && job->config->seal == NULL ? trust < TLR_MENDED
                                                : !tlr_secret_opens(job, record)) {
        job->report->secrets_lost++;
    } else if (job->lean || *size > job->ledger->request_max + 1 + TILLONCE_SEAL_OVERHEAD) {
        job->report->secrets_dropped++;
    } else {
        return true;
    }
    *size = 0;
    return false;
}

static void status_review(tlr_job *job, uint32_t id, tlr_place place) {
    tlo_record record;
    load(job, place, TLO_STATUS, &record);
    bool answer_is_kept = secret_keep(job, &record, place.trust);
    tlo_status_record stored;
    tlo_status_decode(&stored, &record);
    tlo_status old = stored.status;
    if (stored.note.size == 0 && tlo_is_settled(old.state)) {
        stored.note =
            tlo_text_of(old.state == TILLONCE_SUCCEEDED ? "the old store had it as succeeded"
                                                        : "the old store had it as failed");
    }
    stored.id = id;
    stored.status = (tlo_status){
        .state = TILLONCE_REVIEW,
        .reason = TILLONCE_REASON_SALVAGED,
        .cancelled = old.cancelled,
        .fulfilling = old.fulfilling,
        .revision = old.revision,
        .attempts = old.attempts,
        .age_at_first_send = old.age_at_first_send,
    };
    stored.answer.was_hold = stored.answer.was_hold || old.reason == TILLONCE_REASON_AUTHORIZED;
    stored.answer.cut = stored.answer.cut || !answer_is_kept;
    tlo_status_encode(&record, &stored);
    tlr_target_write(job, &record);
}

// A key of zeros, "lost/" and the id. Returns the size.
static uint32_t name_invent(char name[TLO_KEY_BYTES + TILLONCE_REF_MAX], uint32_t id) {
    uint32_t size = TLO_KEY_BYTES + sizeof NAMELESS - 1;
    memcpy(name + TLO_KEY_BYTES, NAMELESS, sizeof NAMELESS);
    for (uint32_t rest = id; rest != 0; rest /= 10) {
        size++;
    }
    for (uint32_t at = size; id != 0; id /= 10) {
        name[--at] = (char)('0' + id % 10);
    }
    return size;
}

// The intent comes second, since for the last id it completes the store.
static void review(tlr_job *job, uint32_t id, const tlr_entry *entry) {
    if (id != job->last_id && job->ledger->table.live == job->config->limits.intents) {
        tlr_target_fail(job, TILLONCE_ERR_FULL);
        return;
    }
    status_review(job, id, entry->status);
    char name[TLO_KEY_BYTES + TILLONCE_REF_MAX] = {0};
    tlo_record record;
    intent_load(job, entry->intent, &record);
    secret_keep(job, &record, entry->intent.trust);
    if (record.name.size == 0) {
        record.name = (tlo_text){name, name_invent(name, id)};
        job->report->nameless++;
    }
    if (entry->intent.trust == TLR_DOUBTFUL) {
        record.value[TLO_AMOUNT_HIGH] &= INT32_MAX;
        job->report->doubtful++;
    }
    record.value[TLO_ID] = id;
    tlr_target_write(job, &record);
    job->report->review++;
}

static void memo_write(tlr_job *job, tlr_place place, uint8_t type) {
    tlo_record record;
    load(job, place, type, &record);
    record.secret.size = 0;
    tlr_target_write(job, &record);
}

static void remember(tlr_job *job, uint32_t id, const tlr_entry *entry) {
    // These must share the commit that completes the store.
    if (id == job->last_id) {
        tlr_target_make_room(job, MEMOS_BYTES);
        tlr_target_release(job);
    }
    memo_write(job, entry->intent, TLO_INTENT_MEMO);
    memo_write(job, entry->status, TLO_STATUS_MEMO);
    job->report->remembered++;
}

// Whether a doubtful record is one that has been rescued under its own id, or a copy of one.
static bool is_rescued(tlr_job *job, tlr_place place) {
    tlo_record record;
    intent_load(job, place, &record);
    if (record.name.size == 0) {
        return false;
    }
    char key[TILLONCE_KEY_LENGTH + 1];
    char ref[TILLONCE_REF_MAX + 1];
    tlo_format_key((const uint8_t *)record.name.bytes, key);
    tlo_text_copy(ref, tlo_ref_in(record.name));
    return tlo_ledger_find_ref(job->ledger, ref, key) != 0;
}

void tlr_rescue(tlr_job *job, uint32_t id, const tlr_entry *entry) {
    if (id >= job->next_id) {
        if (entry->intent.trust != TLR_ABSENT && !is_rescued(job, entry->intent)) {
            review(job, id, entry);
        }
        return;
    }
    tlo_record status;
    load(job, entry->status, TLO_STATUS, &status);
    bool settled = tlo_holds_verdict(&status);
    // Compaction forgets an old intent one record at a time.
    bool recent = job->next_id - id <= job->recent;
    if (entry->intent.trust == TLR_ABSENT) {
        if (!entry->acknowledged && entry->status.trust != TLR_ABSENT) {
            review(job, id, entry);
        }
    } else if (entry->acknowledged && settled && entry->status.trust == TLR_SOUND &&
               entry->intent.trust >= TLR_MENDED) {
        remember(job, id, entry);
    } else if (!entry->acknowledged || settled || recent) {
        review(job, id, entry);
    }
}
