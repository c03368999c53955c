#include "provider_server.h"

#include "key_server/dialects/provider.h"
#include "key_server/key_server.h"

#define PAYMENT_ID "op_1"
#define HOURS(count) ((count)*60 * 60)
#define UNPUBLISHED_RETENTION_S (30 * 60)

const provider providers[] = {
    {&dialect_atomic, NULL, UNPUBLISHED_RETENTION_S, KEEPS_RESULT, .claims_keys = true},
    {&dialect_ietf, NULL, UNPUBLISHED_RETENTION_S, FORGETS_KEY, .claims_keys = false},
    {&dialect_key_in_body, NULL, HOURS(1), FORGETS_KEY, .claims_keys = false},
    {&dialect_stripe, "/v1/payment_intents/", HOURS(24), KEEPS_ERROR, .claims_keys = true,
     .stores_declines = true},
    {&dialect_adyen, NULL, HOURS(7 * 24), KEEPS_ERROR, .claims_keys = true,
     .stores_declines = true},
    {&dialect_adyen_terminal, NULL, HOURS(48), KEEPS_RESULT, .claims_keys = true,
     .stores_declines = true, .has_lookup = true},
    {&dialect_square, "/v2/payments/", UNPUBLISHED_RETENTION_S, KEEPS_RESULT, .claims_keys = true},
    {&dialect_paypal, "/v2/checkout/orders/", HOURS(6), KEEPS_RESULT, .claims_keys = true},
    {&dialect_mollie, "/v2/payments/", HOURS(1), KEEPS_RESULT, .claims_keys = true,
     .stores_declines = true},
    {&dialect_checkout_com, "/payments/", HOURS(24), FORGETS_KEY, .claims_keys = true,
     .stores_declines = true},
    {&dialect_moyasar, "/v1/payments/", UNPUBLISHED_RETENTION_S, KEEPS_RESULT, .claims_keys = true,
     .stores_declines = true, .has_lookup = true},
};
const size_t provider_count = COUNT(providers);

provider_server bank;

static key_record record;
static int64_t first_amount;

// Starts each story afresh.
void server_reset(void) {
    memset(&bank, 0, sizeof bank);
    record = (key_record){.id = PAYMENT_ID};
    first_amount = 0;
}

uint32_t server_charges_of(const char *key) {
    (void)key;
    return record.operation.effects;
}

const tillonce_profile *provider_profile(const provider *which) {
    return which->dialect->profile;
}

tillonce_operation provider_sale(int64_t amount) {
    static order_text text;
    bank.habits.dialect->compose(&(order){.amount = amount, .ref = "A104", .currency = "EUR"},
                                 &text);
    first_amount = first_amount ? first_amount : amount;
    return (tillonce_operation){
        .ref = "A104", .path = text.path, .body = text.body, .amount = amount, .currency = "EUR"};
}

void provider_settle(void) {
    assert_int_equal(record.state, KEY_STORED);
    operation_settle(&record.operation, operation_ends_as(RESULT_DONE));
    bank.charges = record.operation.effects;
}

// Every request must carry the one key where the provider looks for it.
static void key_check(const request *arrived) {
    tillonce_request seen = {
        .purpose = arrived->purpose, .path = arrived->path, .body = arrived->body};
    char headers[1024];
    snprintf(headers, sizeof headers, "%s", arrived->headers);
    for (char *line = headers; *line; seen.header_count++) {
        char *colon = line + strcspn(line, ":");
        char *end = colon + strcspn(colon, "\n");
        *colon = *end = '\0';
        seen.headers[seen.header_count] = (tillonce_header){line, colon + 2};
        line = end + 1;
    }
    char key[TILLONCE_KEY_LENGTH + 1] = "";
    assert_true(bank.habits.dialect->find_key(&seen, key));
    if (!record.key[0]) {
        memcpy(record.key, key, sizeof key);
    }
    assert_string_equal(key, record.key);
}

static key_server habits_now(void) {
    const provider *habits = &bank.habits;
    return (key_server){.type = habits->claims_keys ? SERVER_ATOMIC : SERVER_STORES_LATE,
                        .retention_ms = (uint64_t)habits->retention_s * SECOND,
                        .states_retention = true,
                        .queries_outlast_keys = true,
                        .stores_declines = habits->stores_declines,
                        .marks_replays = habits->dialect->marks_replays == HABIT_ALWAYS,
                        .close_does_nothing = habits->dialect->close_does_nothing};
}

// A probe takes the poll's route.
static key_request request_of(const request *arrived) {
    bool probe = arrived->purpose == TILLONCE_PROBE;
    return (key_request){.purpose = probe ? TILLONCE_POLL : arrived->purpose,
                         .at = rig_now,
                         .work_ms = bank.work_ms,
                         .fingerprint = bank.alters_retries ? arrived->left_at : 0,
                         .amount = first_amount,
                         .currency = "EUR"};
}

uint64_t server_receive(request *arrived) {
    key_server habits = habits_now();
    key_request asked = request_of(arrived);
    if (asked.purpose != TILLONCE_POLL) {
        key_check(arrived);
    }
    key_receipt receipt = key_receive(&habits, &record, &asked);
    arrived->runs = receipt.runs;
    return rig_now + receipt.delay_ms;
}

static operation_result course_result(void) {
    bool can_process = bank.habits.dialect->results & CAN(PROCESSING);
    switch (bank.course) {
    case COURSE_DECLINED:
        return RESULT_DECLINED;
    case COURSE_OPEN:
        return can_process ? RESULT_PROCESSING : RESULT_ACTION_REQUIRED;
    default:
        return RESULT_DONE;
    }
}

static key_reply course_run(const key_server *habits, const key_request *asked) {
    key_finish(habits, &record, operation_ends_as(course_result()));
    bank.charges = record.operation.effects;
    if (bank.course != COURSE_PAID_THEN_ERROR) {
        return key_answer(habits, &record, asked, true);
    }
    if (bank.habits.error_habit == FORGETS_KEY) {
        key_lose(&record);
    } else if (bank.habits.error_habit == KEEPS_ERROR) {
        key_store_error(&record);
    }
    return key_answer_with(habits, &record, asked, REPLY_ERROR);
}

static bool is_the_poll(const request *arrived) {
    const char *path = bank.habits.poll_path;
    if (!path || strcmp(arrived->method, "GET") != 0 ||
        strncmp(arrived->path, path, strlen(path)) != 0) {
        return false;
    }
    const char *id = arrived->path + strlen(path);
    return strcmp(id, bank.habits.has_lookup ? record.key : PAYMENT_ID) == 0;
}

static key_reply reply_choose(const request *arrived) {
    key_server habits = habits_now();
    key_request asked = request_of(arrived);
    if (arrived->runs) {
        return course_run(&habits, &asked);
    }
    if (asked.purpose == TILLONCE_POLL && !is_the_poll(arrived)) {
        return key_answer_with(&habits, &record, &asked, REPLY_NO_ROUTE);
    }
    if (asked.purpose == TILLONCE_LOOKUP || asked.purpose == TILLONCE_CLOSE) {
        assert_true(bank.habits.has_lookup);
        if (bank.lagging_lookups > 0) {
            bank.lagging_lookups--;
            return key_answer_with(&habits, &record, &asked, REPLY_ABSENT);
        }
    }
    return key_answer(&habits, &record, &asked, false);
}

void server_answer(request *arrived) {
    key_reply said = reply_choose(arrived);
    said.variant = bank.variant;
    bank.conflicts += said.purpose == TILLONCE_SEND && said.type == REPLY_RUNNING;
    bank.mismatches += said.type == REPLY_KEY_REUSED;

    char body[DIALECT_TEXT_MAX];
    answer out = answer_in(body, sizeof body);
    bank.habits.dialect->word(&said, &out);
    arrived->status = out.status;
    arrived->answer = message_copy(out.body, out.size);
    assert_true(out.header_count <= 1);
    arrived->fate.instead.header = out.headers[0];
}
