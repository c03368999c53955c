// What the fragments of C in docs/firmware.md take for granted.
#include <tillonce/core.h>
#include <tillonce/https.h>

#define BUILT_AT 1

struct mbedtls_x509_crt {
    int opaque;
};

extern struct mbedtls_x509_crt root;
extern tillonce_core *core;
extern tillonce_core_config config;
extern tillonce_https *https;
extern tillonce_time now;
extern uint32_t sleep_ms;

int modem_connect(void *context);
int modem_send(void *context, const uint8_t *data, size_t size);
int modem_receive(void *context, uint8_t *data, size_t size);
void modem_close(void *context);
void modem_abort(void *context);
tillonce_time clock_now(void *context);
bool bearer_add(void *context, const tillonce_request *request,
                tillonce_header headers[TILLONCE_HTTPS_CREDENTIALS_MAX]);
bool outcomes_handle(tillonce_core *core);
void sleep_until_input(uint32_t ms);
