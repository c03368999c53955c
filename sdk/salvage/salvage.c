// Decides whether a store needs salvage, and gathers what it says about each id, a batch at a time.
#include <string.h>

#include "job.h"

_Static_assert(sizeof(tlr_entry) <= TILLONCE_SALVAGE_MEMORY(0, 0, 1) - 4, "an entry, aligned");

typedef struct survey {
    tlr_job *job;
    tillonce_error refusal;
    uint32_t mended;
    uint32_t newest; // the highest sequence number in a header
    bool at_home;    // some intent names its endpoint by a 0
    uint32_t requests;
    uint32_t plain_requests;
    bool opened; // the seal opens one of those requests
    bool sealed;
    uint8_t seal_check[TILLONCE_SEAL_OVERHEAD];
} survey;

typedef struct batch {
    tlr_job *job;
    tlr_entry *entries;
    uint32_t count;
    uint32_t first;
    uint32_t following; // the least id seen beyond this batch, or 0
    uint32_t doubtful;  // records so far
} batch;

static bool is_id(uint32_t id) {
    return id != 0 && id <= INT32_MAX / 2;
}

static bool names_an_intent(const tlo_record *record) {
    return tlo_holds_terms(record) || tlo_holds_status(record) || record->type == TLO_ACKNOWLEDGED;
}

static void header_note(survey *seen, const tlo_record *header) {
    const uint32_t *value = header->value;
    tillonce_error error = tlo_header_check(header, seen->job->config->source);
    if (seen->refusal == TILLONCE_OK || error == TILLONCE_ERR_NEWER) {
        seen->refusal = error;
    }
    if (value[TLO_SEQUENCE] > seen->newest) {
        seen->newest = value[TLO_SEQUENCE];
        seen->job->home = value[TLO_HOME];
        seen->job->has_history = value[TLO_HAS_HISTORY] != 0;
        seen->sealed = header->secret.size == TILLONCE_SEAL_OVERHEAD;
        memcpy(seen->seal_check, header->secret.bytes, seen->sealed ? header->secret.size : 0);
    }
    if (is_id(value[TLO_NEXT_ID])) {
        seen->job->next_id = tlo_max(seen->job->next_id, value[TLO_NEXT_ID]);
    }
}

// With every header gone, the requests tell whether the store is sealed, and with this key.
static void request_note(survey *seen, const tlo_record *record) {
    seen->requests++;
    tlo_text request = record->secret;
    tlo_take_kept_headers(&request);
    seen->plain_requests += memchr(request.bytes, 0, request.size) != NULL;
    seen->opened = seen->opened || (seen->newest == 0 && tlr_secret_opens(seen->job, record));
}

static void survey_note(void *context, tlo_record *record, tlr_place place) {
    survey *seen = context;
    tlr_job *job = seen->job;
    uint32_t id = record->value[TLO_ID];
    seen->mended += place.trust == TLR_MENDED;
    if (place.trust == TLR_DOUBTFUL) {
        job->doubtful++;
    } else if (record->type == TLO_HEADER) {
        header_note(seen, record);
    } else if (record->type == TLO_ENDPOINT && job->endpoint == 0) {
        job->endpoint = id;
    } else if (names_an_intent(record) && is_id(id)) {
        job->next_id = tlo_max(job->next_id, id + 1);
        seen->at_home |= tlo_holds_terms(record) && record->value[TLO_ENDPOINT_HASH] == 0;
        if (record->type == TLO_INTENT && !tlo_secret_is_erased(record)) {
            request_note(seen, record);
        }
    }
}

// A key that was only left out, or mistaken, must not cost the bodies and answers.
static tillonce_error key_judge(tlr_job *job, survey *seen) {
    const tillonce_seal *seal = job->config->seal;
    if (seen->newest == 0) {
        seen->sealed = seen->plain_requests != seen->requests;
    } else if (seen->sealed && seal != NULL) {
        seen->opened =
            seal->open(seal->context, TLO_MAGIC, sizeof TLO_MAGIC - 1, seen->seal_check, 0);
    }
    job->plain = !seen->sealed;
    if (job->plain) {
        bool certain = seen->newest != 0 || seen->requests != 0;
        return seal != NULL && certain ? TILLONCE_ERR_NOT_SEALED : TILLONCE_OK;
    }
    if (seen->opened || job->config->key_is_lost) {
        return TILLONCE_OK;
    }
    return seal != NULL ? TILLONCE_ERR_WRONG_KEY : TILLONCE_ERR_SEALED;
}

static tillonce_error source_survey(tlr_job *job, tillonce_salvage_report *findings) {
    survey seen = {.job = job};
    job->next_id = 1;
    tlr_scan(&job->scanner, survey_note, &seen);
    job->last_id = job->next_id + job->doubtful - 1;
    // A store that was formatted without an endpoint has 0 for its home.
    if (seen.newest == 0 && seen.at_home) {
        job->home = job->endpoint;
    }
    findings->mended = seen.mended;
    findings->unreadable_bytes = job->scanner.unreadable_bytes;
    if (job->scanner.failed) {
        return TILLONCE_ERR_STORAGE;
    }
    if (job->scanner.blocks == 0) {
        return TILLONCE_ERR_FOREIGN;
    }
    return seen.refusal != TILLONCE_OK ? seen.refusal : key_judge(job, &seen);
}

static tlr_entry *entry_of(batch *ids, uint32_t id) {
    if (id < ids->first || id > ids->job->last_id) {
        return NULL;
    }
    if (id - ids->first < ids->count) {
        return &ids->entries[id - ids->first];
    }
    ids->following = ids->following == 0 ? id : tlo_min(ids->following, id);
    return NULL;
}

// The newest record counts, but never a doubtful one over one that passes its check.
// Compaction may have moved an earlier verdict past a later one, which ranks higher.
static void place_offer(tlr_place *held, tlr_place place) {
    bool is_newer = place.verdict_rank != held->verdict_rank
                        ? place.verdict_rank > held->verdict_rank
                        : place.sequence >= held->sequence;
    bool checked = place.trust >= TLR_MENDED;
    if (checked != (held->trust >= TLR_MENDED) ? checked : is_newer) {
        *held = place;
    }
}

static void acknowledgement_note(batch *ids, uint32_t id) {
    tlr_entry *entry = entry_of(ids, id);
    if (entry != NULL) {
        entry->acknowledged = true;
    }
}

static void batch_note(void *context, tlo_record *record, tlr_place place) {
    batch *ids = context;
    uint32_t id = record->value[TLO_ID];
    if (record->type == TLO_ENDPOINT && ids->first == 1) {
        tlr_target_write(ids->job, record);
    }
    if (place.trust == TLR_DOUBTFUL) {
        // Its id may be the part that is wrong.
        tlr_entry *spare = entry_of(ids, ids->job->next_id + ids->doubtful++);
        if (spare != NULL) {
            spare->intent = place;
        }
    }
    if (!names_an_intent(record) || id >= ids->job->next_id) {
        return;
    }
    if (place.trust == TLR_SOUND && record->type != TLO_STATUS) {
        acknowledgement_note(ids,
                             record->type == TLO_INTENT ? record->value[TLO_ACKNOWLEDGES] : id);
    }
    tlr_entry *entry = entry_of(ids, id);
    if (entry != NULL && record->type != TLO_ACKNOWLEDGED) {
        place.verdict_rank = tlo_holds_verdict(record) ? tlo_verdict_rank(record) : 0;
        place_offer(tlo_holds_terms(record) ? &entry->intent : &entry->status, place);
    }
}

static tillonce_error target_fill(tlr_job *job, batch ids) {
    tillonce_error error = tlr_target_begin(job);
    if (error != TILLONCE_OK) {
        return error;
    }
    tlo_ledger *ledger = job->ledger;
    job->report->missing = tlo_min(job->recent, job->next_id - 1);
    for (ids.first = 1; ids.first != 0 && tlo_journal_is_sound(&ledger->journal);
         ids.first = ids.following) {
        memset(ids.entries, 0, ids.count * sizeof(tlr_entry));
        ids.following = 0;
        ids.doubtful = 0;
        tlr_scan(&job->scanner, batch_note, &ids);
        for (uint32_t i = 0; i < ids.count && ids.first + i <= job->last_id; i++) {
            uint32_t id = ids.first + i;
            job->report->missing -=
                ids.entries[i].intent.trust != TLR_ABSENT && job->next_id - id - 1 < job->recent;
            tlr_rescue(job, id, &ids.entries[i]);
        }
    }
    tlr_target_release(job);
    job->report->percent_full =
        tlo_max((uint32_t)(100ULL * ledger->bytes_used / ledger->bytes_capacity),
                100 * ledger->table.live / job->config->limits.intents);
    return tlo_journal_commit(&ledger->journal);
}

// Opens the storage read-only, and checks it too if there is a `report`.
static tillonce_error store_try(tlr_job *job, const tillonce_storage *storage,
                                tillonce_check_report *report) {
    tillonce_core_config config = {
        .storage = storage,
        .seal = job->config->seal,
        .settings = tillonce_default_settings(),
        .limits = job->config->limits,
        .read_only = true,
    };
    tillonce_core *core;
    tillonce_error error =
        tillonce_core_open(&config, job->core_memory, job->core_size, &(tillonce_time){0}, &core);
    return error == TILLONCE_OK && report != NULL ? tillonce_core_check(core, report) : error;
}

static tillonce_error source_judge(tlr_job *job) {
    tillonce_check_report unused;
    tillonce_error cause = store_try(job, job->config->source, &unused);
    if (cause == TILLONCE_OK && job->config->known_damaged) {
        cause = TILLONCE_ERR_DAMAGED;
    }
    job->report->cause = cause;
    switch (cause) {
    case TILLONCE_OK:
        return TILLONCE_ERR_SOUND;
    case TILLONCE_ERR_DAMAGED:
    case TILLONCE_ERR_FOREIGN:
    case TILLONCE_ERR_SEALED:
    case TILLONCE_ERR_WRONG_KEY:
        return source_survey(job, job->report);
    default:
        return cause;
    }
}

// A finished salvage may have been traded on since.
static tillonce_error target_judge(tlr_job *job) {
    tillonce_error error = store_try(job, job->config->target, NULL);
    if (error == TILLONCE_ERR_FOREIGN || error == TILLONCE_ERR_DAMAGED) {
        return TILLONCE_OK;
    }
    return error == TILLONCE_ERR_STORAGE ? error : TILLONCE_ERR_CONFIG;
}

tillonce_error tillonce_storage_salvage(const tillonce_salvage_config *config, void *memory,
                                        size_t memory_size, tillonce_salvage_report *report) {
    *report = (tillonce_salvage_report){0};
    const tillonce_limits *limits = &config->limits;
    size_t core_size =
        TILLONCE_CORE_MEMORY(limits->intents, limits->exchanges, limits->record_bytes,
                             limits->write_bytes, limits->filter_bytes);
    if (config->source == NULL || config->target == NULL || config->source == config->target ||
        !TLO_RESERVED_IS_ZERO(config)) {
        return TILLONCE_ERR_CONFIG;
    }
    if (memory_size < TILLONCE_SALVAGE_MEMORY(core_size, limits->record_bytes, 1)) {
        return TILLONCE_ERR_MEMORY;
    }
    tlr_job job = {
        .config = config,
        .report = report,
        .scanner = {.storage = config->source,
                    .buffer = (uint8_t *)memory + core_size,
                    .buffer_size = limits->record_bytes},
        .core_memory = memory,
        .core_size = core_size,
    };
    size_t used = (core_size + limits->record_bytes + 3) / 4 * 4;
    size_t count = (memory_size - used) / sizeof(tlr_entry);
    batch ids = {
        .job = &job,
        .entries = (void *)((uint8_t *)memory + used),
        .count = count < INT32_MAX / 32 ? (uint32_t)count : INT32_MAX / 32,
    };
    tillonce_error error = source_judge(&job);
    if (error != TILLONCE_OK || (error = target_judge(&job)) != TILLONCE_OK) {
        return error;
    }
    tillonce_salvage_report findings = *report;
    error = target_fill(&job, ids);
    if (error == TILLONCE_ERR_FULL) {
        *report = findings;
        job.lean = true;
        error = target_fill(&job, ids);
    }
    return error;
}
