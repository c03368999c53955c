// The inline functions and macros of the core's headers, for languages that cannot read C.
#include <tillonce/core.h>

bool tillonce_state_is_over(tillonce_state state) {
    return tillonce_is_over(state);
}

size_t tillonce_core_memory(uint32_t intents, uint32_t exchanges, uint32_t record_bytes,
                            uint32_t write_bytes, uint32_t filter_bytes) {
    return TILLONCE_CORE_MEMORY(intents, exchanges, record_bytes, write_bytes, filter_bytes);
}
