// One lane's real till in the fleet test. Usage: library_till STORE URL
//
// For each line of input, a reference and a body, it records a payment and prints its key. After
// the next line it sends the payment, and prints the payment's id or else its state.
#include <stdio.h>
#include <string.h>
#include <tillonce/tillonce.h>

static bool sale_run(tillonce_client *till, const char *ref, const char *body) {
    tillonce_operation sale = {.ref = ref, .path = "/payments", .body = body};
    tillonce_intent intent;
    tillonce_pause(till);
    if (tillonce_submit(till, &sale, &intent) != TILLONCE_OK) {
        return false;
    }
    puts(intent.key);
    if (getchar() != '\n') {
        return false;
    }
    tillonce_start(till);
    if (tillonce_wait(till, &intent, 120000) != TILLONCE_OK) {
        return false;
    }
    puts(intent.state == TILLONCE_SUCCEEDED ? intent.provider_id
                                            : tillonce_state_name(intent.state));
    return tillonce_acknowledge(till, &intent, TILLONCE_LAZY) == TILLONCE_OK;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    tillonce_config config = tillonce_defaults(argv[1], argv[2]);
    config.token = "demo";
    tillonce_client *till;
    bool sound = tillonce_open(&config, &till) == TILLONCE_OK;
    char line[256];
    while (sound && fgets(line, sizeof line, stdin)) {
        const char *ref = strtok(line, " ");
        sound = sale_run(till, ref, strtok(NULL, "\n"));
    }
    if (!sound) {
        fprintf(stderr, "%s\n", tillonce_last_error());
    }
    tillonce_close(till);
    return !sound;
}
