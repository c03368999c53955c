#include "rows.h"

// Tied to the id, so that no row passes for another.
static uint32_t check_of(const tillonce_storage *storage, uint32_t id, const uint8_t *facts,
                         uint32_t size) {
    return tlo_crc32(storage, id, facts, size - TLO_CHECK_BYTES);
}

// 0 if no whole frame stands there.
static uint32_t frame_size(const uint8_t *facts, uint32_t facts_size, uint32_t at) {
    uint32_t room = tlo_less(facts_size, at);
    uint32_t size = room >= TLO_FRAME_BYTES ? tlo_frame_length(facts + at) + TLO_FRAME_BYTES : 0;
    return size <= room ? size : 0;
}

bool tl_row_is_sound(const tillonce_storage *storage, uint32_t id, tillonce_sql_value facts,
                     tillonce_sql_value ref) {
    const uint8_t *bytes = facts.bytes;
    uint32_t size = facts.size <= TL_FACTS_BYTES ? (uint32_t)facts.size : 0;
    uint32_t terms_size = frame_size(bytes, size, 0);
    tlo_record terms;
    return terms_size != 0 && ref.bytes &&
           tlo_get32(bytes + size - TLO_CHECK_BYTES) == check_of(storage, id, bytes, size) &&
           tlo_record_decode(&terms, bytes, terms_size) && terms.name.size > TLO_KEY_BYTES &&
           tlo_text_equals(tlo_ref_in(terms.name), (tlo_text){ref.bytes, (uint32_t)ref.size});
}

static void row_read(void *context, const tillonce_sql_value *columns) {
    tl_history *history = context;
    tl_row *row = &history->row;
    if (!tl_row_is_sound(tl_history_ledger(history)->journal.storage, row->id, columns[0],
                         columns[3])) {
        tl_sql_fail(&history->sql, "an intent in it fails its checksum");
        return;
    }
    row->found = true;
    row->size = (uint32_t)columns[0].size;
    memcpy(row->facts, columns[0].bytes, row->size);
    row->created = (tl_date){(int64_t)(uint32_t)columns[1].integer * 1000, columns[2].integer != 0};
}

bool tl_row_fetch(tl_history *history, uint32_t id) {
    tl_row *row = &history->row;
    if (id == 0 || id >= history->progress.next_id) {
        return false;
    }
    if (row->id != id) {
        row->id = id;
        row->found = false;
        tl_sql_rows(&history->sql,
                    "SELECT facts, created_at, clock_trusted, CAST(ref AS BLOB) FROM intents"
                    " WHERE id = ?1 AND id NOT IN (SELECT id FROM unfinished)",
                    TL_VALUES(tl_integer(id)), 4, row_read, history);
    }
    return tl_history_status(history) == TILLONCE_OK && row->found;
}

bool tl_row_memo(tl_history *history, uint8_t type, tlo_record *record) {
    tlo_ledger *ledger = tl_history_ledger(history);
    const tl_row *row = &history->row;
    tlo_buffer work = ledger->journal.work;
    uint32_t at = type == TLO_INTENT_MEMO ? 0 : frame_size(row->facts, row->size, 0);
    uint32_t size = frame_size(row->facts, row->size, at);
    bool fits = size != 0 && size <= work.capacity;
    if (fits) {
        memcpy(work.bytes, row->facts + at, size);
    }
    if (!fits || !tlo_record_decode(record, work.bytes, size) || record->type != type ||
        record->value[TLO_ID] != row->id || record->secret.size != 0 ||
        !tlo_record_is_plausible(record)) {
        tl_sql_fail(&history->sql, "an intent in it is malformed");
        (void)tl_history_status(history);
        return false;
    }
    if (type == TLO_INTENT_MEMO) {
        record->value[TLO_ENDPOINT_HASH] ^= ledger->home;
    }
    return true;
}

// Returns the size of the frame, whose own check is left as zeros; 0 on failure.
static uint32_t memo_encode(tlo_ledger *ledger, uint32_t at, uint8_t type, uint8_t *frame) {
    tlo_record record;
    if (!tlo_journal_load(&ledger->journal, at, &record) || !tlo_ledger_vet(ledger, &record)) {
        return 0;
    }
    record.type = type;
    record.secret.size = 0;
    if (type == TLO_INTENT_MEMO) {
        // A salvaged journal may have another home.
        record.value[TLO_ENDPOINT_HASH] ^= ledger->home;
        record.value[TLO_ACKNOWLEDGES] = 0;
    }
    uint8_t *end = frame + tlo_record_encode_head(&record, frame);
    const tlo_text texts[] = {record.name, record.label, record.extra};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        memcpy(end, texts[i].bytes, texts[i].size);
        end += texts[i].size;
    }
    tlo_put32(end, 0);
    return record.size;
}

#define OUTCOME_VALUES(intent)                                                                     \
    tl_integer((intent)->id), tl_string(tillonce_state_name((intent)->state)),                     \
        tl_string(tillonce_reason_name((intent)->reason)), tl_string((intent)->currency),          \
        tl_integer((intent)->effective_amount), tl_integer((intent)->balance.authorized),          \
        tl_integer((intent)->balance.captured), tl_integer((intent)->balance.tip),                 \
        tl_integer((intent)->balance.voided), tl_integer((intent)->balance.refunded),              \
        tl_integer((intent)->balance.held), tl_integer((intent)->balance.net)

void tl_row_put(tl_history *history, const tillonce_intent *intent, tl_date created,
                tlo_places places) {
    tlo_ledger *ledger = tl_history_ledger(history);
    uint8_t facts[TL_FACTS_BYTES];
    uint32_t size = memo_encode(ledger, places.terms_at, TLO_INTENT_MEMO, facts);
    size += memo_encode(ledger, places.status_at, TLO_STATUS_MEMO, facts + size);
    if (!tlo_journal_is_sound(&ledger->journal)) {
        return;
    }
    tlo_put32(facts + size - TLO_CHECK_BYTES,
              check_of(ledger->journal.storage, intent->id, facts, size));
    history->row.id = 0;
    tl_sql_run(
        &history->sql,
        "INSERT OR REPLACE INTO intents (id, state, reason, currency, amount, authorized, captured,"
        " tip, voided, refunded, held, net, ref, key, tag, provider_id, kind, created_at,"
        " clock_trusted, follows, payment, facts)"
        " VALUES (?1, CAST(?2 AS TEXT), CAST(?3 AS TEXT), CAST(?4 AS TEXT), ?5, ?6, ?7, ?8, ?9,"
        " ?10, ?11, ?12, CAST(?13 AS TEXT), CAST(?14 AS TEXT), CAST(?15 AS TEXT),"
        " CAST(?16 AS TEXT), CAST(?17 AS TEXT), ?18, ?19, ?20, ?21, ?22)",
        TL_VALUES(OUTCOME_VALUES(intent), tl_string(intent->ref), tl_string(intent->key),
                  tl_string(intent->tag), tl_string(intent->provider_id),
                  tl_string(tillonce_kind_name(intent->kind)), tl_integer(created.ms / 1000),
                  tl_integer(created.trusted),
                  tl_integer(tl_follows(intent->payment, intent->parent)),
                  tl_integer(intent->payment), tl_blob((tlo_text){(const char *)facts, size})));
}

void tl_row_put_outcome(tl_history *history, const tillonce_intent *intent) {
    tl_sql_run(&history->sql,
               "UPDATE intents SET state = CAST(?2 AS TEXT), reason = CAST(?3 AS TEXT),"
               " currency = CAST(?4 AS TEXT), amount = ?5, authorized = ?6, captured = ?7,"
               " tip = ?8, voided = ?9, refunded = ?10, held = ?11, net = ?12 WHERE id = ?1",
               TL_VALUES(OUTCOME_VALUES(intent)));
}
