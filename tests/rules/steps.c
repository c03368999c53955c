#include "steps.h"

#include <stdlib.h>

#include "network.h"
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
    struct world sale = till_submit(model, PARENT_SUCCEEDED, false);
    add(steps, &sale, "a sale is submitted");
    sale = till_submit(model, PARENT_SUCCEEDED, true);
    add(steps, &sale, "a sale is stored to be forwarded");
    sale = till_submit(model, PARENT_OPEN, false);
    add(steps, &sale, "a sale is submitted that awaits its parent");
}

// The one gap is a rollback that nothing shows, with a server that does not know the key. So the
// disk goes back only while the server will know it for as long as a send may arrive.
static bool may_roll_back(const struct model *model, const struct world *world) {
    const struct scene *scene = &world->scene;
    return scene->server.charges != 0 && scene->server.key == KEY_HAS_RESULT && !has_ended(world) &&
           scene->server.running == 0 &&
           model->timing.send_within + TRANSIT_TICKS <= key_ttl_of(model);
}

static void add_boots(const struct model *model, const struct world *from, struct steps *steps) {
    till_boot(model, add(steps, from, "the till starts, and knows the time"), true,
              TLO_PROOF_HOLDS);
    till_boot(model, add(steps, from, "the till starts with no clock"), false, TLO_PROOF_HOLDS);
    till_boot(model, add(steps, from, "the till starts with a torn tail"), true, TLO_PROOF_VOID);
    till_boot(model, add(steps, from, "the till starts with a torn tail and no clock"), false,
              TLO_PROOF_VOID);
    if (from->journal.parked) {
        till_boot(model, add(steps, from, "the till starts with no witness"), true,
                  TLO_PROOF_UNWITNESSED);
    }
    if (may_roll_back(model, from)) {
        struct world *next = add(steps, from, "the till starts on a disk that was rolled back");
        till_roll_back(next);
        till_boot(model, next, true, TLO_PROOF_UNWITNESSED);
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

static void add_finish(const struct model *model, const struct world *from, enum result result,
                       const char *words, struct steps *steps) {
    struct scene *scene = &add(steps, from, words)->scene;
    enum answer answer = server_finish(model->provider, &scene->server, result);
    struct request *request = network_request_being_run(scene);
    if (request != NULL) {
        request->stage = ANSWERED;
        request->answer = (uint8_t)answer;
    }
}

static void add_finishes(const struct model *model, const struct world *from, struct steps *steps) {
    if (from->scene.server.running == 0) {
        return;
    }
    add_finish(model, from, RESULT_PAID, "the server charges the card", steps);
    add_finish(model, from, RESULT_DECLINED, "the server declines the card", steps);
    if (model->provider->has_open_results && model->bounds.open_results) {
        add_finish(model, from, RESULT_OPEN, "the server makes an open result", steps);
    }
}

static void add_tick(const struct model *model, const struct world *from, struct steps *steps) {
    // Nothing tells a longer time switched off from this one.
    bool off_for_long = from->scene.switched_off && from->scene.now >= model->timing.give_up;
    if (off_for_long || !network_lets_time_pass(model, &from->scene)) {
        return;
    }
    struct world *next = add(steps, from, "a tick passes");
    next->scene.now++;
    network_tick(model, &next->scene);
    server_tick(model, &next->scene.server);
    till_tick(next);
}

static void add_server_steps(const struct model *model, const struct world *from,
                             struct steps *steps) {
    const struct scene *scene = &from->scene;
    if (scene->stray_sends.count != 0) {
        network_deliver_stray_send(model,
                                   &add(steps, from, "a late or repeated send arrives")->scene);
    }
    if (scene->stray_closes.count != 0) {
        network_deliver_stray_close(model, &add(steps, from, "a late close arrives")->scene);
    }
    if (scene->server.result == RESULT_OPEN) {
        server_settle(&add(steps, from, "the open result is paid")->scene.server, RESULT_PAID);
        server_settle(&add(steps, from, "the open result is declined")->scene.server,
                      RESULT_DECLINED);
    }
    if (server_may_forget(model, &scene->server)) {
        server_forget(&add(steps, from, "the server forgets the key")->scene.server);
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
        add_turning_away(model, from, index, FOUND_NOTHING, "a lagging replica finds no key",
                         steps);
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
        if (model->provider->keys != CLAIMS_KEYS_FIRST) {
            struct world *next =
                add(steps, from, "the server charges, loses the key and answers 500");
            server_crash(&next->scene.server);
            till_end_request(model, next, index, SERVER_ERROR);
        }
        break;
    default:
        till_end_request(model, add(steps, from, "an answer reaches the till"), index,
                         request->answer);
        break;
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
    if (scene->restarts_left != 0 && from->facts.status.state == TILLONCE_QUEUED) {
        till_shut_down(model, add(steps, from, "the till is shut down"));
    }
}

// The manager waits until nothing more can happen, and reads the server's books rightly.
static void add_resolve(const struct world *from, struct steps *steps) {
    const struct scene *scene = &from->scene;
    if (scene->history.verdict == TILLONCE_REVIEW && scene->stray_sends.count == 0 &&
        scene->server.running == 0 && scene->server.result != RESULT_OPEN) {
        till_resolve(add(steps, from, "a manager resolves it"),
                     scene->server.charges != 0 ? TILLONCE_SUCCEEDED : TILLONCE_FAILED);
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
    add_finishes(model, from, steps);
    if (!till_is_busy) {
        add_tick(model, from, steps);
    }
    add_server_steps(model, from, steps);
    if (scene->switched_off) {
        return;
    }
    for (size_t i = 0; i < scene->request_count; i++) {
        add_request_steps(model, from, i, steps);
    }
    if (has_ended(from)) {
        add_resolve(from, steps);
    } else {
        add_shop_steps(model, from, plan, steps);
    }
    if (scene->restarts_left != 0) {
        till_lose_power(model, add(steps, from, "the power is cut"));
    }
}
