// The peer for SubmitCost.java. Usage: android-submit-cost STORE URL COUNT. Prints each in ns.
#include <stdio.h>
#include <stdlib.h>
#include <tillonce/tillonce.h>
#include <time.h>

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int count, char **arguments) {
    if (count != 4) {
        return 2;
    }
    tillonce_config config = tillonce_defaults(arguments[1], arguments[2]);
    config.start_paused = true; // so nothing is sent
    tillonce_client *till;
    tillonce_error error = tillonce_open(&config, &till);
    for (long i = strtol(arguments[3], NULL, 10); i > 0 && error == TILLONCE_OK; i--) {
        char ref[32];
        snprintf(ref, sizeof ref, "sale-%ld", i);
        tillonce_operation sale = {.ref = ref, .path = "/payments", .body = "{\"amount\": 1250}"};
        tillonce_intent intent;
        double start = now_ns();
        error = tillonce_submit(till, &sale, &intent);
        double time = now_ns() - start;
        printf("%.0f\n", time);
    }
    if (error != TILLONCE_OK) {
        fprintf(stderr, "%s\n", tillonce_last_error());
    }
    tillonce_close(till);
    return error != TILLONCE_OK;
}
