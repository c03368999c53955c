// Calls about one intent.
#ifndef TILLONCE_CLIENT_INTENTS_H
#define TILLONCE_CLIENT_INTENTS_H

#include "state.h"

// Brings the caller's copy up to date, or leaves it alone if the store has no such id and key.
tillonce_error tl_intent_refresh(tillonce_client *client, tillonce_intent *intent);

#endif
