#include "identity.h"

#include "../../../../sdk/report/report.h"

#include <mbedtls/base64.h>
#include <mbedtls/error.h>
#include <mbedtls/psa_util.h>
#include <mbedtls/version.h>
#include <string.h>

#define SYSTEM_AUTHORITIES "/etc/ssl/certs/ca-certificates.crt"
#define PIN_PREFIX "sha256//"

// A bundle may hold some certificates that Mbed TLS skips, which it reports with a count.
static bool is_read(int result, const char *what, const char *path) {
    if (result < 0) {
        char cause[160];
        mbedtls_strerror(result, cause, sizeof cause);
        tl_error_set("cannot read the %s %s: %s", what, path, cause);
    }
    return result >= 0;
}

static int key_read(mbedtls_pk_context *key, const char *path) {
#if MBEDTLS_VERSION_MAJOR == 3
    return mbedtls_pk_parse_keyfile(key, path, NULL, mbedtls_psa_get_random,
                                    MBEDTLS_PSA_RANDOM_STATE);
#else
    return mbedtls_pk_parse_keyfile(key, path, NULL);
#endif
}

static bool pin_read(tlh_identity *identity, const char *text) {
    size_t prefix = strlen(PIN_PREFIX);
    size_t size;
    if (strncmp(text, PIN_PREFIX, prefix) != 0 ||
        mbedtls_base64_decode(identity->pin, sizeof identity->pin, &size,
                              (const uint8_t *)text + prefix, strlen(text) - prefix) != 0 ||
        size != sizeof identity->pin) {
        tl_error_set("the pinned key %s must be " PIN_PREFIX " and one digest in Base64", text);
        return false;
    }
    identity->tls.pinned_key = identity->pin;
    return true;
}

static bool certificate_read(tlh_identity *identity, const char *path, const char *key_path) {
    identity->tls.certificate = &identity->certificate;
    identity->tls.key = &identity->key;
    return is_read(mbedtls_x509_crt_parse_file(&identity->certificate, path), "client certificate",
                   path) &&
           is_read(key_read(&identity->key, key_path), "private key", key_path);
}

bool tlh_identity_load(tlh_identity *identity, const tillonce_http_options *options) {
    identity->tls = (tillonce_tls){.authorities = &identity->authorities};
    mbedtls_x509_crt_init(&identity->authorities);
    mbedtls_x509_crt_init(&identity->certificate);
    mbedtls_pk_init(&identity->key);
    if (options->key_file && !options->cert_file) {
        tl_error_set("the private key %s needs its client certificate", options->key_file);
        return false;
    }
    const char *ca = options->ca_file;
    const char *cert = options->cert_file;
    return (!ca ||
            is_read(mbedtls_x509_crt_parse_file(&identity->authorities, ca), "CA file", ca)) &&
           (!cert ||
            certificate_read(identity, cert, options->key_file ? options->key_file : cert)) &&
           (!options->pinned_key || pin_read(identity, options->pinned_key));
}

void tlh_identity_complete(tlh_identity *identity) {
    // If this fails, no server is trusted.
    if (identity->authorities.version == 0) {
        mbedtls_x509_crt_parse_file(&identity->authorities, SYSTEM_AUTHORITIES);
    }
}

void tlh_identity_free(tlh_identity *identity) {
    mbedtls_x509_crt_free(&identity->authorities);
    mbedtls_x509_crt_free(&identity->certificate);
    mbedtls_pk_free(&identity->key);
}
