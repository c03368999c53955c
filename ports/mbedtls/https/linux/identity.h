// The easy API's TLS options, read from their files.
#ifndef TILLONCE_HTTPS_IDENTITY_H
#define TILLONCE_HTTPS_IDENTITY_H

#include <mbedtls/x509_crt.h>
#include <tillonce/https.h>
#include <tillonce/tillonce.h>

typedef struct tlh_identity {
    tillonce_tls tls; // all but the host
    mbedtls_x509_crt authorities;
    mbedtls_x509_crt certificate;
    mbedtls_pk_context key;
    uint8_t pin[32];
} tlh_identity;

// Sets tillonce_last_error() on failure. Needs tlh_identity_free() even then.
bool tlh_identity_load(tlh_identity *identity, const tillonce_http_options *options);

// With no CA file, reads the system's authorities, which plain HTTP never needs.
void tlh_identity_complete(tlh_identity *identity);

void tlh_identity_free(tlh_identity *identity);

#endif
