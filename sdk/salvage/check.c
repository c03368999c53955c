#include <tillonce/salvage.h>

#include "../core/engine/state.h"

typedef struct store_check {
    tlo_ledger *ledger;
    tillonce_check_report *report;
} store_check;

static void record_check(void *context, tlo_record *record) {
    const store_check *check = context;
    check->report->records++;
    if (record->type == TLO_HEADER) {
        check->report->version = record->value[TLO_VERSION];
    } else if (record->secret.size != 0 && tlo_ledger_open_secret(check->ledger, record)) {
        check->report->secrets++;
    }
}

tillonce_error tillonce_core_check(tillonce_core *core, tillonce_check_report *report) {
    tlo_ledger *ledger = &core->ledger;
    *report = (tillonce_check_report){
        .unacknowledged = tlo_ledger_unacknowledged(ledger),
        .sealed = ledger->journal.seal != NULL,
        .torn_tail = ledger->journal.torn_tail,
    };
    tlo_core_flush(core);
    tlo_journal_walk_all(&ledger->journal, record_check, &(store_check){ledger, report});
    return tlo_core_error(core);
}
