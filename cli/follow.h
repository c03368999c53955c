#ifndef CLI_FOLLOW_H
#define CLI_FOLLOW_H

#include "session.h"

// Starts the sending and waits for the intents, with progress on a terminal. Then prints them as
// they stand, acknowledges them if --ack asks, and returns the exit code.
int intents_follow(struct session *session, tillonce_intent *intents, size_t count);

#endif
