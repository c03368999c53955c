// A mount refuses a store that holds a status without its intent. The target's very first commit
// holds such a status, for the last id, so no half-written target can be traded on.
#include "job.h"

tillonce_error tlr_target_begin(tlr_job *job) {
    const tillonce_salvage_config *config = job->config;
    tlo_ledger *ledger = job->core_memory;
    job->ledger = ledger;
    tlo_ledger_init(ledger, config->target, config->seal, &config->limits, ledger + 1);
    ledger->home = job->home;
    ledger->endpoint = job->endpoint; // so that compaction keeps its record
    ledger->next_id = job->next_id;
    job->recent = tlo_refs_remembered_in(config->source, job->has_history);
    tlo_journal_overwrite(&ledger->journal, (tlo_block_notes){ledger->home, ledger->next_id});
    if (job->last_id != 0) {
        tlo_record status = {.type = TLO_STATUS, .value[TLO_ID] = job->last_id};
        tlo_ledger_write(ledger, &status, TILLONCE_SYNC);
    }
    tlo_journal_end_copy(&ledger->journal);
    return ledger->journal.error;
}

void tlr_target_fail(tlr_job *job, tillonce_error error) {
    tlo_journal_fail(&job->ledger->journal, error);
}

void tlr_target_make_room(tlr_job *job, uint32_t size) {
    if (!(job->lean ? tlo_ledger_force_room(job->ledger, size)
                    : tlo_ledger_find_room(job->ledger, size))) {
        tlr_target_fail(job, TILLONCE_ERR_FULL);
    }
}

void tlr_target_write(tlr_job *job, tlo_record *record) {
    // A record that was read wrongly may have been taken for something else.
    if (job->scanner.failed) {
        tlr_target_fail(job, TILLONCE_ERR_STORAGE);
    }
    uint8_t head[TLO_RECORD_HEAD_MAX];
    tlo_record_encode_head(record, head);
    tlr_target_make_room(job, record->size);
    tlo_ledger_write(job->ledger, record, TILLONCE_SYNC);
    if (!tlo_ledger_affords(job->ledger, 0, 0)) {
        tlr_target_fail(job, TILLONCE_ERR_FULL);
    }
}

void tlr_target_release(tlr_job *job) {
    const tlo_entry *entry = tlo_table_find(&job->ledger->table, job->last_id);
    if (entry != NULL && entry->terms_at == 0) {
        tlr_target_write(job, &(tlo_record){.type = TLO_ACKNOWLEDGED, .value[TLO_ID] = entry->id});
    }
}
