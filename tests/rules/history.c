#include "history.h"

void history_note_start(struct scene *scene, tillonce_purpose purpose, tillonce_state shown) {
    struct recent_history *recent = &scene->recent;
    if (purpose != TILLONCE_CLOSE) {
        recent->closes_in_a_row = 0;
        return;
    }
    recent->cancel_untold = false;
    if (shown == TILLONCE_PENDING && !recent->tried_to_stop_work) {
        recent->tried_to_stop_work = true;
        recent->request_ended = false;
    }
    if (!scene->history.send_left && !scene->history.cancelled) {
        scene->history.closed_unsent = true;
    }
    if (scene->history.send_left && !recent->called_absent && !recent->heard_no_lookup) {
        recent->closes_in_a_row++;
    }
}

void history_note_send(const struct model *model, struct scene *scene) {
    struct history *history = &scene->history;
    if (!history->send_left) {
        history->send_left = true;
        history->first_left_at = scene->now;
    }
    if (!is_wanted(model, scene) || scene->parent != PARENT_SUCCEEDED) {
        history->left_unwanted = true;
    }
    scene->recent.called_absent = false;
}

static bool has_send_out(const struct scene *scene) {
    for (size_t i = 0; i < scene->request_count; i++) {
        if (scene->requests[i].purpose == TILLONCE_SEND && scene->requests[i].stage != CONNECTING) {
            return true;
        }
    }
    return false;
}

static void note_end_of_send(const struct model *model, struct scene *scene, enum answer answer) {
    struct history *history = &scene->history;
    switch (answer) {
    case UNAUTHORIZED:
        // A sale whose every send was turned away is as good as unsent.
        if (!history->in_doubt && !history->heard_refusal && !has_send_out(scene)) {
            history->send_left = false;
            history->wants_confirming = true;
            scene->recent.called_absent = false;
        }
        break;
    case INVALID:
        history->heard_refusal = true;
        history->in_doubt = history->in_doubt || may_reject_after_charging(model->provider);
        break;
    case DECLINED:
    case REPLAY_DECLINED:
        history->heard_refusal = true;
        break;
    case PROXY_REFUSAL:
        history->heard_refusal = true;
        history->in_doubt = true;
        break;
    case SERVER_ERROR:
        history->heard_500 = history->heard_500 || !model->provider->profile->atomic;
        history->in_doubt = true;
        break;
    default:
        history->in_doubt = true;
        break;
    }
}

static bool says_absent(enum answer answer) {
    return answer == FOUND_NOTHING || answer == FOUND_NOTHING_GUARDED;
}

static void note_answer(const struct model *model, struct scene *scene,
                        const struct request *request, enum answer answer) {
    struct history *history = &scene->history;
    struct recent_history *recent = &scene->recent;
    recent->heard_server = !scene->knows_time;
    recent->credentials_refused = false;
    recent->closes_in_a_row = 0;
    if (request->purpose == TILLONCE_CLOSE) {
        recent->heard_close = true;
        recent->cancel_untold = false;
    }
    if (request->purpose != TILLONCE_SEND) {
        recent->heard_lookup = history->unwitnessed || model->bounds.stored_sale;
    }
    if (says_absent(answer) && !history->send_left) {
        history->heard_guard = answer == FOUND_NOTHING_GUARDED;
    }
    // Under a guard, a later send may outlive the record of this decline.
    if (answer == FOUND_DECLINED_GUARDED || (answer == REPLAY_DECLINED && history->heard_guard)) {
        history->heard_refusal = true;
        history->send_left = true;
        history->in_doubt = true;
    }
    history->heard_clash = answer == CLASH || answer == REPLAY_CLASH || answer == FOUND_CLASH;
    if (answer == NO_ROUTE && request->purpose == TILLONCE_LOOKUP) {
        recent->heard_no_lookup = true;
    }
    if (answer == OPEN || answer == REPLAY_OPEN || answer == FOUND_OPEN) {
        history->heard_result = true;
    }
    if (history->heard_result || answer == FOUND_RUNNING) {
        history->heard_of_key = true;
        history->send_left = true;
        history->in_doubt = true;
        recent->called_absent = false;
    } else if (says_absent(answer) && !request->overtaken) {
        recent->called_absent = history->send_left;
    }
}

// Whether the server itself has spoken about this sale, in words that its profile knows.
static bool is_informative(const struct model *model, enum answer answer) {
    switch (answer) {
    case SILENCE:
    case SERVER_ERROR:
    case REPLAY_RUNNING:
        return false;
    case PROXY_REFUSAL:
        return model->provider->wording == &protocol_wording;
    case REPLAY_PAID:
    case REPLAY_DECLINED:
        return model->provider->wording != &terminal_wording;
    default:
        return true;
    }
}

void history_note_end(const struct model *model, struct scene *scene, const struct request *request,
                      enum answer answer) {
    scene->recent.request_ended = true;
    bool informative = is_informative(model, answer);
    if (request->purpose == TILLONCE_SEND && request->stage != CONNECTING) {
        note_end_of_send(model, scene, informative || answer == SERVER_ERROR ? answer : SILENCE);
    }
    if (answer == UNAUTHORIZED) {
        if (!request->credentials_renewed) {
            scene->recent.credentials_refused = true;
        }
    } else if (informative) {
        note_answer(model, scene, request, answer);
    }
}

void history_note_review(const struct model *model, struct scene *scene, enum answer answer) {
    struct history *history = &scene->history;
    bool may_send = is_wanted(model, scene) && scene->knows_time && !history->heard_refusal &&
                    !history->closed_unsent && !history->account_in_doubt;
    bool guard_covers = history->heard_guard && answer == FOUND_NOTHING_GUARDED && may_send;
    uint32_t key_age = (uint32_t)scene->now + (history->unwitnessed ? TRANSIT_TICKS : 0U);
    bool may_be_forgotten = history->heard_of_key || !scene->knows_time ||
                            (key_age >= key_ttl_of(model) && !guard_covers);
    bool can_go_on = (model->provider->closing == CLOSES_KEYS && !history->account_in_doubt) ||
                     (may_send && (guard_covers || scene->now + TRANSIT_TICKS < key_ttl_of(model)));
    bool is_missing = says_absent(answer) || answer == FOUND_CLOSED || answer == REPLAY_CLOSED;
    bool may_have_run = history->in_doubt || history->unwitnessed || has_send_out(scene);
    bool has_cause = is_missing && may_have_run && (may_be_forgotten || !can_go_on);
    history->reviewed_needlessly = !history->heard_clash && !has_cause;
}

// Only the account that the server states can tie a renewed token to the one before it.
void history_note_token(struct scene *scene, enum token token) {
    struct history *history = &scene->history;
    if (token != RENEWED_TOKEN || scene->token != FIRST_TOKEN || !history->heard_account) {
        history->account_in_doubt = true;
    }
}

void history_note_doubt(struct scene *scene) {
    if (scene->history.unwitnessed) {
        scene->history.in_doubt = true;
        scene->history.send_left = true;
        scene->recent.called_absent = false;
    }
}

void history_note_cancel(struct scene *scene) {
    if (!scene->history.send_left) {
        history_note_doubt(scene);
    }
    scene->history.cancelled = true;
    scene->recent.cancel_untold = !scene->recent.heard_close;
    scene->recent.closes_in_a_row = 0;
}

void history_note_boot(struct scene *scene, bool proved_unsent) {
    scene->history.wants_confirming = true;
    scene->history.heard_guard = scene->history.heard_guard && scene->history.send_left;
    scene->history.in_doubt = !proved_unsent;
    // With no proof, the till must act as if a send had left at once.
    scene->history.send_left = scene->history.send_left || !proved_unsent;
    scene->recent = (struct recent_history){.booted_at = scene->now};
}
