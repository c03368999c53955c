#include <tillonce/salvage.h>

size_t tillonce_salvage_memory(size_t core_memory, uint32_t record_bytes, uint32_t batch) {
    return TILLONCE_SALVAGE_MEMORY(core_memory, record_bytes, batch);
}
