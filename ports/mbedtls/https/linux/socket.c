#include "socket.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

static void descriptor_close(tlh_socket *tcp) {
    if (tcp->fd >= 0) {
        close(tcp->fd);
        tcp->fd = -1;
    }
}

static void address_dial(tlh_socket *tcp, const struct addrinfo *address) {
    int yes = 1;
    // Any close is a reset until socket_close() says otherwise, also that of a killed process.
    const struct linger reset = {.l_onoff = 1, .l_linger = 0};
    tcp->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (tcp->fd >= 0 &&
        (setsockopt(tcp->fd, IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes) != 0 ||
         setsockopt(tcp->fd, SOL_SOCKET, SO_LINGER, &reset, sizeof reset) != 0 ||
         (connect(tcp->fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS))) {
        descriptor_close(tcp);
    }
}

static int socket_connect(void *context) {
    tlh_socket *tcp = context;
    if (!tcp->addresses) {
        struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
        if (getaddrinfo(tcp->host, tcp->port, &hints, &tcp->addresses) != 0) {
            return TILLONCE_STREAM_CLOSED;
        }
        tcp->untried = tcp->addresses;
    }
    while (tcp->fd >= 0 || tcp->untried) {
        if (tcp->fd < 0) {
            address_dial(tcp, tcp->untried);
            tcp->untried = tcp->untried->ai_next;
            continue;
        }
        struct pollfd watch = {.fd = tcp->fd, .events = POLLOUT};
        if (poll(&watch, 1, 0) <= 0) {
            return 0;
        }
        if (watch.revents == POLLOUT) {
            return 1;
        }
        descriptor_close(tcp);
    }
    return TILLONCE_STREAM_CLOSED;
}

static int count_of(ssize_t result) {
    if (result < 0 && (errno == EAGAIN || errno == EINTR)) {
        return 0;
    }
    return result > 0 ? (int)result : TILLONCE_STREAM_CLOSED;
}

static int socket_send(void *context, const uint8_t *data, size_t size) {
    const tlh_socket *tcp = context;
    return count_of(send(tcp->fd, data, size, MSG_NOSIGNAL));
}

static int socket_receive(void *context, uint8_t *data, size_t size) {
    const tlh_socket *tcp = context;
    return count_of(recv(tcp->fd, data, size, 0));
}

static void socket_abort(void *context) {
    tlh_socket *tcp = context;
    descriptor_close(tcp);
    if (tcp->addresses) {
        freeaddrinfo(tcp->addresses);
        tcp->addresses = NULL;
    }
}

static void socket_close(void *context) {
    const tlh_socket *tcp = context;
    const struct linger ordinary = {0};
    if (tcp->fd >= 0) {
        setsockopt(tcp->fd, SOL_SOCKET, SO_LINGER, &ordinary, sizeof ordinary);
    }
    socket_abort(context);
}

tillonce_stream tlh_socket_stream(tlh_socket *tcp, const char *host, const char *port) {
    *tcp = (tlh_socket){.host = host, .port = port, .fd = -1};
    return (tillonce_stream){.context = tcp,
                             .connect = socket_connect,
                             .send = socket_send,
                             .receive = socket_receive,
                             .close = socket_close,
                             .abort = socket_abort};
}
