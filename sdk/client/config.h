// What makes a config usable. Both checks set tillonce_last_error() on failure.
#ifndef TILLONCE_CLIENT_CONFIG_H
#define TILLONCE_CLIENT_CONFIG_H

#include <tillonce/tillonce.h>

// Enough to work on the store's file. `config` may be NULL.
tillonce_error tl_config_check_store(const tillonce_config *config);
// Enough for a client.
tillonce_error tl_config_check(const tillonce_config *config);

#endif
