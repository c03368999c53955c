// The command line and the environment.
#ifndef SERVER_OPTIONS_H
#define SERVER_OPTIONS_H

#include "provider_processor.h"

#include <jansson.h>
#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

struct options {
    const char *host;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_in6 v6;
    } address;
    const char *store;
    json_t *accounts; // owned
    const char *cert;
    const char *key;
    const char *client_ca;
    struct provider_options provider; // without a URL, payments are simulated
    int64_t retention_seconds;
    int64_t lease_ms;
    bool allow_keyless;
    bool allow_plain_http;
};

enum options_result {
    OPTIONS_RUN,
    OPTIONS_ANSWERED,
    OPTIONS_BAD
};

// Prints the help, the version or what is wrong. The caller releases options->accounts.
enum options_result options_parse(struct options *options, int argc, char **argv);

#endif
