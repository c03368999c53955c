// A server that answers with exactly the bytes that a test gives it, and keeps what it was sent.
#ifndef TESTS_CLIENT_STUB_H
#define TESTS_CLIENT_STUB_H

#include "rig.h"

#define STUB_PAID "HTTP/1.1 201 Created\r\nContent-Length: 22\r\n\r\n{\"status\":\"succeeded\"}"
#define STUB_BUSY "HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n"

typedef struct stub_reply {
    const char *bytes; // NULL for silence
    bool then_close;
} stub_reply;

// Gives the replies in order, whatever is asked, and then the last one again and again.
const char *stub_start(const stub_reply *replies, size_t count);
#define STUB(...)                                                                                  \
    stub_start((const stub_reply[]){__VA_ARGS__}, COUNT(((const stub_reply[]){__VA_ARGS__})))
void stub_stop(void);

// These wait for that request, counted from 0: its head and body, and the connection it came on.
const char *stub_request(int number);
int stub_connection(int number);
// How many requests so far begin with this text.
int stub_count(const char *start);

#endif
