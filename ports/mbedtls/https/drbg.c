// The PSA generator is the one DRBG that Mbed TLS 2.28, 3 and 4 all offer.
#include <tillonce/https.h>

#include <mbedtls/platform.h>
#include <mbedtls/platform_util.h>
#include <psa/crypto.h>
#include <string.h>

#define SAMPLE_BYTES 16

// Mbed TLS gives its entropy hook no context.
static struct {
    tillonce_noise *noise;
    void *context;
    bool seeded;
} generator;

#if !defined(TILLONCE_NO_NOISE_HOOK) &&                                                            \
    (defined(MBEDTLS_ENTROPY_HARDWARE_ALT) || defined(MBEDTLS_PSA_DRIVER_GET_ENTROPY))
#define TAKES_NOISE true

// A source that is stuck, or was never switched on, repeats itself whatever it reports.
static bool noise_draw(uint8_t *bytes, size_t size) {
    uint8_t sample[2][SAMPLE_BYTES];
    bool sound = generator.noise != NULL &&
                 generator.noise(generator.context, sample[0], SAMPLE_BYTES) &&
                 generator.noise(generator.context, bytes, size) &&
                 generator.noise(generator.context, sample[1], SAMPLE_BYTES) &&
                 memcmp(sample[0], sample[1], SAMPLE_BYTES) != 0;
    mbedtls_platform_zeroize(sample, sizeof sample);
    return sound;
}

#if defined(MBEDTLS_PSA_DRIVER_GET_ENTROPY)
int mbedtls_platform_get_entropy(psa_driver_get_entropy_flags_t flags, size_t *estimate_bits,
                                 unsigned char *output, size_t output_size) {
    if (flags != 0) {
        return PSA_ERROR_NOT_SUPPORTED;
    }
    *estimate_bits = 8 * output_size;
    return noise_draw(output, output_size) ? 0 : PSA_ERROR_INSUFFICIENT_ENTROPY;
}
#else
#include <mbedtls/entropy.h>

// Mbed TLS 3 declares this in a private header.
int mbedtls_hardware_poll(void *data, unsigned char *output, size_t size, size_t *given);

int mbedtls_hardware_poll(void *data, unsigned char *output, size_t size, size_t *given) {
    (void)data;
    *given = size;
    return noise_draw(output, size) ? 0 : MBEDTLS_ERR_ENTROPY_SOURCE_FAILED;
}
#endif
#else
#define TAKES_NOISE false
#endif

tillonce_error tillonce_drbg_seed(tillonce_noise *noise, void *context) {
    if ((noise != NULL) != TAKES_NOISE) {
        return TILLONCE_ERR_CONFIG;
    }
    generator.noise = noise;
    generator.context = context;
    generator.seeded = psa_crypto_init() == PSA_SUCCESS;
    return generator.seeded ? TILLONCE_OK : TILLONCE_ERR_ENTROPY;
}

static bool drbg_fill(void *context, uint8_t bytes[16]) {
    (void)context;
    return generator.seeded && psa_generate_random(bytes, 16) == PSA_SUCCESS;
}

const tillonce_entropy tillonce_drbg = {.fill = drbg_fill};
