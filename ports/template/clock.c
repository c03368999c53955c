#include "board.h"
#include "port.h"

tillonce_time port_now(void) {
    static uint64_t elapsed_ms;
    elapsed_ms += (uint32_t)(board_ticks_ms() - (uint32_t)elapsed_ms);
    // `boot` stays 0 because this clock starts again at each reset.
    return (tillonce_time){.monotonic_ms = elapsed_ms, .wall = board_trusted_time()};
}
