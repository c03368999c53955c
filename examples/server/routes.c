#include "routes.h"

#include "books.h"

#include <string.h>

// Whether the request is `method prefix<name>suffix`, with a valid name that fits.
static bool route_matches(const struct request *request, const char *method, const char *prefix,
                          const char *suffix, char *name, size_t name_size) {
    if (strcmp(request->method, method) != 0 ||
        strncmp(request->path, prefix, strlen(prefix)) != 0) {
        return false;
    }
    const char *start = request->path + strlen(prefix);
    size_t length = strcspn(start, "/");
    if (length >= name_size || strcmp(start + length, suffix) != 0) {
        return false;
    }
    memcpy(name, start, length);
    name[length] = '\0';
    return name_is_valid(name, length);
}

struct reply routes_serve(const struct service *service, const struct request *request) {
    struct database *database = service->store->database;
    const struct operation *operation = operation_find(request->path);
    char key[KEY_MAX + 1];
    char sku[SKU_MAX + 1];
    if (operation && strcmp(request->method, "POST") == 0) {
        return protocol_operate(service, request, operation);
    }
    if (route_matches(request, "GET", "/intents/", "", key, sizeof key)) {
        return protocol_look_up(service, request, key);
    }
    if (route_matches(request, "POST", "/intents/", "/cancel", key, sizeof key)) {
        return protocol_cancel(service, request, key);
    }
    if (route_matches(request, "GET", "/stock/", "", sku, sizeof sku)) {
        return stock_get(database, request, sku);
    }
    if (route_matches(request, "PUT", "/stock/", "", sku, sizeof sku)) {
        return stock_put(database, request, sku);
    }
    if (strcmp(request->method, "GET") == 0 && strcmp(request->path, "/ledger") == 0) {
        return ledger_list(database, request);
    }
    return reply_error(404, "unknown_route", "Nothing is served at this method and path.");
}
