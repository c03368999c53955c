#include "salvage_history.h"

#include "../report/report.h"
#include "open.h"

#include <string.h>

static tillonce_error history_judge(tillonce_config config, uint32_t *known_since) {
    config.read_only = true;
    tillonce_client *reader;
    tillonce_check_report unused;
    tillonce_error error = tillonce_open(&config, &reader);
    if (error == TILLONCE_OK) {
        error = tillonce_check(reader, &unused);
    }
    if (error == TILLONCE_OK) {
        error = tillonce_horizon(reader, known_since);
    }
    tillonce_close(reader);
    return error;
}

tillonce_error tl_salvage_history(const tillonce_config *config, tillonce_error journal,
                                  tillonce_salvage_report *report,
                                  char kept[TL_HISTORY_NAME_BYTES]) {
    tillonce_config plain = tillonce_defaults(config->store, NULL);
    plain.create = false;
    plain.seal = config->seal;
    plain.lock_wait_ms = config->lock_wait_ms;
    plain.history = config->history;
    tillonce_error error = history_judge(plain, &report->known_since);
    if (error == TILLONCE_OK && journal == TILLONCE_ERR_SOUND) {
        return TL_FAIL(journal, "%s: not salvaged: %s", config->store, tillonce_strerror(journal));
    }
    if (error != TILLONCE_ERR_HISTORY) {
        return error;
    }
    char original[TL_HISTORY_NAME_BYTES] = "";
    tillonce_client *writer;
    error = tl_client_open(&plain, original, &writer);
    if (error == TILLONCE_OK) {
        error = tillonce_horizon(writer, &report->known_since);
    }
    tillonce_close(writer);
    if (journal == TILLONCE_ERR_SOUND) {
        report->cause = TILLONCE_ERR_HISTORY;
        memcpy(kept, original, sizeof original);
    }
    return error;
}
