// A native app's checkout, in a sealed store. Usage: app STORE SEAL_KEY URL CA_FILE
#include <stdio.h>
#include <tillonce/seal.h>
#include <tillonce/tillonce.h>

int main(int count, char **arguments) {
    if (count != 5) {
        return 2;
    }
    tillonce_sealer sealer;
    tillonce_config config = tillonce_defaults(arguments[1], arguments[3]);
    config.seal = &sealer.seal;
    config.token = "demo";
    config.http.ca_file = arguments[4];
    tillonce_operation sale = {.ref = "sale", .path = "/payments", .body = "{\"amount\": 1250}"};
    tillonce_client *till = NULL;
    tillonce_intent intent;
    bool error = tillonce_sealer_open_file(arguments[2], &sealer) ||
                 tillonce_open(&config, &till) || tillonce_submit(till, &sale, &intent) ||
                 tillonce_wait(till, &intent, 60000);
    puts(error ? tillonce_last_error() : tillonce_state_name(intent.state));
    tillonce_close(till);
    tillonce_sealer_close(&sealer);
    return error;
}
