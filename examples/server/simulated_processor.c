#include "processor.h"

enum {
    WORK_MS_MAX = 60 * 1000,
    PENDING_MS_MAX = 24 * 60 * 60 * 1000
};

static const char *simulated_check(const struct job *job) {
    json_t *simulate = json_object_get(job->request, "simulate");
    int decline = 0;
    json_int_t work_ms = 0;
    json_int_t pending_ms = 0;
    if (simulate &&
        (json_unpack(simulate, "{s?b,s?I,s?I!}", "decline", &decline, "work_ms", &work_ms,
                     "pending_ms", &pending_ms) != 0 ||
         work_ms < 0 || work_ms > WORK_MS_MAX || pending_ms < 0 || pending_ms > PENDING_MS_MAX)) {
        return "simulate may hold decline (true or false), work_ms (0 to 60000) and pending_ms "
               "(0 to 86400000).";
    }
    return NULL;
}

static struct decision simulated_decide(const struct processor *processor, const struct job *job) {
    (void)processor;
    const json_t *simulate = json_object_get(job->request, "simulate");
    if (!job->was_open) {
        sleep_ms(field_number(simulate, "work_ms"));
        int64_t pending_ms = field_number(simulate, "pending_ms");
        if (pending_ms > 0) {
            return (struct decision){.verdict = DECISION_OPEN, .ask_again_ms = pending_ms};
        }
    }
    bool decline = json_is_true(json_object_get(simulate, "decline"));
    return (struct decision){.verdict = decline ? DECISION_DECLINED : DECISION_APPROVED,
                             .reason = "declined by the processor"};
}

const struct processor simulated_processor = {.check = simulated_check, .decide = simulated_decide};
