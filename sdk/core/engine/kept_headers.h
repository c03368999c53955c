// The headers that an intent keeps from its submit: those that choose its account, and the key that
// it replaces. They stand before its path, each as a name, a NUL, a value and a NUL.
#ifndef TILLONCE_ENGINE_KEPT_HEADERS_H
#define TILLONCE_ENGINE_KEPT_HEADERS_H

#include <tillonce/core.h>

#include "../basics.h"

// Returns their size. With NULL for `text` it only measures.
uint32_t tlo_kept_headers_write(char *text, const tillonce_endpoint *endpoint,
                                const char *replaces);

// Takes the first header off `kept`. False if there is none.
bool tlo_kept_headers_take(tlo_text *kept, tillonce_header *header);

// Whether they choose the account that the endpoint's selectors do.
bool tlo_kept_headers_select(tlo_text kept, const tillonce_endpoint *endpoint);

#endif
