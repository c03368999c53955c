// A sealed message is its ciphertext, the 16-byte tag and the 12-byte nonce.
#include "../../sdk/core/basics.h"

#include <tillonce/seal.h>

#include <mbedtls/platform_util.h>
#include <psa/crypto.h>
#include <string.h>

#define TAG_BYTES 16
#define NONCE_BYTES 12
#define RANDOM_BYTES 16
#define DIGEST_BYTES 32

_Static_assert(TAG_BYTES + NONCE_BYTES == TILLONCE_SEAL_OVERHEAD, "the trailer's size");

#ifdef TILLONCE_SEAL_PTHREADS
#include <pthread.h>

static pthread_mutex_t psa_mutex = PTHREAD_MUTEX_INITIALIZER;

static void mutex_take(void) {
    pthread_mutex_lock(&psa_mutex);
}

static void mutex_give(void) {
    pthread_mutex_unlock(&psa_mutex);
}

// A child must not inherit the mutex from a thread that it does not have.
static void forks_guard(void) {
    pthread_atfork(mutex_take, mutex_give, mutex_give);
}

static void default_lock(bool take) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, forks_guard);
    (take ? mutex_take : mutex_give)();
}
#else
static void default_lock(bool take) {
    (void)take;
}
#endif

static void psa_lock(const tillonce_sealer *sealer, bool take) {
    if (sealer->options.lock != NULL) {
        sealer->options.lock(sealer->options.context, take);
    } else {
        default_lock(take);
    }
}

static psa_status_t message_digest(const uint8_t random[RANDOM_BYTES], const void *label,
                                   size_t label_size, const uint8_t *data, size_t size,
                                   uint8_t digest[DIGEST_BYTES]) {
    uint64_t boundary = label_size;
    const void *parts[] = {random, &boundary, label, data};
    size_t sizes[] = {RANDOM_BYTES, sizeof boundary, label_size, size};
    psa_hash_operation_t hash = psa_hash_operation_init();
    psa_status_t status = psa_hash_setup(&hash, PSA_ALG_SHA_256);
    for (size_t i = 0; i < 4 && status == PSA_SUCCESS; i++) {
        status = psa_hash_update(&hash, parts[i], sizes[i]);
    }
    size_t written;
    if (status == PSA_SUCCESS) {
        status = psa_hash_finish(&hash, digest, DIGEST_BYTES, &written);
    }
    psa_hash_abort(&hash);
    return status;
}

// A counter would repeat in a restored copy, and plain random bytes would where a generator starts
// from one state at each boot. So the nonce also depends on the message: at worst the same message
// is sealed to the same bytes. The digest itself would let a thief test guesses at a card number,
// so it only selects a stretch of key stream, which asks no more of the key than sealing does.
static psa_status_t nonce_make(const tillonce_sealer *sealer, const uint8_t random[RANDOM_BYTES],
                               const void *label, size_t label_size, uint8_t *data, size_t size) {
    uint8_t digest[DIGEST_BYTES];
    uint8_t stream[NONCE_BYTES + TAG_BYTES] = {0};
    size_t written;
    psa_status_t status = message_digest(random, label, label_size, data, size, digest);
    if (status == PSA_SUCCESS) {
        status = psa_aead_encrypt(sealer->key, PSA_ALG_GCM, digest, NONCE_BYTES, NULL, 0, stream,
                                  NONCE_BYTES, stream, sizeof stream, &written);
    }
    memcpy(data + size + TAG_BYTES, stream, NONCE_BYTES);
    mbedtls_platform_zeroize(digest, sizeof digest);
    mbedtls_platform_zeroize(stream, sizeof stream);
    return status;
}

static psa_status_t encrypt(const tillonce_sealer *sealer, const void *label, size_t label_size,
                            uint8_t *data, size_t size) {
    const tillonce_entropy *entropy = sealer->options.entropy;
    uint8_t random[RANDOM_BYTES];
    if (!entropy->fill(entropy->context, random)) {
        return PSA_ERROR_INSUFFICIENT_ENTROPY;
    }
    size_t written;
    psa_lock(sealer, true);
    psa_status_t status = nonce_make(sealer, random, label, label_size, data, size);
    if (status == PSA_SUCCESS) {
        status = psa_aead_encrypt(sealer->key, PSA_ALG_GCM, data + size + TAG_BYTES, NONCE_BYTES,
                                  label, label_size, data, size, data, size + TAG_BYTES, &written);
    }
    psa_lock(sealer, false);
    return status;
}

static psa_status_t decrypt(const tillonce_sealer *sealer, const void *label, size_t label_size,
                            uint8_t *data, size_t size) {
    size_t written;
    psa_lock(sealer, true);
    psa_status_t status =
        psa_aead_decrypt(sealer->key, PSA_ALG_GCM, data + size + TAG_BYTES, NONCE_BYTES, label,
                         label_size, data, size + TAG_BYTES, data, size, &written);
    psa_lock(sealer, false);
    return status;
}

static bool port_seal(void *context, const void *label, size_t label_size, uint8_t *data,
                      size_t size) {
    return encrypt(context, label, label_size, data, size) == PSA_SUCCESS;
}

static bool port_open(void *context, const void *label, size_t label_size, uint8_t *data,
                      size_t size) {
    return decrypt(context, label, label_size, data, size) == PSA_SUCCESS;
}

static psa_status_t key_import(tillonce_sealer *sealer, const uint8_t *key) {
    psa_key_attributes_t attributes = psa_key_attributes_init();
    psa_set_key_type(&attributes, PSA_KEY_TYPE_AES);
    psa_set_key_algorithm(&attributes, PSA_ALG_GCM);
    psa_set_key_usage_flags(&attributes, PSA_KEY_USAGE_ENCRYPT | PSA_KEY_USAGE_DECRYPT);
    return psa_import_key(&attributes, key, TILLONCE_SEAL_KEY_BYTES, &sealer->key);
}

static psa_status_t key_take(tillonce_sealer *sealer) {
    const tillonce_seal_options *options = &sealer->options;
    uint8_t key[TILLONCE_SEAL_KEY_BYTES] = {0};
    psa_status_t status = PSA_ERROR_DOES_NOT_EXIST;
    if (options->get_key == NULL || options->get_key(options->context, key)) {
        psa_lock(sealer, true);
        status = psa_crypto_init();
        if (status == PSA_SUCCESS && options->get_key != NULL) {
            status = key_import(sealer, key);
        }
        psa_lock(sealer, false);
    }
    mbedtls_platform_zeroize(key, sizeof key);
    return status;
}

// A key that cannot decrypt would otherwise show only later, and look like the wrong key.
static psa_status_t key_try(const tillonce_sealer *sealer) {
    uint8_t message[1 + TILLONCE_SEAL_OVERHEAD] = {0};
    psa_status_t status = encrypt(sealer, "trial", 5, message, 1);
    return status == PSA_SUCCESS ? decrypt(sealer, "trial", 5, message, 1) : status;
}

tillonce_error tillonce_sealer_open(const tillonce_seal_options *options, tillonce_sealer *sealer) {
    *sealer = (tillonce_sealer){
        .seal = {.context = sealer, .seal = port_seal, .open = port_open},
        .key = options->get_key == NULL ? options->psa_key_id : 0,
        .options = *options,
    };
    if (options->entropy == NULL || (options->get_key == NULL) == (options->psa_key_id == 0) ||
        !TLO_RESERVED_IS_ZERO(options)) {
        return TILLONCE_ERR_CONFIG;
    }
    psa_status_t status = key_take(sealer);
    sealer->psa_status = status == PSA_SUCCESS ? key_try(sealer) : status;
    if (sealer->psa_status == PSA_SUCCESS) {
        return TILLONCE_OK;
    }
    tillonce_sealer_close(sealer);
    return sealer->psa_status == PSA_ERROR_INSUFFICIENT_ENTROPY ? TILLONCE_ERR_ENTROPY
                                                                : TILLONCE_ERR_SEAL;
}

void tillonce_sealer_close(tillonce_sealer *sealer) {
    if (sealer->key != 0 && sealer->options.get_key != NULL) {
        psa_lock(sealer, true);
        psa_destroy_key(sealer->key);
        psa_lock(sealer, false);
    }
    sealer->key = 0;
}
