#include "network.h"

#include "server.h"

_Static_assert(TIMEOUT_TICKS <= TRANSIT_TICKS + 1, "an open request is never too old to arrive");
_Static_assert(QUIET_TICKS == 1, "a server that is said to go quiet is done before the next tick");

// Where strays can be duplicated, one stands for any number.
static void add_stray(struct strays *strays, uint8_t age, bool duplicated) {
    strays->age = strays->count == 0 ? age : (uint8_t)tlo_min(strays->age, age);
    strays->count = duplicated ? 1 : (uint8_t)(strays->count + 1);
}

static bool duplicates_sends(const struct model *model) {
    return model->provider->keys == CLAIMS_KEYS_FIRST;
}

void network_deliver(const struct model *model, struct scene *scene, size_t index) {
    struct request *request = &scene->requests[index];
    struct server *server = &scene->servers[request->record];
    enum answer answer = server_receive(model->provider, server, request->purpose);
    request->answer = (uint8_t)answer;
    request->stage = answer == SILENCE ? BEING_RUN : ANSWERED;
    if (request->purpose == TILLONCE_SEND && duplicates_sends(model) && answer != REPLAY_CLOSED) {
        add_stray(&server->stray_sends, request->age, true);
    }
}

void network_abandon(const struct model *model, struct scene *scene, size_t index) {
    const struct request *abandoned = &scene->requests[index];
    struct server *server = &scene->servers[abandoned->record];
    if (abandoned->stage == ON_ITS_WAY && abandoned->purpose == TILLONCE_SEND) {
        add_stray(&server->stray_sends, abandoned->age, duplicates_sends(model));
    }
    if (abandoned->stage == ON_ITS_WAY && abandoned->purpose == TILLONCE_CLOSE &&
        model->provider->closing == CLOSES_KEYS) {
        add_stray(&server->stray_closes, abandoned->age, true);
    }
    scene->request_count--;
    for (size_t i = index; i < scene->request_count; i++) {
        scene->requests[i] = scene->requests[i + 1];
    }
    scene->requests[scene->request_count] = (struct request){0};
}

void network_deliver_stray_send(const struct model *model, struct server *server) {
    server_receive(model->provider, server, TILLONCE_SEND);
    if (!duplicates_sends(model) && --server->stray_sends.count == 0) {
        server->stray_sends.age = 0;
    }
}

struct request *network_request_being_run(struct scene *scene, size_t record) {
    for (size_t i = 0; i < scene->request_count; i++) {
        if (scene->requests[i].stage == BEING_RUN && scene->requests[i].record == record) {
            return &scene->requests[i];
        }
    }
    return NULL;
}

bool network_lets_time_pass(const struct model *model, const struct scene *scene) {
    uint8_t awaited = 0;
    for (size_t i = 0; i < scene->request_count; i++) {
        if (scene->requests[i].age + 1 == TIMEOUT_TICKS) {
            return false;
        }
        if (scene->requests[i].stage == BEING_RUN) {
            awaited++;
        }
    }
    return !model->provider->said_to_go_quiet ||
           scene->servers[0].running + scene->servers[1].running == awaited;
}

static void age_strays(struct strays *strays, uint8_t greatest_age) {
    if (strays->count == 0 || strays->age >= greatest_age) {
        *strays = (struct strays){0};
    } else {
        strays->age++;
    }
}

void network_tick(const struct model *model, struct scene *scene) {
    for (size_t i = 0; i < scene->request_count; i++) {
        scene->requests[i].age++;
    }
    for (size_t i = 0; i < RECORDS_MAX; i++) {
        struct server *server = &scene->servers[i];
        age_strays(&server->stray_sends, model->provider->said_to_go_quiet ? 0 : TRANSIT_TICKS);
        age_strays(&server->stray_closes, TRANSIT_TICKS);
        server_tick(model, server);
    }
}
