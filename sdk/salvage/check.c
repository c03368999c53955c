#include <tillonce/salvage.h>

#include "../core/ledger/ledger.h"

static void record_check(tlo_record *record) {
    tillonce_core *core = record->core;
    tillonce_check_report *report = core->search;
    report->records++;
    if (record->type == TLO_HEADER) {
        report->version = record->value[TLO_VERSION];
    } else if (record->value[TLO_SECRET] != 0) {
        report->secrets += tlo_secret_load(core, record->at)->type != 0;
    }
}

tillonce_error tillonce_core_check(tillonce_core *core, tillonce_check_report *report) {
    *report = (tillonce_check_report){
        .unacknowledged = core->counters.live,
        .sealed = core->config->seal != NULL,
        .torn_tail = core->counters.torn_tails != 0,
    };
    tlo_search_blocks(core, 0, record_check, report);
    return tlo_error(core);
}
