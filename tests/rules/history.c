#include "history.h"

void history_note_start(struct scene *scene, tillonce_purpose purpose) {
    struct recent_history *recent = &scene->recent;
    if (purpose != TILLONCE_CLOSE) {
        recent->closes_in_a_row = 0;
        return;
    }
    recent->cancel_untold = false;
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

static void note_end_of_send(const struct model *model, struct history *history,
                             enum answer answer) {
    switch (answer) {
    case UNAUTHORIZED:
        break;
    case INVALID:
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

static void note_answer(struct scene *scene, const struct request *request, enum answer answer) {
    struct history *history = &scene->history;
    struct recent_history *recent = &scene->recent;
    recent->heard_server = !scene->knows_time;
    recent->credentials_refused = false;
    recent->closes_in_a_row = 0;
    if (request->purpose == TILLONCE_CLOSE) {
        recent->heard_close = true;
        recent->cancel_untold = false;
    }
    recent->heard_lookup = history->unwitnessed && !history->send_left;
    if (answer == NO_ROUTE && request->purpose == TILLONCE_LOOKUP) {
        recent->heard_no_lookup = true;
    }
    if (answer == OPEN || answer == REPLAY_OPEN || answer == FOUND_OPEN) {
        history->heard_result = true;
    }
    if (history->heard_result || answer == FOUND_RUNNING) {
        history->in_doubt = true;
        recent->called_absent = false;
    } else if (answer == FOUND_NOTHING && !request->overtaken) {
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
        note_end_of_send(model, &scene->history,
                         informative || answer == SERVER_ERROR ? answer : SILENCE);
    }
    if (answer == UNAUTHORIZED) {
        if (!request->credentials_renewed) {
            scene->recent.credentials_refused = true;
        }
    } else if (informative) {
        note_answer(scene, request, answer);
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
    scene->history.restarted = true;
    scene->history.in_doubt = !proved_unsent;
    // With no proof, the till must act as if a send had left at once.
    scene->history.send_left = scene->history.send_left || !proved_unsent;
    scene->recent = (struct recent_history){.booted_at = scene->now};
}
