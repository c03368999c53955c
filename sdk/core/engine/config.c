// The default settings, and the checks of a configuration.
#include "config.h"

#include "profile_check.h"

#define UNIT_MAX (64U * 1024)
#define BLOCK_MIN 2048U
#define BLOCK_MAX (8U * 1024 * 1024)
#define STORAGE_MAX (1024U * 1024 * 1024)
// With fewer intents and smaller buffers than these, the memory's size fits in 32 bits.
#define INTENTS_BITS 24U
#define BUFFER_BITS 29U

tillonce_settings tillonce_default_settings(void) {
    static const tillonce_settings defaults = {
        .send_within_ms = TLO_USUAL_SEND_WITHIN,
        .give_up_ms = 24 * 60 * 60 * 1000,
        .key_ttl_ms = TILLONCE_UNSTATED,
        .transit_ms = 2 * 60 * 1000,
        .quiet_ms = 10 * 1000,
        .connect_timeout_ms = 10 * 1000,
        .request_timeout_ms = 30 * 1000,
    };
    return defaults;
}

static bool is_duration(uint32_t ms) {
    return ms - 1 < TILLONCE_DURATION_MAX_MS;
}

tillonce_error tlo_config_check(const tillonce_core_config *config, size_t memory_size) {
    const tillonce_storage *storage = config->storage;
    const tillonce_limits *limits = &config->limits;
    const tillonce_settings *settings = &config->settings;
    const tillonce_profile *profile = config->endpoint.profile;
    // Settings that were left zeroed would let a replay overtake a request.
    if (!is_duration(settings->give_up_ms) || !is_duration(settings->connect_timeout_ms) ||
        !is_duration(settings->request_timeout_ms) ||
        settings->transit_ms > TILLONCE_DURATION_MAX_MS ||
        settings->quiet_ms > TILLONCE_DURATION_MAX_MS) {
        return TILLONCE_ERR_BAD_DURATION;
    }
    if (storage == NULL) {
        return TILLONCE_ERR_CONFIG;
    }
    uint32_t unit = storage->unit;
    uint32_t block = storage->block_size;
    uint32_t misaligned = (unit - 1) | 7U; // the bits that a multiple of the unit and of 8 lacks
    if (unit - 1 >= UNIT_MAX || (unit & (unit - 1)) != 0 || block < BLOCK_MIN ||
        storage->block_count < 2 || block > BLOCK_MAX || block < 8 * unit ||
        (block & misaligned) != 0 || storage->block_count > STORAGE_MAX / block) {
        return TILLONCE_ERR_GEOMETRY;
    }
    uint32_t buffers = limits->record_bytes | limits->write_bytes | limits->filter_bytes;
    if (limits->write_bytes == 0 || (limits->write_bytes & misaligned) != 0 ||
        limits->intents == 0 || limits->exchanges - 1 >= UINT8_MAX ||
        limits->record_bytes < 2 * TLO_RECORD_SPARE ||
        (limits->intents | buffers >> (BUFFER_BITS - INTENTS_BITS)) >> INTENTS_BITS != 0) {
        return TILLONCE_ERR_CONFIG;
    }
    if (config->endpoint.url != NULL ? profile == NULL || config->entropy == NULL
                                     : config->transport != NULL) {
        return TILLONCE_ERR_CONFIG;
    }
    if (profile != NULL && !tlo_profile_is_sound(profile)) {
        return TILLONCE_ERR_BAD_PROFILE;
    }
    if (memory_size < TILLONCE_CORE_MEMORY(limits->intents, limits->exchanges, limits->record_bytes,
                                           limits->write_bytes, limits->filter_bytes)) {
        return TILLONCE_ERR_MEMORY;
    }
    return TILLONCE_OK;
}
