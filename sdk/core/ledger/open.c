// Lays out the ledger's memory, and fills its table from the journal.
#include "ledger.h"

typedef struct ledger_replay {
    tlo_ledger *ledger;
    const tlo_ledger_opening *opening;
} ledger_replay;

void tlo_ledger_init(tlo_ledger *ledger, const tillonce_storage *storage, const tillonce_seal *seal,
                     const tillonce_limits *limits, void *memory) {
    tlo_entry *entries = memory;
    uint8_t *filter_bits = (uint8_t *)(entries + limits->intents);
    uint8_t *out = filter_bits + limits->filter_bytes;
    uint8_t *work = out + limits->write_bytes;
    memset(ledger, 0, sizeof *ledger);
    tlo_journal_init(&ledger->journal, storage, seal, (tlo_buffer){work, limits->record_bytes},
                     (tlo_buffer){out, limits->write_bytes});
    tlo_table_init(&ledger->table, entries, limits->intents);
    tlo_filter_init(&ledger->filter, storage, filter_bits, limits->filter_bytes);
    ledger->checkout_bytes = TLO_RECORD_SPARE;
    tlo_ledger_measure(ledger);
}

static void replay_record(void *context, tlo_record *record) {
    const ledger_replay *replay = context;
    tlo_ledger_apply(replay->ledger, record);
    replay->opening->observe(replay->opening->context, record);
}

static void replay_journal(tlo_ledger *ledger, const tlo_ledger_opening *opening) {
    ledger_replay replay = {ledger, opening};
    tlo_journal_walk_all(&ledger->journal, replay_record, &replay);
    // Compaction may have moved a payment past its follow-ups.
    if (ledger->has_follow_ups && ledger->table.live != 0) {
        tlo_journal_walk_all(&ledger->journal, tlo_ledger_note_follow_up, ledger);
    }
    // No status may be left without its intent.
    for (uint32_t i = 0; i < ledger->table.touched; i++) {
        const tlo_entry *entry = &ledger->table.entries[i];
        if (entry->id != 0 && entry->terms_at == 0) {
            tlo_journal_fail(&ledger->journal, TILLONCE_ERR_DAMAGED);
        }
    }
}

void tlo_ledger_open(tlo_ledger *ledger, const tlo_ledger_opening *opening) {
    tlo_journal *journal = &ledger->journal;
    ledger->endpoint = opening->endpoint;
    tlo_mount mount;
    if (!tlo_journal_mount(journal, &mount)) {
        ledger->home = opening->endpoint;
        ledger->next_id = 1;
        tlo_journal_format(journal, (tlo_block_notes){ledger->home, ledger->next_id},
                           opening->create && !opening->read_only);
        return;
    }
    if (journal->has_history) {
        ledger->refs_remembered = tlo_refs_remembered_in(journal->storage, true);
        // Without it, a repeat of an older reference would be charged again.
        if (ledger->archive == NULL && !opening->read_only) {
            tlo_journal_fail(journal, TILLONCE_ERR_HISTORY);
        }
    }
    ledger->home = mount.notes.home;
    ledger->next_id = mount.notes.next_id;
    replay_journal(ledger, opening);
    const tillonce_storage *storage = journal->storage;
    if (storage->ask_witness != NULL && tlo_journal_is_sound(journal)) {
        ledger->first_witnessed =
            storage->ask_witness(storage->context, tlo_journal_position(journal), ledger->next_id);
    }
    if (opening->read_only || !tlo_journal_is_sound(journal)) {
        return;
    }
    if (!tlo_journal_take_up_tail(journal, &mount.tail)) {
        tlo_ledger_rotate(ledger);
    }
    if (mount.abandoned_block) {
        tlo_journal_erase_spare(journal);
    }
}
