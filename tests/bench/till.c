// A till that stays open, with the defaults. Usage: bench-till STORE URL CA_FILE
// Each line of input is "warm", or an order number, which gets a line with its verdict.
#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void sell(tillonce_client *client, uint32_t order) {
    bench_ref ref;
    char body[BODY_BYTES + 1];
    bench_body(body, BODY_BYTES);
    tillonce_operation sale = bench_sale(ref, order, body);
    tillonce_intent intent;
    MUST(tillonce_submit(client, &sale, &intent));
    MUST(tillonce_wait(client, &intent, 300000));
    printf("%u %s\n", order, tillonce_state_name(intent.state));
    fflush(stdout);
    MUST(tillonce_acknowledge(client, &intent, TILLONCE_LAZY));
}

int main(int argc, char **argv) {
    REQUIRE(argc == 4);
    tillonce_config config = tillonce_defaults(argv[1], argv[2]);
    config.token = "bench";
    config.http.ca_file = argv[3];
    tillonce_client *client;
    MUST(tillonce_open(&config, &client));
    char line[32];
    while (fgets(line, sizeof line, stdin) != NULL) {
        if (strcmp(line, "warm\n") == 0) {
            tillonce_warm_up(client);
        } else {
            sell(client, (uint32_t)strtoul(line, NULL, 10));
        }
    }
    tillonce_close(client);
    return 0;
}
