// A mount refuses a store that holds a status without its intent. The target's very first commit
// holds such a status, for the last id, so no half-written target can be traded on.
#include <string.h>

#include "job.h"

// Holds the header that formatting writes, with room to spare.
#define HEADER_BYTES 128

// Blank storage that keeps only the start of its first block.
typedef struct rehearsal {
    tillonce_storage storage;
    uint8_t header[HEADER_BYTES];
} rehearsal;

static tillonce_error rehearsal_read(void *context, uint32_t offset, void *data, uint32_t size) {
    (void)offset;
    memset(data, ((const rehearsal *)context)->storage.blank, size);
    return TILLONCE_OK;
}

static tillonce_error rehearsal_program(void *context, uint32_t offset, const void *data,
                                        uint32_t size) {
    rehearsal *stage = context;
    uint32_t at = offset % stage->storage.block_size;
    if (at < HEADER_BYTES) {
        memcpy(stage->header + at, data, tlo_min(size, HEADER_BYTES - at));
    }
    return TILLONCE_OK;
}

static tillonce_error rehearsal_sync(void *context) {
    (void)context;
    return TILLONCE_OK;
}

static tillonce_error rehearsal_erase(void *context, uint32_t block) {
    (void)block;
    return rehearsal_sync(context);
}

static tillonce_error core_open(tlr_job *job, const tillonce_storage *storage, bool create) {
    job->core_config = (tillonce_core_config){
        .storage = storage,
        .seal = job->config->seal,
        .settings = tillonce_default_settings(),
        .limits = job->config->limits,
        .create = create,
        .read_only = !create,
    };
    return tillonce_core_open(&job->core_config, job->core_memory, job->core_size,
                              &(tillonce_time){0}, &job->core);
}

tillonce_error tlr_mount(tlr_job *job, const tillonce_storage *storage) {
    return core_open(job, storage, false);
}

static void first_commit(tlr_job *job, const uint8_t *header) {
    tillonce_core *core = job->core;
    core->storage = job->config->target;
    job->core_config.storage = core->storage;
    core->out_at = tlo_block_start(core, core->head);
    core->out_size = 0;
    core->home = job->home;
    core->endpoint = job->endpoint; // so that compaction keeps its record
    core->next_id = job->next_id;

    tlo_record record = {.core = core};
    tlo_record_decode(&record, header, (tlo_get32(header) >> 8U) + TLO_FRAME_BYTES);
    record.value[TLO_HOME] = core->home;
    record.value[TLO_NEXT_ID] = core->next_id;
    tlo_journal_append(&record);
    if (job->last_id != 0) {
        tlo_record_init(&record, TLO_STATUS);
        record.value[TLO_ID] = job->last_id;
        tlo_ledger_write(&record);
    }
    tlo_record_init(&record, TLO_COPIED);
    tlo_journal_append(&record);
    (void)tillonce_core_commit(core);
}

// The core's own format would be an empty store that opens, so it is only rehearsed.
tillonce_error tlr_target_begin(tlr_job *job) {
    const tillonce_storage *target = job->config->target;
    rehearsal stage = {.storage = *target};
    stage.storage.context = &stage;
    stage.storage.read = rehearsal_read;
    stage.storage.program = rehearsal_program;
    stage.storage.erase = rehearsal_erase;
    stage.storage.sync = rehearsal_sync;
    stage.storage.vouch = NULL;
    tillonce_error error = core_open(job, &stage.storage, true);
    if (error != TILLONCE_OK) {
        return error;
    }
    // A store remembers references in proportion to its size.
    const tillonce_storage *source = job->config->source;
    job->recent = (uint32_t)((uint64_t)job->core->counters.refs_remembered * source->block_size *
                             source->block_count / target->block_size / target->block_count);
    for (uint32_t block = 0; block < target->block_count; block++) {
        if (target->erase(target->context, block) != TILLONCE_OK) {
            return TILLONCE_ERR_STORAGE;
        }
    }
    first_commit(job, stage.header);
    return tlo_error(job->core);
}

void tlr_target_write(tlr_job *job, tlo_record *record) {
    uint8_t head[TLO_RECORD_HEAD_MAX];
    tlo_record_encode_head(record, head);
    tillonce_core *core = job->core;
    // A record that was read wrongly may have been taken for something else.
    if (job->scanner.failed) {
        tlo_fail(core, TILLONCE_ERR_STORAGE);
    }
    if (!tlo_journal_make_room(core, record->size, job->lean)) {
        tlo_fail(core, TILLONCE_ERR_FULL);
        return;
    }
    record->core = core;
    tlo_ledger_write(record);
    if (!tlo_ledger_affords(core, 0)) {
        tlo_fail(core, TILLONCE_ERR_FULL);
    }
}

void tlr_target_release(tlr_job *job) {
    const tlo_slot *slot = tlo_slot_find(job->core, job->last_id);
    if (slot == NULL || slot->intent_at != 0) {
        return;
    }
    tlo_record record;
    tlo_record_init(&record, TLO_ACKNOWLEDGED);
    record.value[TLO_ID] = job->last_id;
    tlr_target_write(job, &record);
}
