// Erases what has been acknowledged, and makes a full store larger.
#ifndef TILLONCE_CLIENT_UPKEEP_H
#define TILLONCE_CLIENT_UPKEEP_H

#include "state.h"

// Something waits to be erased. True if nothing did before, so that the worker must be woken.
bool tl_upkeep_start_timer(tillonce_client *client);
// Does a step of erasing if one is due, and gives the time until the next. While the till is not
// `quiet`, that waits as long as it may.
uint32_t tl_upkeep_erase(tillonce_client *client, bool quiet);
// Erases all that there is, now.
tillonce_error tl_upkeep_erase_all(tillonce_client *client);

// True if `error` is FULL and the call is worth making again: the store has grown, or else its
// watched verdicts may give way. It follows every try.
bool tl_upkeep_grow(tillonce_client *client, tillonce_error error);

#endif
