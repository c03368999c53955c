#include "steps.h"

#include <stdlib.h>

#include "network.h"
#include "properties.h"
#include "server.h"
#include "till.h"

// Returns a copy of the world, for the caller to make the step in.
static struct world *add(struct steps *steps, const struct world *from, const char *words) {
    if (steps->count == STEPS_MAX) {
        abort();
    }
    struct step *step = &steps->list[steps->count++];
    step->words = words;
    step->world = *from;
    return &step->world;
}

void steps_at_first(const struct model *model, struct steps *steps) {
    steps->count = 0;
    struct world sale = till_submit(model, PARENT_SUCCEEDED, true);
    add(steps, &sale, model->bounds.stored_sale ? "a sale is stored" : "a sale is submitted");
    if (model->bounds.token_changes != 0) {
        sale = till_submit(model, PARENT_SUCCEEDED, false);
        add(steps, &sale, "the till's very first sale is submitted");
    } else if (!model->bounds.stored_sale) {
        sale = till_submit(model, PARENT_OPEN, true);
        add(steps, &sale, "a sale is submitted that awaits its parent");
    }
}

static void add_rollbacks(const struct model *model, const struct world *from,
                          struct steps *steps) {
    struct world *next = add(steps, from, "the till starts on a restored store, and sees that");
    till_roll_back(next, model->bounds.stored_sale, false);
    till_boot(model, next, true, TLO_PROOF_VOID);
    next = add(steps, from, "the till starts on a disk that was rolled back unseen");
    till_roll_back(next, true, true);
    till_boot(model, next, true, TLO_PROOF_UNWITNESSED);
}

// Each start so far may also be one at a new URL.
static void add_moves(struct steps *steps) {
    size_t boots = steps->count;
    for (size_t i = 0; i < boots; i++) {
        const struct world *started = &steps->list[i].world;
        till_move(add(steps, started, "it starts, moved to a URL with the same keys"), false);
        till_move(add(steps, started, "it starts, moved to a URL with other keys"), true);
    }
}

static void add_boots(const struct model *model, const struct world *from, struct steps *steps) {
    till_boot(model, add(steps, from, "the till starts, and knows the time"), true,
              TLO_PROOF_HOLDS);
    till_boot(model, add(steps, from, "the till starts with a torn tail"), true, TLO_PROOF_VOID);
    if (!model->bounds.keeps_time) {
        till_boot(model, add(steps, from, "the till starts with no clock"), false, TLO_PROOF_HOLDS);
        till_boot(model, add(steps, from, "the till starts with a torn tail and no clock"), false,
                  TLO_PROOF_VOID);
    }
    if (from->journal.parked) {
        till_boot(model, add(steps, from, "the till starts with no witness"), true,
                  TLO_PROOF_UNWITNESSED);
    }
    if (model->bounds.rollbacks && !has_ended(from)) {
        add_rollbacks(model, from, steps);
    }
    if (model->bounds.moves && !has_ended(from)) {
        add_moves(steps);
    }
}

static bool add_act(const struct model *model, const struct world *from, tlo_plan plan,
                    struct steps *steps) {
    if (till_act(model, add(steps, from, "the till follows its plan"), plan)) {
        return true;
    }
    steps->count--;
    return false;
}

static void add_failures(const struct model *model, const struct world *from, struct steps *steps) {
    for (size_t i = 0; i < from->scene.request_count; i++) {
        till_end_request(model, add(steps, from, "a request fails, or times out"), i, SILENCE);
    }
}

static void add_finish(const struct model *model, const struct world *from, size_t record,
                       enum result result, const char *words, struct steps *steps) {
    struct scene *scene = &add(steps, from, words)->scene;
    enum answer answer = server_finish(model->provider, &scene->servers[record], result);
    struct request *request = network_request_being_run(scene, record);
    if (request != NULL) {
        request->stage = ANSWERED;
        request->answer = (uint8_t)answer;
    }
}

static void add_finishes(const struct model *model, const struct world *from, size_t record,
                         struct steps *steps) {
    if (from->scene.servers[record].running == 0) {
        return;
    }
    add_finish(model, from, record, RESULT_PAID, "the server charges the card", steps);
    add_finish(model, from, record, RESULT_DECLINED, "the server declines the card", steps);
    if (model->provider->has_open_results && model->bounds.open_results) {
        add_finish(model, from, record, RESULT_OPEN, "the server makes an open result", steps);
    }
}

// From this time on, one tick is like the next to the till.
static uint32_t last_limit(const struct model *model, const struct scene *scene) {
    uint32_t key_end = (uint32_t)scene->history.first_left_at + key_ttl_of(model);
    uint32_t counted_from = scene->knows_time ? 0 : scene->recent.booted_at;
    uint32_t last_arrival = counted_from + model->timing.send_within + TRANSIT_TICKS + 1U;
    return tlo_max(give_up_time(model, scene), tlo_max(key_end, last_arrival));
}

static void add_tick(const struct model *model, const struct world *from, struct steps *steps) {
    // Nothing tells a longer time switched off from this one.
    uint32_t long_time =
        model->timing.give_up + (model->bounds.stored_sale ? model->timing.send_within : 0U);
    bool off_for_long = from->scene.switched_off && from->scene.now >= long_time;
    if (off_for_long || !network_lets_time_pass(model, &from->scene)) {
        return;
    }
    struct world *next = add(steps, from, "a tick passes");
    if (!model->bounds.clock_stops || from->scene.now < last_limit(model, &from->scene)) {
        next->scene.now++;
    }
    network_tick(model, &next->scene);
    till_tick(next);
}

static struct server *add_at_server(struct steps *steps, const struct world *from, size_t record,
                                    const char *words) {
    return &add(steps, from, words)->scene.servers[record];
}

static void add_server_steps(const struct model *model, const struct world *from, size_t record,
                             struct steps *steps) {
    const struct server *server = &from->scene.servers[record];
    if (server->stray_sends.count != 0) {
        network_deliver_stray_send(
            model, add_at_server(steps, from, record, "a late or repeated send arrives"));
    }
    if (server->stray_closes.count != 0) {
        server_receive(model->provider, add_at_server(steps, from, record, "a late close arrives"),
                       TILLONCE_CLOSE);
    }
    if (server->result == RESULT_OPEN) {
        server_settle(add_at_server(steps, from, record, "the open result is paid"), RESULT_PAID);
        server_settle(add_at_server(steps, from, record, "the open result is declined"),
                      RESULT_DECLINED);
    }
    if (server_may_forget(model, server)) {
        server_forget(add_at_server(steps, from, record, "the server forgets the key"));
    }
}

static void add_guard_steps(const struct model *model, const struct world *from,
                            struct steps *steps) {
    const struct server *server = &from->scene.servers[0];
    if (model->provider->guarding == GUARDS_LATER && !server->guards) {
        add_at_server(steps, from, 0, "the server begins to guard references")->guards = true;
    }
    // That may be this very till, before it lost its store.
    if (model->bounds.second_till && server->guards && !server->reference_held) {
        add_at_server(steps, from, 0, "another key pays for this reference")->reference_held = true;
    }
}

// The request ends here, and has no effect.
static void add_turning_away(const struct model *model, const struct world *from, size_t index,
                             enum answer answer, const char *words, struct steps *steps) {
    struct world *next = add(steps, from, words);
    next->scene.requests[index].stage = ANSWERED;
    till_end_request(model, next, index, answer);
}

static void add_steps_on_the_way(const struct model *model, const struct world *from, size_t index,
                                 struct steps *steps) {
    network_deliver(model, &add(steps, from, "a request arrives")->scene, index);
    uint8_t purpose = from->scene.requests[index].purpose;
    // A probe wants only a Date, so all its answers are alike.
    if (model->bounds.refuses_credentials && purpose != TILLONCE_PROBE) {
        add_turning_away(model, from, index, UNAUTHORIZED, "a request gets a 401", steps);
    }
    if (purpose == TILLONCE_LOOKUP && model->provider->has_lookup) {
        const struct server *server = &from->scene.servers[from->scene.requests[index].record];
        add_turning_away(model, from, index, server_absent(server),
                         "a lagging replica finds no key", steps);
    }
    if (purpose == TILLONCE_SEND) {
        add_turning_away(model, from, index, INVALID, "a send is refused, with nothing stored",
                         steps);
        till_end_request(model, add(steps, from, "a proxy refuses a send, but may pass it on"),
                         index, PROXY_REFUSAL);
        till_end_request(model, add(steps, from, "a send gets a 500, but may yet run"), index,
                         SERVER_ERROR);
    }
}

// The server's work on a request goes wrong after the charge.
static void add_mishaps(const struct model *model, const struct world *from, size_t index,
                        struct steps *steps) {
    const struct provider *provider = model->provider;
    size_t record = from->scene.requests[index].record;
    struct world *next;
    if (may_reject_after_charging(provider)) {
        next = add(steps, from, "the server charges, and answers 400");
        server_finish(provider, &next->scene.servers[record], RESULT_PAID);
        till_end_request(model, next, index, INVALID);
    }
    if (provider->keys == CLAIMS_KEYS_FIRST) {
        return;
    }
    next = add(steps, from, "the server charges, loses the key and answers 400");
    server_crash(&next->scene.servers[record]);
    till_end_request(model, next, index, INVALID);
    next = add(steps, from, "the server charges, loses the key and answers 500");
    server_crash(&next->scene.servers[record]);
    till_end_request(model, next, index, SERVER_ERROR);
    if (!provider->said_to_go_quiet) {
        next = add(steps, from, "the server charges, and loses the key unheard");
        server_crash(&next->scene.servers[record]);
        till_end_request(model, next, index, SILENCE);
    }
}

static void add_request_steps(const struct model *model, const struct world *from, size_t index,
                              struct steps *steps) {
    const struct request *request = &from->scene.requests[index];
    switch (request->stage) {
    case CONNECTING:
        till_connect(model, add(steps, from, "a request connects"), index);
        break;
    case ON_ITS_WAY:
        add_steps_on_the_way(model, from, index, steps);
        break;
    case BEING_RUN:
        add_mishaps(model, from, index, steps);
        break;
    default:
        till_end_request(model, add(steps, from, "an answer reaches the till"), index,
                         request->answer);
        break;
    }
}

static void add_token_changes(const struct world *from, struct steps *steps) {
    static const char *const words[TOKEN_END] = {
        [FIRST_TOKEN] = "the first token is put back",
        [RENEWED_TOKEN] = "the till gets a new token of its account",
        [OTHER_ACCOUNTS_TOKEN] = "the till gets another account's token",
    };
    for (enum token token = FIRST_TOKEN; token < TOKEN_END; token++) {
        if (token != from->scene.token) {
            till_change_token(add(steps, from, words[token]), token);
        }
    }
}

static void add_shop_steps(const struct model *model, const struct world *from, tlo_plan plan,
                           struct steps *steps) {
    const struct scene *scene = &from->scene;
    if (scene->backing_off) {
        add(steps, from, "the pause between requests is over")->scene.backing_off = false;
    }
    if (!scene->knows_time) {
        till_learn_time(add(steps, from, "the till learns the time"));
    }
    if (plan.action == TLO_REQUEST && from->facts.status.state == TILLONCE_QUEUED) {
        till_wait_offline(add(steps, from, "the sale waits its turn while the network is down"));
    }
    if (scene->parent == PARENT_OPEN) {
        till_hear_of_parent(add(steps, from, "the parent succeeds"), PARENT_SUCCEEDED);
        till_hear_of_parent(add(steps, from, "the parent fails"), PARENT_FAILED);
    }
    if (!scene->history.cancelled) {
        till_cancel(model, add(steps, from, "the cashier cancels"));
    }
    // Credentials that always came just before a verdict could put it off for ever.
    if (scene->recent.credentials_refused && plan.action != TLO_CONCLUDE) {
        till_renew_credentials(add(steps, from, "fresh credentials come"));
    }
    if (scene->token_changes_left != 0) {
        add_token_changes(from, steps);
    }
    if (scene->restarts_left != 0 && from->facts.status.state == TILLONCE_QUEUED) {
        till_shut_down(model, add(steps, from, "the till is shut down"));
    }
}

// An operator reads the server's books rightly. A careful one first waits until nothing more can
// happen, and a hasty one only until the library lets them.
static void add_resolve(const struct model *model, const struct world *from, struct steps *steps) {
    const struct scene *scene = &from->scene;
    if (model->bounds.hasty_operator && !scene->knows_time) {
        add(steps, from, "the till learns the time")->scene.knows_time = true;
    }
    if (!model->bounds.hasty_operator && (has_stray_send(scene) || work_of(scene) != 0)) {
        return;
    }
    if (!till_resolve(model, add(steps, from, "an operator resolves it by the server's books"),
                      charges_of(scene) != 0 ? TILLONCE_SUCCEEDED : TILLONCE_FAILED)) {
        steps->count--;
    }
}

static bool query_is_connecting(const struct scene *scene) {
    return is_connecting(scene) &&
           scene->requests[scene->request_count - 1].purpose != TILLONCE_SEND;
}

void steps_from(const struct model *model, const struct world *from, tlo_plan plan,
                struct steps *steps) {
    const struct scene *scene = &from->scene;
    steps->count = 0;
    if (scene->switched_off) {
        add_boots(model, from, steps);
    }
    bool till_is_busy = add_act(model, from, plan, steps);
    add_failures(model, from, steps);
    // What happens while a query connects might as well happen just after it has left.
    if (!till_is_busy && query_is_connecting(scene)) {
        add_request_steps(model, from, scene->request_count - 1U, steps);
        return;
    }
    for (size_t record = 0; record < RECORDS_MAX; record++) {
        add_finishes(model, from, record, steps);
    }
    if (!till_is_busy) {
        add_tick(model, from, steps);
    }
    for (size_t record = 0; record < RECORDS_MAX; record++) {
        add_server_steps(model, from, record, steps);
    }
    add_guard_steps(model, from, steps);
    if (scene->switched_off) {
        return;
    }
    for (size_t i = 0; i < scene->request_count; i++) {
        add_request_steps(model, from, i, steps);
    }
    if (scene->history.verdict == TILLONCE_REVIEW) {
        add_resolve(model, from, steps);
    } else if (!has_ended(from)) {
        add_shop_steps(model, from, plan, steps);
    }
    if (scene->restarts_left != 0) {
        till_lose_power(model, add(steps, from, "the power is cut"));
    }
}
