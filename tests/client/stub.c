#include "stub.h"

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#define CONNECTIONS 64
#define REQUESTS 256
#define REQUEST_BYTES (160 * 1024)

typedef struct connection {
    char *text;
    size_t size;
} connection;

static struct {
    char url[64];
    stub_reply replies[8];
    size_t reply_count;
    pthread_t thread;
    // The first is the listener. No slot is used twice, so a slot's number names a connection.
    struct pollfd sockets[CONNECTIONS];
    connection connections[CONNECTIONS];
    nfds_t socket_count;
    char *requests[REQUESTS];
    int came_on[REQUESTS];
    atomic_int request_count;
} stub;

static bool is_whole(const connection *peer) {
    const char *end = strstr(peer->text, "\r\n\r\n");
    const char *length = strstr(peer->text, "Content-Length: ");
    size_t body_size = length ? strtoul(strchr(length, ' '), NULL, 10) : 0;
    return end && peer->size >= (size_t)(end + 4 - peer->text) + body_size;
}

// False when the connection is to be closed.
static bool serve(nfds_t slot) {
    connection *peer = &stub.connections[slot];
    int fd = stub.sockets[slot].fd;
    ssize_t size = read(fd, peer->text + peer->size, REQUEST_BYTES - 1 - peer->size);
    size_t number = (size_t)stub.request_count;
    if (size <= 0 || number == REQUESTS) {
        return false;
    }
    peer->size += (size_t)size;
    peer->text[peer->size] = '\0';
    if (!is_whole(peer)) {
        return true;
    }
    stub.requests[number] = strdup(peer->text);
    stub.came_on[number] = (int)slot;
    stub.request_count++;
    peer->size = 0;
    const stub_reply *reply =
        &stub.replies[number < stub.reply_count ? number : stub.reply_count - 1];
    if (reply->bytes) {
        send(fd, reply->bytes, strlen(reply->bytes), MSG_NOSIGNAL);
    }
    return !reply->then_close;
}

static void *stub_run(void *unused) {
    while (poll(stub.sockets, stub.socket_count, -1) > 0 && !(stub.sockets[0].revents & POLLHUP)) {
        for (nfds_t slot = 1; slot < stub.socket_count; slot++) {
            if (stub.sockets[slot].revents && !serve(slot)) {
                close(stub.sockets[slot].fd);
                stub.sockets[slot].fd = -1;
            }
        }
        if (stub.sockets[0].revents && stub.socket_count < CONNECTIONS) {
            int fd = accept4(stub.sockets[0].fd, NULL, NULL, SOCK_CLOEXEC);
            stub.connections[stub.socket_count] = (connection){.text = malloc(REQUEST_BYTES)};
            stub.sockets[stub.socket_count++] = (struct pollfd){.fd = fd, .events = POLLIN};
        }
    }
    return unused;
}

const char *stub_start(const stub_reply *replies, size_t count) {
    assert_in_range(count, 1, COUNT(stub.replies));
    memcpy(stub.replies, replies, count * sizeof *replies);
    stub.reply_count = count;
    stub.request_count = 0;
    stub.sockets[0] = (struct pollfd){.fd = rig_socket(stub.url), .events = POLLIN};
    stub.socket_count = 1;
    assert_int_equal(listen(stub.sockets[0].fd, CONNECTIONS), 0);
    assert_int_equal(pthread_create(&stub.thread, NULL, stub_run, NULL), 0);
    return stub.url;
}

void stub_stop(void) {
    shutdown(stub.sockets[0].fd, SHUT_RDWR);
    pthread_join(stub.thread, NULL);
    for (nfds_t slot = 0; slot < stub.socket_count; slot++) {
        if (stub.sockets[slot].fd >= 0) {
            close(stub.sockets[slot].fd);
        }
        free(stub.connections[slot].text);
    }
    for (int i = 0; i < stub.request_count; i++) {
        free(stub.requests[i]);
    }
}

const char *stub_request(int number) {
    assert_true(rig_reaches(&stub.request_count, number + 1));
    return stub.requests[number];
}

int stub_connection(int number) {
    stub_request(number);
    return stub.came_on[number];
}

int stub_count(const char *start) {
    int count = 0;
    for (int i = 0; i < stub.request_count; i++) {
        count += strncmp(stub.requests[i], start, strlen(start)) == 0;
    }
    return count;
}
