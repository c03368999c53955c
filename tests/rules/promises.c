#include "properties.h"

// The longest from the start of a request to that of the next: connecting, waiting and a pause.
#define TRY_TICKS (2 * (TIMEOUT_TICKS - 1) + 1)
// A server that stays silent gets four tries, and four more after a cancel.
#define PATIENCE_TICKS (2 * 4 * TRY_TICKS)

static const char *broken_by_money(const struct scene *scene) {
    const struct server *server = &scene->server;
    if (server->charges > 1) {
        return "once: the card is charged twice";
    }
    // Only `failed` lets a reference have a new key, or a cashier take another payment.
    if (scene->history.verdict == TILLONCE_FAILED && server->charges != 0) {
        return "no second tap: `failed` invites another payment, and the card is charged";
    }
    if (scene->history.verdict == TILLONCE_SUCCEEDED && server->charges == 0) {
        return "no guess: it has `succeeded`, and the card is not charged";
    }
    return NULL;
}

static const char *broken_by_display(const struct world *world) {
    const struct history *history = &world->scene.history;
    tillonce_state shown = world->facts.status.state;
    if (has_ended(world)) {
        return shown == history->verdict ? NULL : "nothing lost: a restart changed the outcome";
    }
    if (shown == TILLONCE_QUEUED && history->send_left) {
        return "no guess: it is `queued`, and a send has left";
    }
    if (history->heard_result && shown != TILLONCE_PENDING) {
        return "nothing lost: an open result is no longer shown";
    }
    return NULL;
}

static const char *broken_by_delay(const struct model *model, const struct world *world) {
    const struct scene *scene = &world->scene;
    uint32_t give_up = give_up_time(model, scene);
    if (scene->now > tlo_max(give_up, scene->recent.booted_at) + PATIENCE_TICKS) {
        return "an end: it stays open long after the give-up time";
    }
    // A till that has just started may ask once. A sale that was never sent has no give-up time.
    bool overdue = scene->now >= give_up && scene->recent.request_ended &&
                   world->facts.status.state != TILLONCE_QUEUED;
    return overdue ? "an end: it is open after the give-up time" : NULL;
}

const char *broken_promise(const struct model *model, const struct world *world, tlo_plan plan) {
    if (world->scene.history.left_unwanted) {
        return "an end: it was sent after its deadline or a cancel, or without its parent";
    }
    const char *broken = broken_by_money(&world->scene);
    if (broken != NULL || world->scene.switched_off) {
        return broken;
    }
    broken = broken_by_display(world);
    if (broken != NULL || has_ended(world) || plan.action == TLO_CONCLUDE ||
        plan.action == TLO_DOUBT) {
        return broken;
    }
    return broken_by_delay(model, world);
}
