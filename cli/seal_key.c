#include "seal_key.h"

#include "text.h"

#include <tillonce/seal.h>
#include <tillonce/tillonce.h>

const tillonce_seal *seal_key_load(const char *path) {
#ifdef TILLONCE_HAS_SEAL
    static tillonce_sealer sealer;
    if (tillonce_sealer_open_file(path, &sealer) == TILLONCE_OK) {
        return &sealer.seal;
    }
    complain("--seal-key: %s", tillonce_last_error());
#else
    complain("--seal-key %s: this command was built without Mbed TLS", path);
#endif
    return NULL;
}
