#include "network.h"

#include "server.h"

_Static_assert(TIMEOUT_TICKS <= TRANSIT_TICKS + 1, "an open request is never too old to arrive");
_Static_assert(QUIET_TICKS == 1, "a server that stores keys late is done before the next tick");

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
    enum answer answer = server_receive(model->provider, &scene->server, request->purpose);
    request->answer = (uint8_t)answer;
    request->stage = answer == SILENCE ? BEING_RUN : ANSWERED;
    if (request->purpose == TILLONCE_SEND && duplicates_sends(model) && answer != REPLAY_CLOSED) {
        add_stray(&scene->stray_sends, request->age, true);
    }
}

void network_abandon(const struct model *model, struct scene *scene, size_t index) {
    const struct request *abandoned = &scene->requests[index];
    if (abandoned->stage == ON_ITS_WAY && abandoned->purpose == TILLONCE_SEND) {
        add_stray(&scene->stray_sends, abandoned->age, duplicates_sends(model));
    }
    if (abandoned->stage == ON_ITS_WAY && abandoned->purpose == TILLONCE_CLOSE &&
        model->provider->closing == CLOSES_KEYS) {
        add_stray(&scene->stray_closes, abandoned->age, true);
    }
    scene->request_count--;
    for (size_t i = index; i < scene->request_count; i++) {
        scene->requests[i] = scene->requests[i + 1];
    }
    scene->requests[scene->request_count] = (struct request){0};
}

void network_deliver_stray_send(const struct model *model, struct scene *scene) {
    server_receive(model->provider, &scene->server, TILLONCE_SEND);
    if (!duplicates_sends(model) && --scene->stray_sends.count == 0) {
        scene->stray_sends.age = 0;
    }
}

void network_deliver_stray_close(const struct model *model, struct scene *scene) {
    server_receive(model->provider, &scene->server, TILLONCE_CLOSE);
}

struct request *network_request_being_run(struct scene *scene) {
    for (size_t i = 0; i < scene->request_count; i++) {
        if (scene->requests[i].stage == BEING_RUN) {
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
    return model->provider->keys != STORES_KEYS_LATE || scene->server.running == awaited;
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
    bool stores_late = model->provider->keys == STORES_KEYS_LATE;
    age_strays(&scene->stray_sends, stores_late ? 0 : TRANSIT_TICKS);
    age_strays(&scene->stray_closes, TRANSIT_TICKS);
}
