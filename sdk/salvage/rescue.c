// An intent stays finished only on the word of records that are sound. Any other goes to review.
#include <string.h>

#include "../core/text/utf8.h"
#include "job.h"

// An intent's memo, its status's, and an acknowledgement.
#define MEMOS_BYTES (2 * TLO_RECORD_HEAD_MAX + 512)
#define NAMELESS "lost/"

// Where the record's text is, to change it.
static char *text_of(tlr_job *job, const tlo_record *record, unsigned which) {
    char *buffer = (char *)job->scanner.buffer;
    return buffer + (record->text[which] - buffer);
}

// Leaves a blank record if there is none.
static void load(tlr_job *job, tlr_place place, uint32_t type, tlo_record *record) {
    if (place.trust == TLR_ABSENT) {
        tlo_record_init(record, type);
    } else if (tlr_read(&job->scanner, place.at, place.sequence, place.expected, record) !=
               place.trust) {
        // Weak bits have read differently this time. Another run will settle on one reading.
        tlo_fail(job->core, TILLONCE_ERR_STORAGE);
        tlo_record_init(record, type);
    }
    record->type = type;
    if (tlr_is_intent(record)) {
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
    if (record->value[TLO_NAME] != 0) {
        text_tidy(text_of(job, record, TLO_NAME) + TLO_KEY_BYTES,
                  record->value[TLO_NAME] - TLO_KEY_BYTES);
        text_tidy(text_of(job, record, TLO_LABEL), record->value[TLO_LABEL]);
    }
}

bool tlr_secret_opens(tlr_job *job, const tlo_record *record) {
    const tillonce_seal *seal = job->config->seal;
    uint32_t size = record->value[TLO_SECRET];
    if (seal == NULL || size < TILLONCE_SEAL_OVERHEAD) {
        return false;
    }
    uint8_t id[4];
    tlo_put32(id, record->value[TLO_ID]);
    bool named = record->type == TLO_INTENT;
    // Before there is a core, its memory is free.
    uint8_t *copy = job->core != NULL ? job->core->work : job->core_memory;
    memcpy(copy, record->text[TLO_SECRET], size);
    return seal->open(seal->context, named ? (const void *)record->text[TLO_NAME] : id,
                      named ? record->value[TLO_NAME] : sizeof id, copy,
                      size - TILLONCE_SEAL_OVERHEAD);
}

// False if the record had a secret and has none now.
static bool secret_keep(tlr_job *job, tlo_record *record, tlr_trust trust) {
    uint32_t *size = &record->value[TLO_SECRET];
    if (*size == 0) {
        return true;
    }
    // The source's seal is the target's, so a secret that opens is copied as it is.
    if (job->plain && job->config->seal == NULL ? trust < TLR_MENDED
                                                : !tlr_secret_opens(job, record)) {
        job->report->secrets_lost++;
    } else if (job->lean || *size > job->core->counters.request_max + 1 + TILLONCE_SEAL_OVERHEAD) {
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
    uint32_t *value = record.value;
    uint32_t state = value[TLO_STATE] % 8;
    if (value[TLO_LABEL] == 0 && tlo_is_settled(state)) {
        tlo_record_set_text(&record, TLO_LABEL,
                            state == TILLONCE_SUCCEEDED ? "the old store had it as succeeded"
                                                        : "the old store had it as failed");
    }
    value[TLO_ID] = id;
    value[TLO_STATE] = TILLONCE_REVIEW + TILLONCE_REASON_SALVAGED * 8U;
    value[TLO_FLAGS] &= TLO_CANCEL | TLO_CUT | TLO_FULFILLING;
    value[TLO_FLAGS] |= secret_keep(job, &record, place.trust) ? 0U : TLO_CUT;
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
    tillonce_core *core = job->core;
    if (id != job->last_id && core->counters.live == job->config->limits.intents) {
        tlo_fail(core, TILLONCE_ERR_FULL);
        return;
    }
    status_review(job, id, entry->status);
    char name[TLO_KEY_BYTES + TILLONCE_REF_MAX] = {0};
    tlo_record record;
    intent_load(job, entry->intent, &record);
    secret_keep(job, &record, entry->intent.trust);
    if (record.value[TLO_NAME] == 0) {
        record.text[TLO_NAME] = name;
        record.value[TLO_NAME] = name_invent(name, id);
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

static void remember(tlr_job *job, uint32_t id, const tlr_entry *entry) {
    // These must share the commit that completes the store.
    if (id == job->last_id) {
        if (!tlo_journal_make_room(job->core, MEMOS_BYTES, job->lean)) {
            tlo_fail(job->core, TILLONCE_ERR_FULL);
        }
        tlr_target_release(job);
    }
    const tlr_place places[] = {entry->intent, entry->status};
    for (unsigned i = 0; i < 2; i++) {
        tlo_record record;
        load(job, places[i], TLO_INTENT_MEMO + i, &record);
        record.value[TLO_SECRET] = 0;
        tlr_target_write(job, &record);
    }
    job->report->remembered++;
}

// Whether a doubtful record is one that has been rescued under its own id, or a copy of one.
static bool is_rescued(tlr_job *job, tlr_place place) {
    tlo_record record;
    intent_load(job, place, &record);
    if (record.value[TLO_NAME] == 0) {
        return false;
    }
    char key[TILLONCE_KEY_LENGTH + 1];
    char ref[TILLONCE_REF_MAX + 1] = {0};
    tlo_format_key((const uint8_t *)record.text[TLO_NAME], key);
    memcpy(ref, record.text[TLO_NAME] + TLO_KEY_BYTES, record.value[TLO_NAME] - TLO_KEY_BYTES);
    return tlo_search_ref(job->core, ref, key) != 0;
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
    bool settled = tlo_is_settled(status.value[TLO_STATE] % 8);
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
