// The linker puts one of these in the place of a call, for a kiosk that differs in just that.
#include <tillonce/core.h>

// As behind a modem whose HTTP stack shows no headers.
void header_drop(tillonce_exchange *exchange, const char *name,
                 const char *value) __asm__("__wrap_tillonce_exchange_header");

void header_drop(tillonce_exchange *exchange, const char *name, const char *value) {
    (void)exchange, (void)name, (void)value;
}

// A flaw, which the audit must catch.
tillonce_error mark_skip(tillonce_core *core,
                         uint32_t id) __asm__("__wrap_tillonce_core_begin_fulfilment");

tillonce_error mark_skip(tillonce_core *core, uint32_t id) {
    (void)core, (void)id;
    return TILLONCE_OK;
}
