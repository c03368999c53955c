// Accepts only URLs that every HTTP stack reads alike, since the host decides whether plain HTTP is
// allowed. The messages never quote a URL: a wrong one may hold a password.
#include "url.h"

#include "../report/report.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define URL_MAX 400
#define HOST_BYTES 256
#define DIGITS "0123456789"

typedef struct parts {
    bool secure;
    bool loopback;
    char host[HOST_BYTES];
    unsigned long port; // 0 for the scheme's own
    const char *path;
} parts;

static void lower(char *text, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if (text[i] >= 'A' && text[i] <= 'Z') {
            text[i] = (char)(text[i] - 'A' + 'a');
        }
    }
}

static bool host_check(parts *url) {
    size_t size = strlen(url->host);
    lower(url->host, size);
    if (url->host[0] == '[') {
        struct in6_addr address;
        url->host[size - 1] = '\0';
        bool valid = inet_pton(AF_INET6, url->host + 1, &address) == 1;
        url->host[size - 1] = ']';
        url->loopback = valid && memcmp(&address, &in6addr_loopback, sizeof address) == 0;
        return valid;
    }
    uint8_t address[4];
    url->loopback = strcmp(url->host, "localhost") == 0 ||
                    (inet_pton(AF_INET, url->host, address) == 1 && address[0] == 127);
    return size > 0 && strspn(url->host, "abcdefghijklmnopqrstuvwxyz-._" DIGITS) == size;
}

// These two give what is wrong, or NULL.
static const char *authority_parse(const char *text, parts *url) {
    size_t size = strcspn(text, "/");
    url->path = text + size;
    if (memchr(text, '@', size)) {
        return "must not hold a user name or password; give the credential as a token";
    }
    size_t host_size = text[0] == '[' ? strcspn(text, "]") + 1 : strcspn(text, ":/");
    if (host_size > size || host_size >= HOST_BYTES) {
        return "has no valid host";
    }
    memcpy(url->host, text, host_size);
    if (!host_check(url)) {
        return "has no valid host";
    }
    if (host_size == size) {
        return NULL;
    }
    const char *port = text + host_size + 1;
    url->port = strtoul(port, NULL, 10);
    if (text[host_size] != ':' || port + strspn(port, DIGITS) != url->path || url->port == 0 ||
        url->port > UINT16_MAX) {
        return "must have a port from 1 to 65535, or none";
    }
    if (url->port == (url->secure ? 443U : 80U)) {
        url->port = 0;
    }
    return NULL;
}

static const char *parse(const char *text, parts *url) {
    if (strlen(text) > URL_MAX) {
        return "is longer than 400 bytes";
    }
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        if (*next <= ' ' || *next > '~' || *next == '\\') {
            return "must be visible ASCII, without spaces, line breaks or backslashes";
        }
    }
    if (strpbrk(text, "?#")) {
        return "must not have a query or a fragment; a query belongs in the operation's path";
    }
    char scheme[sizeof "https://"] = "";
    memcpy(scheme, text, strnlen(text, sizeof scheme - 1));
    lower(scheme, sizeof scheme);
    url->secure = strcmp(scheme, "https://") == 0;
    if (!url->secure && strncmp(scheme, "http://", strlen("http://")) != 0) {
        return "must start with https://";
    }
    const char *fault = authority_parse(strchr(text, '/') + 2, url);
    if (!fault && !url->secure && !url->loopback) {
        return "must use https://; plain http:// is accepted for loopback only";
    }
    return fault;
}

tillonce_error tl_url_normalise(const char *text, char **url, bool *loopback) {
    parts parsed = {0};
    const char *fault = parse(text, &parsed);
    if (fault) {
        return TL_FAIL(TILLONCE_ERR_BAD_URL, "the URL %s", fault);
    }
    char port[24] = "";
    if (parsed.port != 0) {
        snprintf(port, sizeof port, ":%lu", parsed.port);
    }
    int path_size = (int)strlen(parsed.path);
    while (path_size > 0 && parsed.path[path_size - 1] == '/') {
        path_size--;
    }
    if (asprintf(url, "%s://%s%s%.*s", parsed.secure ? "https" : "http", parsed.host, port,
                 path_size, parsed.path) < 0) {
        *url = NULL;
        return TL_FAIL_MEMORY();
    }
    *loopback = parsed.loopback;
    return TILLONCE_OK;
}
