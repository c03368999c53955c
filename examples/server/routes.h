// Which method and path lead where.
#ifndef SERVER_ROUTES_H
#define SERVER_ROUTES_H

#include "protocol.h"

struct reply routes_serve(const struct service *service, const struct request *request);

#endif
