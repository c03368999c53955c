#ifndef TILLONCE_CLIENT_OPEN_H
#define TILLONCE_CLIENT_OPEN_H

#include <tillonce/tillonce.h>

// tillonce_open(). Salvage gives `history_kept`: the open then repairs the history, puts there the
// path of any original that it has kept, and goes on without the sales that are lost.
tillonce_error tl_client_open(const tillonce_config *config, char *history_kept,
                              tillonce_client **client);

#endif
