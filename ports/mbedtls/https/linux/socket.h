// A tillonce_stream on a TCP socket.
#ifndef TILLONCE_HTTPS_SOCKET_H
#define TILLONCE_HTTPS_SOCKET_H

#include <netdb.h>
#include <tillonce/https.h>

typedef struct tlh_socket {
    const char *host;
    const char *port;
    int fd; // -1 while it is closed
    struct addrinfo *addresses;
    struct addrinfo *untried;
} tlh_socket;

tillonce_stream tlh_socket_stream(tlh_socket *tcp, const char *host, const char *port);

#endif
