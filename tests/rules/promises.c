#include "properties.h"

// The longest from the start of a request to that of the next: connecting, waiting and a pause.
#define TRY_TICKS (2 * (TIMEOUT_TICKS - 1) + 1)
// A server that stays silent gets four tries, and four more after a cancel.
#define PATIENCE_TICKS (2 * 4 * TRY_TICKS)

static const char *broken_by_money(const struct scene *scene) {
    unsigned charges = charges_of(scene);
    if (charges > 1) {
        return "once: the card is charged twice";
    }
    // Only `failed` lets a reference have a new key, or a cashier take another payment.
    if (scene->history.verdict == TILLONCE_FAILED && charges > scene->history.work_begun) {
        return "no second tap: `failed` invites another payment, and the card is charged";
    }
    if (scene->history.heard_clash && scene->history.verdict != TILLONCE_REVIEW) {
        return "no second tap: its reference is taken, and it is not in review";
    }
    if (scene->history.verdict == TILLONCE_SUCCEEDED && charges == 0) {
        return "no guess: it has `succeeded`, and the card is not charged";
    }
    return NULL;
}

static const char *broken_by_display(const struct world *world) {
    const struct scene *scene = &world->scene;
    const struct history *history = &scene->history;
    tillonce_state shown = world->facts.status.state;
    if (has_ended(world)) {
        return shown == history->verdict ? NULL : "nothing lost: a restart changed the outcome";
    }
    if (shown == TILLONCE_QUEUED && history->send_left) {
        return "no guess: it is `queued`, and a send has left";
    }
    bool may_have_run = charges_of(scene) != 0 || work_of(scene) != 0 || has_stray_send(scene);
    if (shown == TILLONCE_QUEUED && may_have_run && !history->rolled_back_unseen) {
        return "no guess: it is `queued`, and a send may have run";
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
    bool owes_close = world->facts.status.state == TILLONCE_PENDING &&
                      model->provider->profile->close.path != NULL &&
                      !scene->recent.tried_to_stop_work;
    // A till that has just started may ask once. A sale that was never sent has no give-up time.
    bool overdue = scene->now >= give_up && scene->recent.request_ended &&
                   world->facts.status.state != TILLONCE_QUEUED;
    return overdue && !owes_close ? "an end: it is open after the give-up time" : NULL;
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
