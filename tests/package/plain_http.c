#include "plain_http.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *plain_http(const char *method, const char *path, const tillonce_header *headers,
                       size_t header_count, const char *body, size_t body_size, uint32_t *status) {
    static char answer[4096];
    const char *url = getenv("TILLONCE_URL");
    if (!url) {
        abort();
    }
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port =
                                     htons((uint16_t)strtol(strrchr(url, ':') + 1, NULL, 10)),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int connection = socket(AF_INET, SOCK_STREAM, 0);
    if (connection < 0 || connect(connection, (struct sockaddr *)&server, sizeof server) != 0) {
        abort();
    }
    dprintf(connection, "%s %s HTTP/1.0\r\nAuthorization: Bearer demo\r\n", method, path);
    for (size_t i = 0; i < header_count; i++) {
        dprintf(connection, "%s: %s\r\n", headers[i].name, headers[i].value);
    }
    dprintf(connection, "Content-Length: %zu\r\n\r\n%.*s", body_size, (int)body_size,
            body ? body : "");
    ssize_t size = recv(connection, answer, sizeof answer - 1, MSG_WAITALL);
    close(connection);
    answer[size > 0 ? size : 0] = '\0';
    const char *head_end = strstr(answer, "\r\n\r\n");
    if (!head_end) {
        abort();
    }
    *status = (uint32_t)strtol(answer + strlen("HTTP/1.1"), NULL, 10);
    return head_end + 4;
}
