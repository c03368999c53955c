// The network: where each request is, and what becomes of one that nobody waits for.
#ifndef TILLONCE_TESTS_RULES_NETWORK_H
#define TILLONCE_TESTS_RULES_NETWORK_H

#include "world.h"

// An open request reaches the server.
void network_deliver(const struct model *model, struct scene *scene, size_t index);
// The till lets go of a request. If that is on its way, it may still arrive.
void network_abandon(const struct model *model, struct scene *scene, size_t index);
void network_deliver_stray_send(const struct model *model, struct server *server);
// The open request that this record's server is running, or NULL.
struct request *network_request_being_run(struct scene *scene, size_t record);

// False while something must happen first, for the bounds on delay to hold.
bool network_lets_time_pass(const struct model *model, const struct scene *scene);
void network_tick(const struct model *model, struct scene *scene);

#endif
