// A firmware port to copy. Each file here does one port's share of the work, on top of the
// `board_` functions that it names. Write those for your board: until you have, nothing links.
#ifndef TILLONCE_TEMPLATE_PORT_H
#define TILLONCE_TEMPLATE_PORT_H

#include <tillonce/ports.h>

// Run <tillonce/self_test.h> on the result once, on real hardware.
tillonce_error port_storage(tillonce_storage *storage);
extern const tillonce_entropy port_entropy;
extern const tillonce_transport port_transport;

// Call at least once in 49 days, to see each wrap of the tick counter.
tillonce_time port_now(void);
// Moves the open request on, if there is one. Call tillonce_core_step() afterwards.
void port_transport_poll(void);

#endif
