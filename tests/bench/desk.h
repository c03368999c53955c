// The easy API with a server that pays at once, in the same process, so that the library and the
// disk are all that takes time.
#ifndef TILLONCE_BENCH_DESK_H
#define TILLONCE_BENCH_DESK_H

#include "bench.h"

// The defaults, but for the link.
tillonce_config desk_config(const char *store);
// Waits for the intent to be paid, and acknowledges it lazily.
void desk_finish(tillonce_client *client, tillonce_intent *intent);

#endif
