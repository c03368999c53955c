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
    bool used;
} connection;

static struct {
    char url[64];
    stub_reply replies[8];
    size_t reply_count;
    size_t next_reply;
    pthread_t thread;
    // The first is the listener.
    struct pollfd sockets[CONNECTIONS];
    connection connections[CONNECTIONS];
    nfds_t socket_count;
    char *requests[REQUESTS];
    bool reused[REQUESTS];
    atomic_int request_count;
} stub;

static bool is_whole(const connection *peer) {
    const char *end = strstr(peer->text, "\r\n\r\n");
    const char *length = strstr(peer->text, "Content-Length: ");
    size_t body_size = length ? strtoul(strchr(length, ' '), NULL, 10) : 0;
    return end && peer->size >= (size_t)(end + 4 - peer->text) + body_size;
}

static const stub_reply *reply_for(const char *request) {
    static const stub_reply busy = {
        "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n"};
    const stub_reply *reply = &stub.replies[stub.next_reply];
    if (reply->to_lookup != (strncmp(request, "GET", 3) == 0)) {
        return &busy;
    }
    stub.next_reply += stub.next_reply + 1 < stub.reply_count;
    return reply;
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
    stub.reused[number] = peer->used;
    peer->used = true;
    stub.request_count++;
    peer->size = 0;
    const stub_reply *reply = reply_for(peer->text);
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
    stub.next_reply = 0;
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

static bool begins(int index, const char *start) {
    return strncmp(stub.requests[index], start, strlen(start)) == 0;
}

static int request_await(const char *start, int number) {
    uint64_t deadline = tillonce_now().monotonic_ms + PATIENCE_MS;
    for (int index = 0;; index++) {
        assert_true(tillonce_now().monotonic_ms < deadline);
        assert_true(rig_reaches(&stub.request_count, index + 1));
        if (begins(index, start) && number-- == 0) {
            return index;
        }
    }
}

const char *stub_request(const char *start, int number) {
    return stub.requests[request_await(start, number)];
}

bool stub_reused(const char *start, int number) {
    return stub.reused[request_await(start, number)];
}

int stub_count(const char *start) {
    int count = 0;
    for (int i = 0; i < stub.request_count; i++) {
        count += begins(i, start);
    }
    return count;
}
