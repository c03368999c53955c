// The server: what it does with a request, and what it answers.
#ifndef TILLONCE_TESTS_RULES_SERVER_H
#define TILLONCE_TESTS_RULES_SERVER_H

#include "world.h"

// SILENCE for a send that it has begun to run.
enum answer server_receive(const struct provider *provider, struct server *server,
                           tillonce_purpose purpose);
// Its words for a key that it does not know.
enum answer server_absent(const struct server *server);
// A send has run. Returns the answer to it.
enum answer server_finish(const struct provider *provider, struct server *server,
                          enum result result);
// It charges the card, and crashes before it has stored the key.
void server_crash(struct server *server);
// An open result becomes final.
void server_settle(struct server *server, enum result result);

void server_tick(const struct model *model, struct server *server);
bool server_may_forget(const struct model *model, const struct server *server);
void server_forget(struct server *server);

#endif
