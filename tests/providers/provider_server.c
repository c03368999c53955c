// The rig and the simulator each have a `reply`.
#define reply dialect_reply
#include "../simulator/dialects/provider.h"
#undef reply

#include "provider_server.h"

#define PAYMENT_ID "op_1"
#define HOURS(count) ((count)*60 * 60)
#define UNPUBLISHED_RETENTION_S (30 * 60)

extern const dialect dialect_ietf, dialect_key_in_body, dialect_stripe, dialect_adyen,
    dialect_adyen_terminal, dialect_square, dialect_paypal, dialect_mollie, dialect_checkout_com,
    dialect_moyasar;

const provider providers[] = {
    {&dialect_ietf, NULL, "{'type':'about:blank','title':'The key is already used'}", 422,
     UNPUBLISHED_RETENTION_S, FORGETS_KEY, .claims_keys = false},
    {&dialect_key_in_body, NULL, "{'status':'error','message':'The key is already used'}", 400,
     HOURS(1), FORGETS_KEY, .claims_keys = false},
    {&dialect_stripe, "/v1/payment_intents/", "{'error':{'type':'idempotency_error'}}", 400,
     HOURS(24), KEEPS_ERROR, .claims_keys = true, .stores_declines = true},
    {&dialect_adyen, NULL, "{'status':422,'errorCode':'000','errorType':'validation'}", 422,
     HOURS(7 * 24), FORGETS_KEY, .claims_keys = true, .stores_declines = true},
    {&dialect_adyen_terminal, NULL,
     "{'SaleToPOIResponse':{'PaymentResponse':{'Response':{'Result':'Failure',"
     "'ErrorCondition':'NotAllowed'}}}}",
     200, HOURS(48), KEEPS_RESULT, .claims_keys = true, .stores_declines = true,
     .has_lookup = true},
    {&dialect_square, "/v2/payments/",
     "{'errors':[{'category':'INVALID_REQUEST_ERROR','code':'IDEMPOTENCY_KEY_REUSED'}]}", 400,
     UNPUBLISHED_RETENTION_S, FORGETS_KEY, .claims_keys = false},
    {&dialect_paypal, "/v2/checkout/orders/",
     "{'name':'UNPROCESSABLE_ENTITY','details':[{'issue':'DUPLICATE_REQUEST_ID'}]}", 422, HOURS(6),
     FORGETS_KEY, .claims_keys = false},
    {&dialect_mollie, "/v2/payments/", "{'status':400,'title':'Bad Request','detail':''}", 400,
     HOURS(1), KEEPS_RESULT, .claims_keys = true, .stores_declines = true},
    {&dialect_checkout_com, "/payments/", "{'error_type':'request_invalid','error_codes':[]}", 422,
     HOURS(24), FORGETS_KEY, .claims_keys = true, .stores_declines = true},
    {&dialect_moyasar, "/v1/payments/", "{'type':'invalid_request_error','errors':null}", 400,
     UNPUBLISHED_RETENTION_S, KEEPS_RESULT, .stores_declines = true, .has_lookup = true},
};
const size_t provider_count = COUNT(providers);

provider_server bank;

static struct {
    enum {
        UNUSED,
        HELD,
        STORED
    } state;
    char key[TILLONCE_KEY_LENGTH + 1];
    uint64_t used_at;
    result outcome;
    result first_outcome;
    int64_t amount;
} record;

// Starts each story afresh.
void server_reset(void) {
    memset(&bank, 0, sizeof bank);
    memset(&record, 0, sizeof record);
}

uint32_t server_charges_of(const char *key) {
    (void)key;
    return bank.charges;
}

const tillonce_profile *provider_profile(const provider *which) {
    return which->dialect->profile;
}

tillonce_operation provider_sale(int64_t amount) {
    static order_text text;
    bank.habits.dialect->compose(&(order){TILLONCE_PAYMENT, amount, "A104", ""}, &text);
    record.amount = record.amount ? record.amount : amount;
    return (tillonce_operation){
        .ref = "A104", .path = text.path, .body = text.body, .amount = amount, .currency = "EUR"};
}

void provider_settle(void) {
    assert_int_equal(record.state, STORED);
    record.outcome = RESULT_DONE;
    bank.charges++;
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

uint64_t server_receive(request *arrived) {
    if (arrived->purpose == TILLONCE_POLL || arrived->purpose == TILLONCE_PROBE) {
        return rig_now;
    }
    key_check(arrived);
    bool forgotten = rig_now - record.used_at > (uint64_t)bank.habits.retention_s * SECOND;
    if (arrived->purpose != TILLONCE_SEND || (record.state != UNUSED && !forgotten)) {
        return rig_now;
    }
    arrived->runs = true;
    record.used_at = rig_now;
    record.state = bank.habits.claims_keys ? HELD : UNUSED;
    return rig_now + bank.work_ms;
}

static reply_type operation_run(void) {
    bool can_process = bank.habits.dialect->results & CAN(PROCESSING);
    record.first_outcome = record.outcome = bank.course == COURSE_DECLINED ? RESULT_DECLINED
                                            : bank.course != COURSE_OPEN   ? RESULT_DONE
                                            : can_process                  ? RESULT_PROCESSING
                                                                           : RESULT_ACTION_REQUIRED;
    bank.charges += record.outcome == RESULT_DONE;
    bool fails = bank.course == COURSE_PAID_THEN_ERROR;
    bool lost = fails ? bank.habits.error_habit == FORGETS_KEY
                      : bank.course == COURSE_DECLINED && !bank.habits.stores_declines;
    record.state = lost ? UNUSED : STORED;
    return fails ? REPLY_ERROR : REPLY_RESULT;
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

static reply_type reply_choose(const request *arrived) {
    if (arrived->runs) {
        return operation_run();
    }
    if (arrived->purpose == TILLONCE_SEND) {
        bank.conflicts += record.state == HELD;
        bool errs = bank.course == COURSE_PAID_THEN_ERROR && bank.habits.error_habit == KEEPS_ERROR;
        return record.state == HELD ? REPLY_RUNNING : errs ? REPLY_ERROR : REPLY_RESULT;
    }
    if (arrived->purpose == TILLONCE_POLL || arrived->purpose == TILLONCE_PROBE) {
        return is_the_poll(arrived) ? REPLY_RESULT : REPLY_NO_ROUTE;
    }
    assert_true(bank.habits.has_lookup);
    if (bank.lagging_lookups > 0) {
        bank.lagging_lookups--;
        return REPLY_ABSENT;
    }
    return record.state == UNUSED ? REPLY_ABSENT
           : record.state == HELD ? REPLY_RUNNING
                                  : REPLY_RESULT;
}

void server_answer(request *arrived) {
    answer out = {0};
    bool repeat = arrived->purpose == TILLONCE_SEND && !arrived->runs;
    if (repeat && bank.alters_retries) {
        bank.mismatches++;
        answer_json(&out, bank.habits.changed_status, "%s", bank.habits.changed_body);
    } else {
        reply_type type = reply_choose(arrived);
        bank.habits.dialect->word(
            &(dialect_reply){
                .type = type,
                .purpose = arrived->purpose,
                .outcome = record.outcome,
                .first_outcome = record.first_outcome,
                .stored = record.state == STORED,
                .replayed = repeat && record.state == STORED &&
                            bank.habits.dialect->marks_replays == HABIT_ALWAYS,
                .variant = bank.variant,
                .amount = record.amount,
                .key = record.key,
                .id = PAYMENT_ID,
            },
            &out);
    }
    arrived->status = out.status;
    arrived->answer = message_copy(out.body, out.size);
    assert_true(out.header_count <= 1);
    arrived->fate.instead.header = out.headers[0];
}
