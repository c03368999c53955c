#include "describe.h"

static const char *const purposes[] = {
    [TILLONCE_SEND] = "send", [TILLONCE_LOOKUP] = "lookup", [TILLONCE_CLOSE] = "close",
    [TILLONCE_POLL] = "poll", [TILLONCE_PROBE] = "probe",
};
static const char *const stages[] = {
    [CONNECTING] = "connecting",
    [ON_ITS_WAY] = "on its way",
    [BEING_RUN] = "being run",
    [ANSWERED] = "answered",
};
static const char *const keys[] = {
    [KEY_ABSENT] = "absent", [KEY_CLAIMED] = "claimed", [KEY_HAS_RESULT] = "stored",
    [KEY_CLOSED] = "closed", [KEY_CLASHED] = "clashed",
};

void describe(FILE *out, const char *words, const struct world *world, tlo_plan plan) {
    const struct scene *scene = &world->scene;
    fprintf(out, "  %-52s | ", words);
    if (!has_ended(world) || scene->now != 0) {
        fprintf(out, "tick %d, ", scene->now);
    }
    fprintf(out, "%s, key %s, %u charged",
            scene->switched_off ? "off" : tillonce_state_name(world->facts.status.state),
            keys[scene->servers[record_of(scene)].key], charges_of(scene));
    if (has_stray_send(scene)) {
        fputs(", a send adrift", out);
    }
    for (size_t i = 0; i < scene->request_count; i++) {
        const struct request *request = &scene->requests[i];
        fprintf(out, ", %s %s", purposes[request->purpose], stages[request->stage]);
    }
    if (plan.action == TLO_REQUEST) {
        fprintf(out, "; plans a %s", purposes[plan.purpose]);
    } else if (plan.action == TLO_CONCLUDE) {
        fprintf(out, "; plans %s (%s)", tillonce_state_name(plan.verdict.state),
                tillonce_reason_name(plan.verdict.reason));
    }
    fputc('\n', out);
}
